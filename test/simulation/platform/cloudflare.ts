// What the bundle gets for `cloudflare:workers` and `cloudflare:sockets`.

export class DurableObject {
  constructor(ctx, env) {
    Object.assign(this, { ctx, env });
  }
}

export class WorkerEntrypoint {}

export function connect() {
  throw new Error('The simulation has no sockets.');
}
