import { afterEach, expect, test, vi } from 'vitest';
import { ApiError } from '../../dashboard/api/errors.ts';
import { asOneAction, withIdempotencyKey } from '../../dashboard/api/repeats.ts';

afterEach(() => void vi.useRealTimers());

/** Presses a button that sends the requests in turn, and returns their keys. A request is `[route, status]`. */
async function press(...requests) {
  const keys = [];
  await asOneAction(async () => {
    for (const [route, status = 200, headers = []] of requests) {
      const [method, url] = route.split(' ');
      await withIdempotencyKey({ method, url, headers }, async (key) => {
        keys.push(key);
        if (status !== 200) throw new ApiError(status, {});
      });
    }
  }).catch(() => {});
  return keys;
}

test('a repeat after a lost response has the same key, and a press after a success has a new one', async () => {
  const lost = await press(['POST /a', 0]);
  expect(await press(['POST /a', 429])).toEqual(lost);
  expect(await press(['POST /a'])).toEqual(lost);
  expect(await press(['POST /a'])).not.toEqual(lost);
});

test('a repeat reuses the keys of the requests that came before the lost one', async () => {
  const lost = await press(['PUT /b'], ['POST /b', 503]);
  expect(await press(['PUT /b'], ['POST /b'])).toEqual(lost);
});

test('after a refusal, only deletions count as repeats', async () => {
  const [deleted, started] = await press(['DELETE /c'], ['POST /c'], ['POST /d', 409]);
  const again = await press(['DELETE /c'], ['POST /c']);
  expect([again[0] === deleted, again[1] === started]).toEqual([true, false]);
});

test('a request for another revision is no repeat', async () => {
  const lost = await press(['POST /e', 0, [['if-match', '1']]]);
  expect(await press(['POST /e', 200, [['if-match', '2']]])).not.toEqual(lost);
});

test.each([
  ['another action', () => press(['POST /other'])],
  ['an edit of a draft', () => withIdempotencyKey({ method: 'PUT', url: '/f/draft', headers: [] }, async () => {})],
  ['an hour', () => vi.setSystemTime(Date.now() + 3_600_000)],
])('after %s, the same request is a new action', async (_, moveOn) => {
  const lost = await press(['POST /f', 0]);
  await moveOn();
  expect(await press(['POST /f'])).not.toEqual(lost);
});
