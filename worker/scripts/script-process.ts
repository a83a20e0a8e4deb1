import type { FromScriptProcess, ScriptRequest, ToScriptProcess } from '../../core/runs/script-protocol.ts';
import { runInIsolate } from './isolate.ts';

/** The whole of the Worker that `millrace serve` runs scripts in: one socket for each script, and an answer to pings. */
export default {
  async fetch(request, { LOADER }, context) {
    if (request.headers.get('upgrade') !== 'websocket') return new Response();
    const { 0: far, 1: socket } = new WebSocketPair();
    const send = (message: FromScriptProcess) => socket.send(JSON.stringify(message));
    const waiting = new Map<number, (answer: string) => void>();
    let asked = 0;
    const ask = (question: string) =>
      new Promise<string>((resolve) => {
        waiting.set(++asked, resolve);
        send({ id: asked, question });
      });
    socket.accept();
    socket.addEventListener('close', () => socket.close());
    socket.addEventListener('message', ({ data }) => {
      const message: ScriptRequest | ToScriptProcess = JSON.parse(data as string);
      if ('code' in message)
        return context.waitUntil(runInIsolate(LOADER, message, ask).then((ending) => send({ ending })));
      waiting.get(message.id)!(message.answer);
      waiting.delete(message.id);
    });
    return new Response(null, { status: 101, webSocket: far });
  },
} satisfies ExportedHandler<{ LOADER: WorkerLoader }>;
