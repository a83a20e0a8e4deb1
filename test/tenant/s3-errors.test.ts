import { expect, onTestFinished, test, vi } from 'vitest';
import { s3Client } from '../../worker/connectors/s3/client.ts';

// Amazon gives these in states that a test cannot bring a real gateway into.
test.each([
  [409, 'OperationAborted', 'request-refused', true],
  [400, 'ExpiredToken', 'sign-in-refused', undefined],
  [403, 'InvalidObjectState', 'request-refused', undefined],
  [403, 'AccessDenied', 'sign-in-refused', undefined],
])('%d %s is %s', async (status, said, code, passing) => {
  vi.stubGlobal('fetch', async () => new Response(`<Error><Code>${said}</Code></Error>`, { status }));
  onTestFinished(() => vi.unstubAllGlobals());
  const fault = await s3Client({ bucket: 'lake', endpoint: 'http://127.0.0.1' }, '127.0.0.1')
    .send({ key: 'a' })
    .catch((error) => error);
  expect([fault.code, fault.details.passing, fault.message]).toEqual([code, passing, expect.stringContaining(said)]);
});
