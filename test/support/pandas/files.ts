import { gunzipSync } from 'node:zlib';
import files from './files.json';

/** One of the files that make.py wrote. */
export const pandasFile = (name) => gunzipSync(Buffer.from(files[name], 'base64'));
