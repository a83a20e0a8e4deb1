// A scriptable web server and an unreliable TCP proxy, both on loopback.

import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';

/** After `close`, connections are refused until `reopen`. */
export async function listenOnFreePort(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const close = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  const reopen = () => server.listening || once(server.listen(port, '127.0.0.1'), 'listening');
  return { port, url: `http://127.0.0.1:${port}`, close, reopen };
}

/** Starts a server that records its `requests`. `routes` maps a path, or `*`, to a `(response, request)` handler. */
export async function webServer() {
  const routes = new Map();
  const requests = [];
  const server = createHttpServer(async (incoming, response) => {
    const { pathname: path, searchParams: query } = new URL(incoming.url, 'http://any');
    const request = { path, query, method: incoming.method, headers: incoming.headers, body: await buffer(incoming) };
    requests.push(request);
    const route = routes.get(path) ?? routes.get('*');
    if (route) route(response, request);
    else response.writeHead(404).end();
  });
  return { ...(await listenOnFreePort(server)), routes, requests };
}

/** Starts a proxy to a loopback port. When `cut(bytes, direction)` is true, it drops the connection instead. */
export async function faultyProxy(port) {
  const link = { cut: (_bytes, _direction) => false, cuts: 0 };
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    const drop = () => {
      near.destroy();
      far.destroy();
    };
    for (const [from, to, direction] of [
      [near, far, 'up'],
      [far, near, 'down'],
    ]) {
      from.on('error', drop).on('close', () => to.end());
      from.on('data', (bytes) => {
        if (!link.cut(bytes, direction)) return to.write(bytes);
        link.cuts++;
        drop();
      });
    }
  });
  return Object.assign(link, await listenOnFreePort(server));
}

/** Returns a `cut` function that drops the connection each time `count` more bytes have gone in one direction. */
export function cutAfterBytes(count, countedDirection) {
  let passed = 0;
  return (bytes, direction) => {
    passed += direction === countedDirection ? bytes.length : 0;
    if (passed <= count) return false;
    passed = 0;
    return true;
  };
}
