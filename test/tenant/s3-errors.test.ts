import { createHash } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { s3Connector } from '../../worker/connectors/s3/s3.ts';

/** A connector whose every request is answered by `answer`; none is sent. */
function stubbedBucket(respond, settings = { endpoint: 'http://127.0.0.1' }) {
  vi.stubGlobal('fetch', async (url, init) => respond(url, init));
  onTestFinished(() => vi.unstubAllGlobals());
  return s3Connector({ bucket: 'lake', ...settings }, { allowedHosts: '127.0.0.1' });
}
const errorResponse = (status, code) => new Response(`<Error><Code>${code}</Code></Error>`, { status });

// Amazon returns these errors in states that a test cannot bring a real gateway into.
test.each([
  [409, 'OperationAborted', 'request-refused', true],
  [400, 'ExpiredToken', 'sign-in-refused', undefined],
  [403, 'InvalidObjectState', 'request-refused', undefined],
  [403, 'AccessDenied', 'sign-in-refused', undefined],
])('%d %s is %s', async (status, s3Code, code, transient) => {
  const bucket = stubbedBucket((_, { method }) =>
    method === 'HEAD' ? new Response(null, { status }) : errorResponse(status, s3Code),
  );
  const fault = await (status === 409 ? bucket.test() : bucket.stat('a')).catch((error) => error);
  expect([fault.code, fault.details.transient, fault.message]).toEqual([
    code,
    transient,
    expect.stringContaining(s3Code),
  ]);
});

test('a 200 that holds no XML is retried, if it is from S3', async () => {
  const faultWith = (headers) =>
    stubbedBucket(() => new Response('  ', { headers }))
      .test()
      .catch((error) => error);
  expect(await faultWith({ 'x-amz-request-id': '1' })).toMatchObject({ details: { transient: true } });
  expect(await faultWith({})).toMatchObject({ code: 'not-s3' });
});

test('browsing goes on past an empty page', async () => {
  const more = '<IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken>';
  const last = '<Contents><Key>a.csv</Key><Size>1</Size></Contents>';
  const bucket = stubbedBucket(
    ({ searchParams }) =>
      new Response(
        `<ListBucketResult>${searchParams.get('continuation-token') === 'next' ? last : more}</ListBucketResult>`,
      ),
  );
  expect((await bucket.browse('')).items).toMatchObject([{ path: 'a.csv' }]);
});

test('a file is sent with the digest that Object Lock asks for', async () => {
  const digest = createHash('md5').update('text').digest('base64');
  const bucket = stubbedBucket((_, { headers }) =>
    headers.get('content-md5') === digest ? new Response() : errorResponse(400, 'InvalidRequest'),
  );
  const writer = await bucket.create('a.csv');
  await writer.write(Buffer.from('text'));
  expect(await writer.commit()).toMatchObject({ size: 4 });
});

test.each([
  ['eu-west-1', 'amazonaws.com'],
  ['cn-north-1', 'amazonaws.com.cn'],
  ['eusc-de-east-1', 'amazonaws.eu'],
])('the region %s uses the domain %s', async (region, domain) => {
  const hosts = [];
  await stubbedBucket(({ host }) => hosts.push(host) && new Response('<ListBucketResult/>'), { region }).test();
  expect(hosts).toEqual([`lake.s3.${region}.${domain}`]);
});
