import { readdirSync, readFileSync } from 'node:fs';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test, vi } from 'vitest';
import YAML from 'yaml';
import { listOperations } from '../../../core/api/openapi.ts';
import { api } from '../../../worker/api/app.ts';
import { toHonoPath } from '../../../worker/api/handlers.ts';
import { serverForFile } from '../../support/shared-server.ts';

vi.mock('cloudflare:sockets', () => ({}));
vi.mock('cloudflare:workers', () => ({ DurableObject: class {}, WorkerEntrypoint: class {}, RpcTarget: class {} }));

const server = serverForFile();
const fetchJson = async (path) => (await fetch(server.url + path)).json();

test('the document is valid OpenAPI 3.1, and all its references resolve', async () => {
  const validator = new Validator();
  expect(await validator.validate(await fetchJson('/openapi.json'))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  expect(() => validator.resolveRefs()).not.toThrow();
});

test('the document describes each route of the router, and no other', async () => {
  const operations = listOperations(await fetchJson('/openapi.json'));
  const routed = api.routes.filter(({ method }) => method !== 'ALL').map(({ method, path }) => `${method} ${path}`);
  expect(new Set(operations.map(({ method, path }) => toHonoPath(`${method} /api/v1${path}`)))).toEqual(
    new Set(routed),
  );
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  for (const { path, parameters } of operations)
    expect(new Set(parameters.map((each) => `${each.in} ${each.name}`)).size, path).toBe(parameters.length);
});

test('the Worker carries none of the response schemas', () => {
  const { sources } = JSON.parse(readFileSync('dist/worker/index.js.map', 'utf8'));
  expect(sources.filter((source) => source.includes('core/api/routes'))).not.toEqual([]);
  expect(sources.filter((source) => source.includes('core/api/responses'))).toEqual([]);
});

test('the JSON Schema of definitions files accepts the examples, and agrees with the server on what is valid', async () => {
  const t = await server.tenant();
  const jobOf = (step) => ({ jobs: { Été: { steps: { loop: { type: 'while', when: false, steps: { step } } } } } });
  const files = [
    [true, jobOf({ type: 'wait', delay: '5m' })],
    [true, { connections: { lake: { type: 's3', bucket: 'Capitals', region: 'EU-West-1' } } }],
    [true, { projects: { p: { base: 'b', variables: { deep: [{ a: null }] }, steps: [] } } }],
    [false, jobOf({ type: 'wait', delay: '5 minutes' })],
    [false, jobOf({ type: 'wait', dealy: '5m' })],
    [false, jobOf({ type: 'sleep' })],
    [false, { projects: { p: { base: 'b', steps: [{ type: 'group', aggregates: { n: 1 } }] } } }],
    [false, { job: {} }],
  ];
  // The server is asked first, since compiling can block for so long that it closes the idle connection.
  const responses = await Promise.all(files.map(([, file]) => t.send('POST', '/tenant/definitions/check', file)));

  const isValid = addFormats(new Ajv({ strict: false, strictSchema: true })).compile(
    await fetchJson('/definitions.schema.json'),
  );
  const examples = readdirSync('examples', { recursive: true }).filter((path) => path.endsWith('millrace.yaml'));
  expect(examples).not.toEqual([]);
  for (const path of examples) expect(isValid(YAML.parse(readFileSync(`examples/${path}`, 'utf8'))), path).toBe(true);
  for (const [at, [expected, file]] of files.entries())
    expect([isValid(file), responses[at].status === 200], JSON.stringify(file)).toEqual([expected, expected]);
});
