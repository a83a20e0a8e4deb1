import { humanize } from '../../ui/text/labels.ts';
import { formatBytes, formatCount } from '../../ui/text/numbers.ts';

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The forms' labels for the fields whose names would not do. */
const labels = new Map([
  ['slots', 'Run slots'],
  ['guardrails.daily', 'Runs a day'],
  ['guardrails.weekly', 'Runs a week'],
  ['guardrails.monthly', 'Runs a month'],
  ['limits.storageBytes', 'Storage'],
  ['limits.requestsPerMinute', 'Requests a minute'],
  ['connections.use', 'May use'],
  ['connections.export', 'May export to'],
]);

const failures = new Map([
  [403, 'Not allowed'],
  [404, 'Not found'],
  [409, 'In conflict with the present state'],
  [412, 'Changed by somebody else meanwhile'],
  [413, 'Too large'],
]);

const flatten = (fields: unknown, prefix = ''): [string, unknown][] =>
  Object.entries(isFields(fields) ? fields : {}).flatMap(([name, value]) =>
    isFields(value) ? flatten(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );

function formatField(path: string, value: unknown): string {
  if (Array.isArray(value)) return value.join(', ') || 'none';
  if (value === undefined && path.startsWith('connections.')) return 'all';
  if (typeof value === 'number') return path.endsWith('Bytes') ? formatBytes(value) : formatCount(value);
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value ?? 'none');
}

const describeField = (path: string, text: string) => `${labels.get(path) ?? humanize(path)}: ${text}`;

function describeChanges(before: unknown, after: unknown): string[] {
  const [was, is] = [new Map(flatten(before)), new Map(flatten(after))];
  return [...new Set([...is.keys(), ...was.keys()])].flatMap((path) => {
    const [from, to] = [formatField(path, was.get(path)), formatField(path, is.get(path))];
    if (from === to) return [];
    return describeField(path, before ? `${from} → ${to}` : to);
  });
}

/** Puts an audit entry's details into short phrases. The ids of a run and of a key are left for links to show. */
export function describeDetails(details: unknown): string[] {
  const { before, after, status, run: _run, key: _key, ...others } = isFields(details) ? details : {};
  const failure =
    typeof status === 'number' && (failures.get(status) ?? (status < 500 ? 'Not valid' : 'The service failed'));
  const isUnlimitedKey = ([path, value]: [string, unknown]) => path === 'jobs' && value === null;
  return [
    ...describeChanges(before, after),
    ...flatten(others)
      .filter((field) => !isUnlimitedKey(field))
      .map(([path, value]) => describeField(path, formatField(path, value))),
    ...(failure ? [failure] : []),
  ];
}
