import { Buffer } from 'node:buffer';
import * as arrow from '@uwdata/flechette';
import { childrenOf } from '../arrow/message-body.ts';
import { messageTypes } from '../arrow/messages.ts';
import { verifyHead } from '../arrow/verify.ts';

function leavesOf(field: arrow.Field): arrow.Field[] {
  const type = field.type.typeId === arrow.Type.Dictionary ? field.type.dictionary : field.type;
  const children = childrenOf(type);
  return children.length > 0 ? children.flatMap(leavesOf) : [{ ...field, type }];
}

/**
 * The leaves of the schema that Arrow notes in a footer, in the order of Parquet's own. There are none if the note
 * cannot be read or does not fit the file, since programs that rewrite a file may pass on a stale one.
 */
export function arrowLeaves(base64: string | undefined, leafCount: number): arrow.Field[] {
  if (!base64) return [];
  try {
    const message = new Uint8Array(Buffer.from(base64, 'base64'));
    verifyHead(message, messageTypes.schema);
    const leaves = arrow.tableFromIPC([message]).schema.fields.flatMap(leavesOf);
    return leaves.length === leafCount ? leaves : [];
  } catch {
    return [];
  }
}
