import { expect, test } from 'vitest';
import { maskRunView } from '../../core/runs/fetched-secrets.ts';

const shown = (body) =>
  maskRunView({ variables: {}, steps: { call: { state: 'success', result: { body } } } }).steps.call.result.body;

test.each([
  ['access_token=abcdef123&scope=read', 'access_token=********&scope=read'],
  [{ id: 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln' }, { id: '********' }],
  [{ token: { value: 'x'.repeat(20), kind: 'personal' } }, { token: { value: '********', kind: 'personal' } }],
  [{ link: 'https://files.test/a.csv?sig=abcdef' }, { link: 'https://files.test/a.csv?sig=********' }],
])('the secret in %j is masked', (body, masked) => expect(shown(body)).toEqual(masked));

test('what only tells of a secret stays', () => {
  const body = { token_type: 'Bearer', authorization_status: 'approved', next_page_token: 'page-two', tokens: 'many' };
  expect(shown(body)).toEqual(body);
});

test('each of thousands of tokens is masked where it is quoted', () => {
  const devices = Array.from({ length: 3000 }, (_, at) => ({ token: `${at}-abcdef`, note: `Uses ${at}-abcdef.` }));
  expect(shown(devices)).toEqual(devices.map(() => ({ token: '********', note: 'Uses ********.' })));
});
