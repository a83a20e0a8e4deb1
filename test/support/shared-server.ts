import { afterAll, beforeAll } from 'vitest';
import { startServer } from './server.ts';

/** One server for a test file. Tests keep apart by each making a tenant. */
export function serverForFile(options) {
  const server = {};
  beforeAll(async () => void Object.assign(server, await startServer(options)));
  afterAll(() => server.stop?.());
  return server;
}
