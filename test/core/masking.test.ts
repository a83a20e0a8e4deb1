import { expect, test } from 'vitest';
import { maskSecrets, maskText } from '../../core/access/masking.ts';

test.each([
  [`the key mr_${'a'.repeat(43)} failed`, 'the key ******** failed'],
  ['Authorization: Bearer abcdef.0123456789-abc', 'Authorization: Bearer ********'],
  ['GET https://ann:hunter2@example.com/a', 'GET https://ann:********@example.com/a'],
  ['/a?page=2&api_key=abc&sig=def#top', '/a?page=2&api_key=********&sig=********#top'],
])('a secret in text is masked: %s', (text, masked) => expect(maskText(text)).toBe(masked));

test.each(['Bearer bonds rose', 'http://localhost:8080/a@b', '?design=1&author=2&token=${token}', 'mr_smith'])(
  'other text is left alone: %s',
  (text) => expect(maskText(text)).toBe(text),
);

test('only what a job sends elsewhere is masked, and never a placeholder, a step or a column', () => {
  const job = (secret) => ({
    variables: { apiToken: secret, region: 'north' },
    steps: {
      body: { type: 'for-each', steps: { token: { type: 'import', parse: { columnTypes: { password: 'text' } } } } },
      call: {
        url: `https://example.com/?access_token=${secret}`,
        headers: { Authorization: 'Bearer ${apiToken}', 'X-Api-Key': secret, Accept: 'text/csv' },
        body: { login: { user: 'ann', password: secret }, maxTokens: '5' },
      },
    },
  });
  expect(maskSecrets(job('hunter2'))).toEqual(job('********'));
});
