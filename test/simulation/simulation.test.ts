import { expect, test } from 'vitest';
import { waitKinds } from '../../core/model/control-steps.ts';
import { processModes, writeStrategies } from '../../core/model/load-rules.ts';
import { simulate } from './simulate.ts';

const triggers = 'api retry schedule event job dataset parent backfill refresh'.split(' ');
const stepTypes = 'import publish script call qlik-reload job expression branch logic for-each while chain'.split(' ');
const ways = [
  ...processModes.flatMap((mode) => writeStrategies.map((write) => `${mode} ${write}`)),
  'in segments',
  'from a checkpoint',
];

test('every guarantee holds under every kind of fault, and all work ends once the faults stop', async () => {
  const { failures, totals } = await simulate({ count: 300 });
  expect(failures).toEqual([]);
  expect([totals.seeds, Object.keys(totals.faults).length]).toEqual([300, 20]);
  const wanted = [
    ...triggers.map((trigger) => `by ${trigger}`),
    ...stepTypes,
    ...waitKinds.map((kind) => `wait ${kind}`),
    ...ways.flatMap((way) => [`import ${way}`, `publish ${way}`]),
  ];
  expect(wanted.filter((what) => !totals.covered[what])).toEqual([]);
}, 300_000);
