// Stands in for a reporting system whose reloads take a while. Reports that are named as arguments fail.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const failing = process.argv.slice(2);
const reloads = [];

async function answer(request) {
  if (request.headers.authorization !== `Bearer ${process.env.REPORTS_TOKEN}`) return [401, { error: 'Wrong token.' }];
  if (request.method === 'POST') {
    const { report } = await json(request);
    return [201, { id: reloads.push({ report, endsAt: Date.now() + 500 }) }];
  }
  const reload = reloads[Number(request.url.split('/').at(-1)) - 1];
  if (!reload) return [404, { error: 'No such reload.' }];
  const end = failing.includes(reload.report) ? 'failed' : 'done';
  return [200, { state: Date.now() < reload.endsAt ? 'running' : end }];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(({ message }) => [400, { error: message }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(8790, '127.0.0.1', () => console.log('The reports service is at http://127.0.0.1:8790'));
