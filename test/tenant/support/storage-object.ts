import { DurableObject } from 'cloudflare:workers';

/** Lends its SQLite storage to a simulated tenant. */
export class StorageObject extends DurableObject {}

export default {};
