import { Buffer } from 'node:buffer';
import YAML from 'yaml';
import type { z } from 'zod';
import { parseYaml } from '../../core/definitions/yaml-document.ts';
import { Fault } from '../../core/fault.ts';
import { parseJson } from '../../core/json.ts';
import { parse } from '../../core/model/parse.ts';
import type { ApiContext } from './context.ts';

const maxBodyBytes = 1_000_000;

/** Reads the body as text, and fails as soon as it exceeds the limit. */
export async function readText(c: ApiContext, maxBytes = maxBodyBytes): Promise<string> {
  const tooLarge = () =>
    new Fault('too-large', `The body is larger than the limit of ${maxBytes} bytes.`, { status: 413 });
  const declared = c.req.header('content-length');
  if (Number(declared) > maxBytes) throw tooLarge();
  if (declared !== undefined) return c.req.text();
  if (c.var.chunkedText !== undefined) return c.var.chunkedText;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of c.req.raw.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  c.set('chunkedText', text);
  return text;
}

/** Parses and validates a JSON body, or a YAML one if the content type says so. An empty body counts as `{}`. */
export async function readBody<Schema extends z.ZodType>(
  c: ApiContext,
  schema: Schema,
  maxBytes?: number,
): Promise<z.output<Schema>> {
  const text = await readText(c, maxBytes);
  const format = c.req.header('content-type')?.includes('yaml') ? 'YAML' : 'JSON';
  let body: unknown;
  try {
    body = text.trim() === '' ? {} : format === 'YAML' ? parseYaml(text) : parseJson(text);
  } catch (error) {
    throw new Fault('invalid-body', `The body is not valid ${format}: ${(error as Error).message}`, { status: 400 });
  }
  return parse(schema, body);
}

export const yamlResponse = (c: ApiContext, definition: unknown) =>
  c.body(YAML.stringify(definition, { aliasDuplicateObjects: false }), 200, {
    'content-type': 'application/yaml; charset=utf-8',
  });
