import { hasContent, isObject, type Member, membersOf, scalarText } from './answer.ts';

const pagingObjects =
  /^(?:meta|metadata|responsemetadata|info|links|page|pages|paging|pagination|pageinfo|resultinfo)$/;
const moreFlags =
  /^(?:has(?:more|next)(?:pages?|results|items|records|data)?|more(?:results|records|itemsincollection)?|istruncated|exceededtransferlimit)$/;
const lastFlags = /^(?:last|islast(?:page)?|lastpage|endofstream)$/;
const nextWords =
  /^(?:(?:odata)?next(?:page|records)?(?:url|uri|link|href|token|cursor|offset|key|number|marker)?|continuation(?:token)?|continue|lastevaluatedkey)$/;
/** These can also echo the request, so they count only where they are not numbers. */
const cursorWords = /^(?:cursor|endcursor|after|offset|marker|bookmark|pagetoken|scrollid)$/;
const totalWords = /^(?:total(?:count|results|records|items|elements|entries|size)|odatacount)$/;
const pageWords = /^(?:page|currentpage|pagenumber)$/;
const sizeWords = /^(?:limit|offset|skip|startat|maxresults|perpage|pagesize)$/;

/** The members that can speak of the records at these paths: those on the way to them, and in `meta` and its like. */
function envelopeOf(answer: unknown, paths: string[], prefix = ''): Member[] {
  return membersOf(answer, prefix).flatMap((member) => {
    const inner = `${member.path}.`;
    const isEntered = pagingObjects.test(member.word) || paths.some((path) => path.startsWith(inner));
    return isEntered && isObject(member.value) ? envelopeOf(member.value, paths, inner) : [member];
  });
}

export function nextLink(headers: Headers): string | undefined {
  const links = [...(headers.get('link') ?? '').matchAll(/<([^<>]*)>([^<]*)/g)];
  return links.find((link) => /\brel\s*=\s*"?(?:[^";]* )?next(?![\w.-])/i.test(link[2]!))?.[1];
}

/** What one answer of an API says of other pages. Each string names the sign, for a message. */
export interface PageSigns {
  /** It says outright that it is the last. */
  isLast: boolean;
  /** It says outright that more follow. */
  saysMore?: string;
  /** It points to a next page, or counts more records than it holds. */
  suggestsMore?: string;
  /** It is not the first page. */
  saysEarlier?: string;
}

/** `paths` lead to the records, and `count` is their number, if it is known. */
export function pageSigns(answer: unknown, headers: Headers, paths: string[], count: number | undefined): PageSigns {
  const envelope = envelopeOf(answer, paths);
  const textOf = (member?: Member) => scalarText(member?.value) ?? '';
  const find = (words: RegExp, value: RegExp) =>
    envelope.find((each) => words.test(each.word) && value.test(textOf(each)));
  const numberAt = (words: RegExp) => Number(textOf(find(words, /^\d+$/)) || Number.NaN);
  const named = (member?: Member) => member && `"${member.path}"`;

  const flagged = find(moreFlags, /^(?:true|1)$/i) ?? find(lastFlags, /^false$/i);
  const saysMore = flagged && `${named(flagged)} is ${textOf(flagged)}`;
  const isLast = !flagged && Boolean(find(moreFlags, /^(?:false|0)$/i) ?? find(lastFlags, /^true$/i));
  const saysEarlier = named(find(/^(?:first|isfirst)$/, /^false$/) ?? find(/^hasprev(?:ious)?(?:page)?$/, /^true$/));

  function suggestion(): string | undefined {
    if (nextLink(headers)) return 'its Link header has rel="next"';
    if (headers.get('x-next-page')) return 'it has the header X-Next-Page';
    if (count === undefined) return undefined;
    const pointer = envelope.find(
      (each) =>
        hasContent(each.value) &&
        (nextWords.test(each.word) || (cursorWords.test(each.word) && /\D/.test(textOf(each)))),
    );
    if (pointer) return `it has a value in ${named(pointer)}`;
    const pages = numberAt(/^(?:totalpages|pagecount|numpages|lastpage|pages)$/);
    if (pages > 1) return `it counts ${pages} pages`;
    const isPaged = envelope.some(({ word }) => sizeWords.test(word) || pageWords.test(word));
    const total =
      numberAt(totalWords) ||
      (isPaged && numberAt(/^(?:total|count)$/)) ||
      Number(headers.get('x-total-count') ?? headers.get('x-wp-total') ?? headers.get('content-range')?.split('/')[1]);
    return total > count ? `it holds ${count} of ${total} records` : undefined;
  }

  return { isLast, saysMore, saysEarlier, suggestsMore: isLast ? undefined : (saysMore ?? suggestion()) };
}
