/** How long the other side may stay silent. */
export const answerTimeoutMs = 120_000;
export const connectTimeoutMs = 20_000;
/** Cloudflare lets an invocation await six answers. More would wait in its line, with their time running. */
export const callsAtOnce = 6;

export async function within<Result>(ms: number, work: Promise<Result>): Promise<Result> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer came in ${ms / 1000} s.`)), ms);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
