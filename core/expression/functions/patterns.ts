import { RE2JS } from 're2js';
import { memoize } from '../../calendar/memoize.ts';
import type { Entry } from '../entry.ts';
import { fail, limitLength, quoted } from '../failure.ts';
import { replaceClassKernel } from '../kernels/text-replace.ts';
import { likeKernel } from '../kernels/text-search.ts';

const maxPatternLength = 2000;
const maxProgramSize = 10_000;

function compile(source: string, shown: string): RE2JS {
  if (shown.length > maxPatternLength)
    fail(`A pattern has at most ${maxPatternLength.toLocaleString('en')} characters.`);
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(source);
  } catch (error) {
    const hint = /\(\?<?[=!]|\\[1-9]/.test(shown) ? ' Look-arounds and back-references are not supported.' : '';
    return fail(
      `${quoted(shown)} is not a valid pattern: ${(error as Error).message.replace(/^error parsing regexp: /, '')}.${hint}`,
    );
  }
  return compiled.programSize() > maxProgramSize ? fail(`The pattern ${quoted(shown)} is too complex.`) : compiled;
}

// Few, because each keeps an automaton that grows with use.
const cachedPatterns = 32;

const maxSteps = 200_000_000;

/** Matching takes time in proportion to the text's length times the pattern's size. */
function sizedFor(text: string, compiled: RE2JS): RE2JS {
  const isTooLong = text.length > maxSteps / maxProgramSize && text.length * compiled.programSize() > maxSteps;
  return isTooLong ? fail('The text is too long for so complex a pattern.') : compiled;
}

export const patternOf = memoize(cachedPatterns, (source: string) => compile(source, source));

/** Keyed by a flag for letter case, the escape character or a NUL, and the pattern. */
const likeTest = memoize(cachedPatterns, (key: string): ((text: string) => boolean) => {
  const [flag, mark, ...characters] = key;
  const pattern = characters.join('');
  let source = flag === 'i' ? '(?is)' : '(?s)';
  for (let at = 0; at < characters.length; at++) {
    const character = characters[at]!;
    if (character === mark)
      source += RE2JS.quote(characters[++at] ?? fail('The pattern ends with its escape character.'));
    else source += character === '%' ? '.*' : character === '_' ? '.' : RE2JS.quote(character);
  }
  const compiled = compile(source, pattern);
  return (text) => sizedFor(text, compiled).testExact(text);
});

function like(flag: ' ' | 'i'): (text: string, pattern: string, mark?: string) => boolean {
  let last: { pattern: string; mark: string; test: (text: string) => boolean } | undefined;
  return (text, pattern, mark = '\0') => {
    if (last?.pattern !== pattern || last.mark !== mark) {
      if ([...mark].length !== 1) fail('The escape must be one character.');
      last = { pattern, mark, test: likeTest(flag + mark + pattern) };
    }
    return last.test(text);
  };
}

function groupOf(compiled: RE2JS, group = Math.min(1, compiled.groupCount())): number {
  return group >= 0 && group <= compiled.groupCount() ? group : fail(`The pattern has no group ${group}.`);
}

/** The start and end of a match, then those of each group; -1 for a group that took no part. */
type Match = number[];

// RE2JS's matcher finds a match and then searches again for its groups; the engine below it does both at once.
const firstMatch = (compiled: RE2JS, text: string): Match | null => compiled.re2().findSubmatchIndex(text);
const allMatches = (compiled: RE2JS, text: string): Match[] => compiled.re2().findAllSubmatchIndex(text, -1) ?? [];

const captured = (text: string, match: Match, group: number) =>
  match[2 * group]! >= 0 ? text.slice(match[2 * group], match[2 * group + 1]) : null;

function extractAll(text: string, pattern: string, group?: number): (string | null)[] {
  const compiled = sizedFor(text, patternOf(pattern));
  const index = groupOf(compiled, group);
  return allMatches(compiled, text).map((match) => captured(text, match, index));
}

/** Even places hold text, and odd ones the digit of a group, or the sign that a doubled sign stands for. */
const replacementParts = memoize(cachedPatterns, (replacement: string) =>
  replacement.split(/[$\\](\d|(?<=\$)\$|(?<=\\)\\)/),
);

export function replacePattern(text: string, pattern: string, replacement: string): string {
  const compiled = sizedFor(text, patternOf(pattern));
  const parts = replacementParts(replacement);
  let result = '';
  let end = 0;
  for (const match of allMatches(compiled, text)) {
    result += text.slice(end, match[0]);
    for (const [at, part] of parts.entries())
      result +=
        at % 2 === 0 || part === '$' || part === '\\'
          ? part
          : (captured(text, match, groupOf(compiled, Number(part))) ?? '');
    end = match[1]!;
    limitLength(result.length);
  }
  return result + text.slice(end);
}

const matches = (text: string, pattern: string) => sizedFor(text, patternOf(pattern)).test(text);

const effort = 40;
const regex = { vet: { pattern: patternOf }, effort };

export const patterns: Entry[] = [
  {
    signature: 'like(text, pattern: text, escape?: text): boolean',
    summary: 'Whether all the text fits a pattern where `%` is any run and `_` any one character.',
    example: ["'orders_2027.csv' like 'orders%.csv'", 'true'],
    kernel: likeKernel,
    effort,
    run: like(' '),
  },
  {
    signature: 'ilike(text, pattern: text, escape?: text): boolean',
    summary: 'As `like`, in any letter case.',
    example: ["'100% Wool' ilike '100!% wool' escape '!'", 'true'],
    effort,
    run: like('i'),
  },
  {
    signature: 'regex_match(text, pattern: text): boolean',
    aliases: 'matches regex_test regexp_matches regexp_like regexp_contains',
    summary: 'Whether a regular expression matches anywhere. Start it with `(?i)` for any letter case.',
    example: ["regex_match('AB-123', '\\d{3}')", 'true'],
    ...regex,
    run: matches,
  },
  {
    signature: 'regex_full_match(text, pattern: text): boolean',
    aliases: 'regexp_full_match',
    summary: 'Whether it matches all the text.',
    example: ["regex_full_match('AB-123', '\\d{3}')", 'false'],
    ...regex,
    run: (text: string, pattern: string) => sizedFor(text, patternOf(pattern)).testExact(text),
  },
  {
    signature: 'regex_extract(text, pattern: text, group?: integer): text',
    aliases: 'regexp_extract regexp_substr',
    summary: 'The first match, or its first group if it has groups; group 0 is the whole match. Null if there is none.',
    example: ["regex_extract('AB-123', '-(\\d+)')", '123'],
    ...regex,
    run: (text: string, pattern: string, group?: number) => {
      const compiled = sizedFor(text, patternOf(pattern));
      const match = firstMatch(compiled, text);
      return match && captured(text, match, groupOf(compiled, group));
    },
  },
  {
    signature: 'regex_extract_all(text, pattern: text, group?: integer): list',
    aliases: 'regexp_extract_all',
    summary: 'Every match.',
    example: ["regex_extract_all('a1 b22', '\\d+')", '["1","22"]'],
    ...regex,
    returns: () => ({ item: 'text' }),
    run: extractAll,
  },
  {
    signature: 'regex_count(text, pattern: text): integer',
    aliases: 'regexp_count',
    summary: 'The number of matches.',
    example: ["regex_count('a1 b22', '\\d')", '3'],
    ...regex,
    run: (text: string, pattern: string) => extractAll(text, pattern, 0).length,
  },
  {
    signature: 'regex_replace(text, pattern: text, replacement: text): text',
    aliases: 'regexp_replace',
    summary: 'Replaces every match. `$1` or `\\1` is a group, `$0` the match, and `$$` a dollar sign.',
    example: ["regex_replace('03/01', '(\\d+)/(\\d+)', '$2-$1')", '01-03'],
    ...regex,
    run: replacePattern,
    kernel: replaceClassKernel(matches),
  },
  {
    signature: 'regex_split(text, pattern: text): list',
    aliases: 'regexp_split_to_array',
    summary: 'The parts between matches.',
    example: ["regex_split('a, b;c', '[,;] ?')", '["a","b","c"]'],
    ...regex,
    returns: () => ({ item: 'text' }),
    run: (text: string, pattern: string) => sizedFor(text, patternOf(pattern)).split(text, -1),
  },
];
