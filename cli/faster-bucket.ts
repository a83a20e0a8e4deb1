import { R2_PLUGIN } from 'miniflare';

/** Source that runs inside the simulator. Larger bodies go on streaming. */
const inOnePiece = `
const mostWholeBytes = 16 << 20;
const wholeOf = async (body) => new Uint8Array(await new Response(body).arrayBuffer());
function receiveWhole(body, size) {
  if (size === 0 || size > mostWholeBytes) return body;
  return new ReadableStream({
    async start(controller) {
      controller.enqueue(await wholeOf(body));
      controller.close();
    },
  });
}
async function sendWhole(body, size, writable) {
  if (size === 0 || size > mostWholeBytes) return body.pipeTo(writable);
  const writer = writable.getWriter();
  try {
    await writer.write(await wholeOf(body));
    await writer.close();
  } catch (error) {
    await writer.abort(error);
  }
}`;

const storing = 'value.pipeThrough(digesting)';
const sending = 'this.body.pipeTo(identity2.writable)';

/**
 * Miniflare's R2 moves every object through a script, 4 KB at a time, which takes longer than parsing a file does.
 * This hands it the same bytes in one piece; what it stores is unchanged. Miniflare is pinned to one version.
 */
export function speedUpBucket() {
  const { getServices } = R2_PLUGIN;
  R2_PLUGIN.getServices = async (options: Parameters<typeof getServices>[0]) => {
    const result = await getServices(options);
    for (const service of Array.isArray(result) ? result : []) {
      const modules =
        'worker' in service && service.worker && 'modules' in service.worker ? service.worker.modules : [];
      for (const module of modules ?? []) {
        if ('esModule' in module && module.esModule?.includes(storing)) {
          module.esModule =
            module.esModule
              .replaceAll(storing, 'receiveWhole(value, valueSize).pipeThrough(digesting)')
              .replace(sending, 'sendWhole(this.body, size, identity2.writable)') + inOnePiece;
        }
      }
    }
    return result;
  };
}
