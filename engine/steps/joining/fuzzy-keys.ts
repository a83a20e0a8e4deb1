import { LRUCache } from 'lru-cache';
import { isNullAt } from '../../../core/columns/cell.ts';
import type { Batch, Column, TextColumn } from '../../../core/columns/column.ts';
import { Dictionary } from '../../../core/columns/dictionary.ts';
import { sliceBatch } from '../../../core/columns/select.ts';
import { Fault } from '../../../core/fault.ts';
import { NearIndex } from '../../../core/matching/near-index.ts';
import { type JoinFields, type JoinLayout, joinLayout } from '../../../core/recipe/join-layout.ts';
import { addCount } from '../../../core/recipe/step-report.ts';
import { firstRows } from '../../keys/group-rows.ts';
import { KeyIndex } from '../../keys/key-index.ts';
import { mapRows, type Rows } from '../../rows/rows.ts';
import { scan } from '../../rows/scan.ts';
import type { StepContext } from '../step-runner.ts';
import { comparableKeys } from './join-keys.ts';

/** A hidden column with the right-side key that is most similar to each row's key. The join matches it exactly. */
export const nearestKey = { name: '\u0000nearest', type: 'text' } as const;

/** An index into the right side's keys, or -1, and whether another key is equally similar. */
type Nearest = { position: number; isTied: boolean };

const limits = { keys: 100_000, characters: 2_000_000 };
/** Limits in units of `NearIndex.work`: for each batch, for a whole step, and an extra amount per key searched. */
const work = { perBatch: 2_000_000, allowance: 1_000_000_000, perKey: 50_000 };

/** Store 12 is not a misspelling of Store 13, so the digits in a text with letters must match exactly. */
function digitsOnly({ codes, dictionary }: TextColumn): TextColumn {
  const digits = dictionary.strings.map((text) => (/\p{L}/u.test(text) ? text.replace(/\P{N}+/gu, '') : ''));
  return { type: 'text', codes, dictionary: new Dictionary(digits) };
}

/** Splits a batch's key columns into the fuzzy one and those that must match exactly. */
function splitKeys(keys: JoinLayout['keys'], columns: Column[]) {
  const at = keys.findIndex(({ isFuzzy }) => isFuzzy);
  const fuzzy = columns[at] as TextColumn;
  return { fuzzy, others: columns.with(at, digitsOnly(fuzzy)) };
}

/** Reads the right side's distinct keys: each key's fuzzy text, and a block id for its exact columns. */
async function readRightKeys(step: JoinFields, keys: JoinLayout['keys'], { table, resources, timeZone }: StepContext) {
  const { schema, parts } = table(step.dataset);
  const fields = schema.filter(({ name }) => keys.some(({ right }) => right === name));
  const known = { whole: new KeyIndex(), blocks: new KeyIndex() };
  const texts: string[] = [];
  const blocks: number[] = [];
  let characters = 0;
  for await (const batch of scan(parts, fields, resources)) {
    const { fuzzy, others } = splitKeys(keys, comparableKeys(step, keys, timeZone)('right', fields, batch));
    const before = known.whole.size;
    const ids = known.whole.add([fuzzy, ...others], batch.rowCount);
    const blockIds = known.blocks.add(others, batch.rowCount);
    for (const row of firstRows({ ids, count: known.whole.size }, before)) {
      const isWhole = ![fuzzy, ...others].some((column: Column) => isNullAt(column, row));
      const text = isWhole ? fuzzy.dictionary.strings[fuzzy.codes[row]!]! : '';
      // The text may be a slice of its part's whole dictionary, so copying it lets the dictionary be freed.
      texts.push(structuredClone(text));
      blocks.push(isWhole ? blockIds[row]! : -1);
      characters += text.length;
    }
    if (texts.length > limits.keys || characters > limits.characters) {
      throw new Fault(
        'too-many-fuzzy-keys',
        `A fuzzy match looks among at most 100,000 different keys of 2 million characters in all, and "${step.dataset}" ` +
          'has more. Match without case, spaces and punctuation (`match: loose`), or filter that dataset in a project of its own.',
      );
    }
  }
  return { known, texts, blocks, bytes: known.whole.byteSize + known.blocks.byteSize + characters + 40 * texts.length };
}

export async function withNearestKey(step: JoinFields, input: Rows, context: StepContext): Promise<Rows> {
  const { resources, report } = context;
  const { keys } = joinLayout(step, context.scope)!;
  const { known, texts, blocks, bytes } = await readRightKeys(step, keys, context);
  const index = new NearIndex(texts, step.similarity, blocks);
  resources.pin(bytes + index.byteSize);
  const keysOf = comparableKeys(step, keys, context.timeZone);
  const dictionary = new Dictionary(texts);
  const recent = new LRUCache<string, Nearest>({ maxSize: 2 ** 22, sizeCalculation: (_, key) => 100 + key.length });
  let allowed = work.allowance;

  function findNearest(text: string, block: number): Nearest {
    const key = `${block} ${text}`;
    const remembered = recent.get(key);
    if (remembered) return remembered;
    const nearest = { position: -1, isTied: false };
    nearest.position = index.nearest(text, block, () => {
      nearest.isTied = true;
    });
    recent.set(key, nearest);
    allowed += work.perKey;
    if (index.work <= allowed) return nearest;
    throw new Fault(
      'too-many-comparisons',
      `Too many keys of "${step.dataset}" are alike for a fuzzy match. Raise the similarity, or add an exact key.`,
    );
  }

  return mapRows(input, [...input.schema, nearestKey], function* (batch) {
    const { rowCount } = batch;
    const { fuzzy, others } = splitKeys(keys, keysOf('left', input.schema, batch));
    const codes = known.whole.find([fuzzy, ...others], rowCount);
    const blockIds = known.blocks.find(others, rowCount);
    const lastBlock = new Int32Array(fuzzy.dictionary.size).fill(-1);
    const lastNearest = new Array<Nearest>(fuzzy.dictionary.size);
    const whole: Batch = { rowCount, columns: [...batch.columns, { type: 'text', codes, dictionary }] };
    for (let row = 0; row < rowCount; ) {
      const [start, workBefore] = [row, index.work];
      let nearMatches = 0;
      for (; row < rowCount && index.work - workBefore < work.perBatch; row++) {
        const [code, block] = [fuzzy.codes[row]!, blockIds[row]!];
        if (code < 0) codes[row] = -1;
        if (code < 0 || block < 0 || codes[row]! >= 0) continue;
        if (lastBlock[code] !== block) lastNearest[code] = findNearest(fuzzy.dictionary.strings[code]!, block);
        lastBlock[code] = block;
        const { position, isTied } = lastNearest[code]!;
        codes[row] = position;
        if (position >= 0) nearMatches++;
        if (isTied) addCount(report, 'tiedMatches', 1);
      }
      addCount(report, 'nearMatches', nearMatches);
      resources.spend(index.work - workBefore);
      yield sliceBatch(whole, start, row);
    }
  });
}
