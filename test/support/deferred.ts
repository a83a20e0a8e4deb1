/** A promise with its `resolve`, by which a test waits for a callback. Node 20 has no `Promise.withResolvers`. */
export function deferred() {
  let resolve;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
