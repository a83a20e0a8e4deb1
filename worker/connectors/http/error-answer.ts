import { Fault } from '../../../core/fault.ts';
import { hasContent, isObject, listsIn, type Member, membersOf, scalarText, valueAt } from './answer.ts';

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
  // Without a message, an id or a list shows it to be a record of something that failed, such as a payment.
  const isRecord = filled.some(({ word, value }) => word === 'id' || Array.isArray(value));
  const isFailure = refusals.length > 0 && (messages.length > 0 || !isRecord);
  const isOnlyMessage = members.length === 1 && scalarText(messages[0]?.value) !== undefined;
  if (isFailure || isOnlyMessage) return [...refusals, ...messages];
  const [only] = members;
  return members.length === 1 ? failureIn(membersOf(only!.value, `${only!.path}.`)) : [];
}

const apiError = (place: string, said: string, advice: string) =>
  new Fault('api-error', `${place} answered with an error: ${said.slice(0, 300)}. ${advice}`);

export interface ErrorRules {
  place: string;
  /** The path of the records that are asked for, and the name of the setting that gives it. */
  records: string | undefined;
  setting: string;
  allowPartialData: boolean | undefined;
}

/** Throws for an answer that reports an error in its body, unless that very member is what was asked for. */
export function refuseErrorAnswer(answer: unknown, { place, records, setting, allowPartialData }: ErrorRules) {
  // Some APIs put even their error in a list.
  const isListed = Array.isArray(answer) && answer.length === 1;
  const members = membersOf(isListed ? answer[0] : answer);
  const failure = failureIn(members);
  if (failure.length === 0) return;
  if (isListed) {
    const hasData = members.some((each) => !failure.includes(each) && !messageWords.test(each.word));
    if (hasData || records !== undefined || !failure.some(holdsError)) return;
  }
  const isInFailure = (path: string) => failure.some((each) => `${path}.`.startsWith(`${each.path}.`));
  const asked = records?.replace(/^\$\.?|\[.*/g, '');
  if (asked === '' ? members.length > failure.length : asked !== undefined && isInFailure(asked)) return;
  const isPartial = listsIn(answer).some(({ path, value }) => hasContent(value) && !isInFailure(path));
  if (isPartial && allowPartialData) return;

  const first = (value: unknown) => (Array.isArray(value) ? value[0] : value);
  const said = failure.map(({ path, value }) => `${path}: ${JSON.stringify(first(value))}`).join(', ');
  const isWhole = isListed || (!Array.isArray(failure[0]!.value) && members.length > failure.length);
  const advice = isPartial
    ? "To load the records that came with it, turn on the connection's allowPartialData."
    : `If that is the data, set ${setting} to "${isWhole ? '$' : failure[0]!.path}".`;
  throw apiError(place, said, advice);
}

/** As `refuseErrorAnswer`, for the first characters of an answer that may be XML. */
export function refuseXmlError(start: string, { place, records = '', setting }: ErrorRules) {
  const root = /^\s*(?:<\?[^>]*>\s*)?(<(?:\w+:)?(?:errors?|error_?response|fault)[\s>/].*)/is.exec(start)?.[1];
  if (!root || /error|fault/i.test(records)) return;
  throw apiError(place, root.replace(/\s+/g, ' '), `If that is the data, name its element in ${setting}.`);
}
