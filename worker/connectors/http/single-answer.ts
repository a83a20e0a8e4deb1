import { Fault } from '../../../core/fault.ts';
import { listsIn } from './answer.ts';
import { type ErrorRules, refuseErrorAnswer, refuseXmlError } from './error-answer.ts';
import { JsonOutline } from './json-outline.ts';
import { pageSigns } from './page-signs.ts';

export interface SingleAnswer extends ErrorRules {
  headers: Headers;
  /** The connection says that one page is all that is wanted. */
  ignoresOtherPages: boolean;
}

export function refuseFirstPage({ place, headers, ignoresOtherPages }: SingleAnswer, outline?: unknown) {
  const lists = Array.isArray(outline) ? [{ path: '', value: outline }] : listsIn(outline);
  const count = lists.length > 0 ? Math.max(...lists.map(({ value }) => (value as unknown[]).length)) : undefined;
  const paths = lists.map(({ path }) => path);
  const { suggestsMore } = pageSigns(outline, headers, paths, count);
  if (!suggestsMore || ignoresOtherPages) return;
  throw new Fault(
    'more-pages',
    `${place} has more pages: ${suggestsMore}. Set the connection's paging to load them all, or to {type: single-page} to load only this one.`,
  );
}

/** Passes on an answer that is read as one file, and throws at its end if it is an error or one page of several. */
export async function* checkedAnswer(chunks: AsyncIterable<Uint8Array>, answer: SingleAnswer) {
  const outline = new JsonOutline();
  let start: string | undefined;
  for await (const chunk of chunks) {
    start ??= new TextDecoder().decode(chunk.subarray(0, 500));
    outline.add(chunk);
    yield chunk;
  }
  const value = outline.value();
  refuseXmlError(start ?? '', answer);
  refuseErrorAnswer(value, answer);
  refuseFirstPage(answer, value);
}
