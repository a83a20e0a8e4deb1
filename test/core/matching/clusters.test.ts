import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editDistance } from '../../../core/expression/suggest.ts';
import { proposeClusters } from '../../../core/matching/clusters.ts';
import { NearIndex } from '../../../core/matching/near-index.ts';

async function clustered(texts, clustering) {
  const values = texts.map((value, at) => ({ value, count: texts.length - at }));
  const clusters = await proposeClusters(values, clustering, async () => {});
  return clusters.map((cluster) => cluster.values.map(({ value }) => value));
}

test('fingerprints ignore case, accents, punctuation and the order of words', async () => {
  const same = [
    ['Gödel, Kurt', 'kurt  GODEL'],
    ['U.S.A.', 'usa'],
    ['Straße 1', 'STRASSE-1'],
    ['東京 都', '都、東京'],
  ];
  expect(await clustered([...same.flat(), '1.5', '15', '?', '-', 'Kurt'], {})).toEqual(same);
});

test('n-grams ignore where the spaces are', async () => {
  const texts = ['New York', 'NewYork', 'Krzysztof', 'Kryzysztof', 'a', 'b'];
  expect(await clustered(texts, { method: 'ngram' })).toEqual([texts.slice(0, 2)]);
  expect(await clustered(texts, { method: 'ngram', size: 1 })).toEqual([texts.slice(0, 2), texts.slice(2, 4)]);
});

test('phonetic keys join what sounds alike, but not numbers or other scripts', async () => {
  const texts = ['Stephen Smith', 'Steven Smyth', 'Room 1', 'Room 2', '東京', '大阪'];
  expect(await clustered(texts, { method: 'phonetic' })).toEqual([texts.slice(0, 2)]);
});

test('edit distance gathers around the commonest value, and makes no chains', async () => {
  const texts = ['abcde', 'abcdx', 'abcyx', 'ABCDE', 'other'];
  expect(await clustered(texts, { method: 'edit-distance' })).toEqual([['abcde', 'abcdx', 'ABCDE']]);
});

test('the index finds exactly what comparing every pair finds', () => {
  const word = fc.string({ unit: fc.constantFrom(...'abé東1'), minLength: 1, maxLength: 14 });
  const edited = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', 'a', 'b1', 'é'));
  const property = fc.property(
    word,
    fc.array(fc.array(edited, { maxLength: 4 })),
    fc.constantFrom(0.5, 0.6, 0.75, 0.8, 0.9, 1),
    (query, edits, similarity) => {
      const texts = edits.map((some) =>
        some.reduce(
          (text, [at, cut, put]) =>
            text
              .split('')
              .toSpliced(at % (text.length + 1), cut, put)
              .join(''),
          query,
        ),
      );
      const shares = texts.map((text) => editDistance(query, text) / Math.max(query.length, text.length));
      const near = [...shares.keys()].filter((at) => shares[at] <= 1 - similarity + 1e-9);
      const index = new NearIndex(texts, similarity);
      expect(index.near(query).sort((a, b) => a - b)).toEqual(near);
      expect(index.nearest(query)).toBe(near.length > 0 ? shares.indexOf(Math.min(...shares)) : -1);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
