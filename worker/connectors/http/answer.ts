import { Fault } from '../../../core/fault.ts';

const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): value is { rawJSON: string };
};

/** Numbers keep their spelling, so that long ids and decimals come through exactly. */
export const parseExactly = (text: string): unknown =>
  JSON.parse(text, (_, value, context?: { source: string }) =>
    typeof value === 'number' ? rawJSON(context!.source) : value,
  );

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !isRawJSON(value);

/** A string, number or boolean as text. */
export const scalarText = (value: unknown) =>
  isRawJSON(value) ? value.rawJSON : typeof value === 'object' || value === undefined ? undefined : String(value);

/** A member of an object in an API's answer. `word` is its name in lower case, without punctuation. */
export interface Member {
  path: string;
  word: string;
  value: unknown;
}

export const membersOf = (object: unknown, prefix = ''): Member[] =>
  Object.entries(isObject(object) ? object : {}).map(([name, value]) => ({
    path: prefix + name,
    word: name.toLowerCase().replace(/[^a-z]/g, ''),
    value,
  }));

/** Follows a dotted path. In a list, -1 is the last item. */
export function valueAt(page: unknown, path: string): unknown {
  if (typeof page !== 'object' || page === null) return undefined;
  // A name may hold dots itself, as `@odata.nextLink` does.
  const name = Object.hasOwn(page, path) ? path : path.split('.')[0]!;
  const key = Array.isArray(page) && name === '-1' ? page.length - 1 : name;
  const value = Object.hasOwn(page, key) ? (page as Record<string, unknown>)[key] : undefined;
  return name === path ? value : valueAt(value, path.slice(name.length + 1));
}

/** False for the ways in which APIs say "none": null, false, 0, and empty text, lists and objects. */
export function hasContent(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isObject(value)) return Object.values(value).some(hasContent);
  return !/^(?:|0|false|null|none)$/i.test(scalarText(value) ?? '');
}

export const errorWords = /^(?:err|(?:error|fault|exception)s?(?:code|id|type|messages?|msg|description|response)?)$/;
const messageWords = /^(?:messages?|msg|details?|reason|note|information)$/;
const statusWords = /^(?:status|result|stat|code|statuscode)$/;

function holdsError({ word, value }: Member): boolean {
  if (!errorWords.test(word) || !hasContent(value)) return false;
  if (isObject(value)) return scalarText(value.code) !== '0';
  const text = scalarText(value) ?? '';
  // A number under a plural is a count.
  return !/^(?:ok|success|no ?error|200)$/i.test(text) && !(word.endsWith('s') && /^\d+$/.test(text));
}

/** The members by which an answer says that the request failed. */
function failureIn(members: Member[]): Member[] {
  const errors = members.filter(holdsError);
  if (errors.length > 0) return errors;
  const filled = members.filter(({ value }) => hasContent(value));
  const messages = filled.filter(({ word, value }) => messageWords.test(word) && !isObject(valueAt(value, '0')));
  const refusals = members.filter(({ word, value }) => {
    const text = scalarText(value) ?? '';
    if (word === 'ok' || word === 'success') return text === 'false';
    return statusWords.test(word) && /^(?:error|fail(?:ed|ure)?|[45]\d\d)$/i.test(text);
  });
  // With other members and no message, it is a record of something that failed, such as a payment.
  const isFailure = refusals.length > 0 && (messages.length > 0 || filled.every((each) => refusals.includes(each)));
  const isOnlyMessage = members.length === 1 && scalarText(messages[0]?.value) !== undefined;
  if (isFailure || isOnlyMessage) return [...refusals, ...messages];
  const [only] = members;
  return members.length === 1 ? failureIn(membersOf(only!.value, `${only!.path}.`)) : [];
}

const apiError = (place: string, said: string, advice: string) =>
  new Fault('api-error', `${place} answered with an error: ${said.slice(0, 300)}. If that is the data, ${advice}.`);

/** Throws for an answer that reports an error in its body, unless `records` asks for that very member. */
export function refuseErrorAnswer(answer: unknown, place: string, records: string | undefined, setting: string) {
  const members = membersOf(answer);
  const failure = failureIn(members);
  const path = `${records?.replace(/^\$\.?|\[.*/g, '')}.`;
  const isWanted =
    path === '.' ? members.length > failure.length : failure.some((each) => path.startsWith(`${each.path}.`));
  if (failure.length === 0 || isWanted) return;
  const first = (value: unknown) => (Array.isArray(value) ? value[0] : value);
  const said = failure.map((each) => `${each.path}: ${JSON.stringify(first(each.value))}`).join(', ');
  const wanted = Array.isArray(failure[0]!.value) || members.length === failure.length ? failure[0]!.path : '$';
  throw apiError(place, said, `set ${setting} to "${wanted}"`);
}

/** As `refuseErrorAnswer`, for the first characters of an answer that may be XML. */
export function refuseXmlError(start: string, place: string, recordPath: string | undefined) {
  const root = /^\s*(?:<\?[^>]*>\s*)?(<(?:\w+:)?(?:errors?|error_?response|fault)[\s>/].*)/is.exec(start)?.[1];
  if (root && !/error|fault/i.test(recordPath ?? ''))
    throw apiError(place, root.replace(/\s+/g, ' '), 'name its element in the option recordPath');
}
