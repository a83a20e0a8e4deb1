import { createIsSecretPath, fillPlaceholders, mapLeaves, valueAt } from '../../core/definitions/placeholders.ts';
import { Fault, type IssuePath, issuePath, type ValidationIssue } from '../../core/fault.ts';
import { jsonOrText } from '../../core/json.ts';
import { type DefinitionsFile, definitionsFile } from '../../core/model/definitions-file.ts';
import { parse } from '../../core/model/parse.ts';
import { secretMask } from '../../core/model/secret-mask.ts';
import { printNote } from '../terminal.ts';
import type { SavedDefinitions } from './saved-definitions.ts';
import type { SourceFile } from './source.ts';

const pathKey = (path: IssuePath) => JSON.stringify(path);

/** Returns the server's masked value of a secret, which stands in when its environment variable is not set. */
async function savedSecret(saved: SavedDefinitions | undefined, [section, name, ...path]: IssuePath) {
  const definition = path.length > 0 && (await saved?.find(String(section), String(name)));
  return definition && createIsSecretPath(String(section), definition)(path) ? valueAt(definition, path) : undefined;
}

function findIssues(content: unknown): ValidationIssue[] {
  try {
    parse(definitionsFile, content);
    return [];
  } catch (error) {
    if (error instanceof Fault) return error.details.issues!;
    throw error;
  }
}

/** Substitutes environment variables and validates the file. An unset variable is an error if `forSaving` is true. */
export async function resolveDefinitions(
  source: SourceFile,
  saved: SavedDefinitions | undefined,
  forSaving: boolean,
): Promise<DefinitionsFile> {
  const filled = new Map<string, unknown>();
  const unset: { path: IssuePath; name: string; isWhole: boolean }[] = [];
  mapLeaves(source.content, (leaf, path) => {
    if (typeof leaf !== 'string' || !leaf.includes('{env:')) return;
    const text = fillPlaceholders(leaf, (name) => {
      // CI systems set a missing secret to an empty string.
      if (!process.env[name]) unset.push({ path, name, isWhole: leaf === `\${env:${name}}` });
      return process.env[name] || secretMask;
    });
    filled.set(pathKey(path), text);
  });
  const missing: ValidationIssue[] = [];
  for (const { path, name, isWhole } of unset) {
    const secret = isWhole ? await savedSecret(saved, path) : undefined;
    if (secret === undefined) missing.push({ path, message: `The environment variable ${name} is not set.` });
    else {
      filled.set(pathKey(path), secret);
      if (forSaving) printNote(`${name} is not set, so ${issuePath(path)} keeps the secret that it has.`);
    }
  }

  const content = () => mapLeaves(source.content, (leaf, path) => filled.get(pathKey(path)) ?? leaf);
  // A substituted value is text. Where that is invalid, as for a port, it is read as a number or a boolean.
  for (const { path } of filled.size > 0 ? findIssues(content()) : []) {
    const value = jsonOrText(String(filled.get(pathKey(path))));
    if (typeof value === 'number' || typeof value === 'boolean') filled.set(pathKey(path), value);
  }
  const missingAt = new Map(missing.map((issue) => [pathKey(issue.path), issue]));
  const issues = findIssues(content()).map((issue) => missingAt.get(pathKey(issue.path)) ?? issue);
  if (issues.length > 0 || (forSaving && missing.length > 0))
    throw source.faultFor([...new Set([...issues, ...(forSaving ? missing : [])])]);
  for (const { path, message } of missing)
    printNote(`${message} Set it before you apply the file: ${issuePath(path)} uses it.`);
  return parse(definitionsFile, content());
}
