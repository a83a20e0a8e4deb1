import { createHash } from 'node:crypto';
import type { ConnectionOf } from '../../../core/model/connection.ts';
import { readChunks } from '../body.ts';
import { browsePages } from '../browse-items.ts';
import type { ConnectorContext, FileConnector, FileEntry } from '../connector.ts';
import { fileChanged } from '../faults.ts';
import { filePath, folderPath, newFilePath, pathDepth } from '../file-path.ts';
import { type MultipartTarget, multipartWriter, type WriteCondition } from '../multipart-writer.ts';
import { rangedSource } from '../ranged-source.ts';
import { childText, type S3Request, s3Client } from './client.ts';
import { writeIfUnchanged } from './conditional-write.ts';

const unquoted = (etag: string | null | undefined) => (etag ?? '').replace(/^W\/|"/g, '');
const escapeXml = (text: string) => text.replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`);

export function s3Connector(connection: ConnectionOf<'s3'>, context: ConnectorContext): FileConnector {
  const { send, sendForXml } = s3Client(connection, context.allowedHosts);
  const root = folderPath(connection.folder ?? '');

  async function page(prefix: string, more: Record<string, string>) {
    const query = { 'list-type': '2', 'encoding-type': 'url', prefix: root + prefix, ...more };
    const result = await sendForXml({ query }, 'ListBucketResult');
    const isEncoded = childText(result, 'EncodingType') === 'url';
    const relativePath = (key = '') =>
      (isEncoded ? decodeURIComponent(key.replaceAll('+', ' ')) : key).slice(root.length);
    const all = (name: string) => result.children.filter((child) => child.name === name);
    const files = all('Contents').map(
      (object): FileEntry => ({
        path: relativePath(childText(object, 'Key')),
        size: Number(childText(object, 'Size')),
        etag: unquoted(childText(object, 'ETag')),
        modifiedAt: Date.parse(childText(object, 'LastModified') ?? '') || undefined,
      }),
    );
    return {
      // Web consoles create an empty object for each folder.
      files: files.filter(({ path }) => path !== '' && !path.endsWith('/')),
      folders: all('CommonPrefixes').map((folder) => relativePath(childText(folder, 'Prefix')).slice(0, -1)),
      next: childText(result, 'IsTruncated') === 'true' ? childText(result, 'NextContinuationToken') : undefined,
    };
  }

  /** Yields every page of a listing. A short or empty page does not mean that the listing has ended. */
  async function* pages(prefix: string, more: Record<string, string>) {
    for (let query = more; ; ) {
      const listed = await page(prefix, query);
      yield listed;
      if (!listed.next) return;
      query = { ...more, 'continuation-token': listed.next };
    }
  }

  async function stat(input: string): Promise<FileEntry | undefined> {
    const path = filePath(input);
    const key = root + path;
    let response = await send({ method: 'HEAD', key, expect: [400, 403, 404] });
    // An error response to HEAD has no body, so only a GET reveals the cause.
    if (!response.ok && response.status !== 404) response = await send({ key, expect: [404] });
    await response.body?.cancel();
    const { status, headers } = response;
    if (status === 404) {
      // A missing bucket also returns 404. Listing it throws the right error.
      await page(path, { 'max-keys': '1' });
      return undefined;
    }
    const modifiedAt = Date.parse(headers.get('last-modified') ?? '') || undefined;
    return { path, size: Number(headers.get('content-length')), etag: unquoted(headers.get('etag')), modifiedAt };
  }

  function target(path: string, contentType = 'application/octet-stream'): MultipartTarget {
    const key = root + path;
    const headers = { 'content-type': contentType };
    const sendIf = (expected?: WriteCondition) => (request: S3Request) =>
      writeIfUnchanged(send, request, expected, async () => (await stat(path))?.etag);
    async function put(body: Uint8Array, query?: Record<string, string>, expected?: WriteCondition) {
      // The signature does not cover the body, and a bucket with Object Lock rejects a body without a digest.
      const digest = { 'content-md5': createHash('md5').update(body).digest('base64') };
      const request = { method: 'PUT', key, query, body, headers: { ...(!query && headers), ...digest } };
      const response = await sendIf(expected)(request);
      await response.body?.cancel();
      return unquoted(response.headers.get('etag'));
    }
    return {
      stat: () => stat(path),
      putWhole: async (bytes, expected) => ({ path, size: bytes.length, etag: await put(bytes, undefined, expected) }),
      async begin() {
        const request = { method: 'POST', key, query: { uploads: '' }, headers };
        return childText(await sendForXml(request, 'InitiateMultipartUploadResult'), 'UploadId')!;
      },
      putPart: (uploadId, partNumber, bytes) => put(bytes, { partNumber: `${partNumber}`, uploadId }),
      async complete(uploadId, etags, size, expected) {
        const parts = etags.map(
          (etag, at) => `<Part><PartNumber>${at + 1}</PartNumber><ETag>"${escapeXml(etag)}"</ETag></Part>`,
        );
        const body = `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`;
        const request = { method: 'POST', key, query: { uploadId }, body, headers: { 'content-type': 'text/xml' } };
        const result = await sendForXml(request, 'CompleteMultipartUploadResult', sendIf(expected));
        return { path, size, etag: unquoted(childText(result, 'ETag')) };
      },
      abort: async (uploadId) => void (await send({ method: 'DELETE', key, query: { uploadId } })),
    };
  }

  return {
    holds: 'files',
    stat,
    close: async () => {},
    uri: (path) => `s3://${connection.bucket}/${root}${path}`,

    async test() {
      await page('', { 'max-keys': '1' });
      return `The bucket "${connection.bucket}" can be listed.`;
    },

    browse: (path, cursor) =>
      browsePages(pages(folderPath(path), { delimiter: '/', ...(cursor && { 'continuation-token': cursor }) })),

    async *list(prefix, depth) {
      const more: Record<string, string> = depth === pathDepth(prefix) ? { delimiter: '/' } : {};
      for await (const { files } of pages(prefix, more)) yield* files;
    },

    open: (file) =>
      rangedSource(file, async function* (offset, length) {
        const headers = { range: `bytes=${offset}-${offset + length - 1}`, 'if-match': `"${file.etag}"` };
        const response = await send({ key: root + filePath(file.path), headers, expect: [404, 412, 416] });
        if (response.ok && unquoted(response.headers.get('etag')) === file.etag)
          return yield* readChunks(response.body);
        await response.body?.cancel();
        throw fileChanged(file.path);
      }),

    create: (path, { contentType, resume } = {}) =>
      multipartWriter(target(newFilePath(path), contentType), context, resume),
  };
}
