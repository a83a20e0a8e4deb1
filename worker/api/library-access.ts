import type { WriteContext } from '../../engine/library/write-context.ts';
import { writeContextOf } from '../tasks/library-context.ts';
import { deleteUnder, scratchPrefix, tenantPrefix } from '../tenant-store.ts';
import { type ApiContext, storeOf } from './context.ts';

export const breathe = () => scheduler.wait(0);

/** Lends a request scratch space for the length of `use`. */
export async function withScratch<Result>(
  c: ApiContext,
  use: (context: WriteContext) => Promise<Result>,
): Promise<Result> {
  const scratch = scratchPrefix(crypto.randomUUID());
  try {
    return await use(writeContextOf({ store: storeOf(c), scratch, breathe }));
  } finally {
    c.executionCtx.waitUntil(deleteUnder(c.env.BUCKET, tenantPrefix(c.var.tenant.id) + scratch));
  }
}

/** The first piece is made before the status is sent. A later failure breaks the connection, and never looks like an end. */
export async function streamedResponse(
  pieces: AsyncGenerator<Uint8Array>,
  headers: Record<string, string>,
): Promise<Response> {
  let first: IteratorResult<Uint8Array> | undefined = await pieces.next();
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = first ?? (await pieces.next());
      first = undefined;
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
  return new Response(body, { headers });
}
