import { Fault } from '../../core/fault.ts';
import type { Json } from '../../core/json.ts';
import { type Claim, type LogLine, leaseMs, type TaskOutcome } from '../../core/runs/task.ts';
import { causeFromFault } from '../../core/workflow/state.ts';
import { logEvent } from '../../durable-objects/service-log.ts';
import type { Env } from '../env.ts';
import type { TaskContext } from '../task-context.ts';
import { type TenantClient, tenantClient } from '../tenant-client.ts';
import { deleteUnder, scratchPrefix, tenantPrefix, tenantStore } from '../tenant-store.ts';
import { handleTask } from './handlers.ts';

const renewEveryMs = leaseMs / 6;
const linesPerRenewal = 500;
const reportTries = 3;
/** A task yields after this long. In production the clock only advances on I/O, so heartbeats are counted too. */
const yieldEveryMs = 8;
const heartbeatsPerYield = 8;
/**
 * One tick of the event loop advances other work by one call between Durable Objects, and starting a run takes a dozen
 * calls. So a task yields one tick for each millisecond that it has blocked the loop, up to this limit.
 */
const maxTicksPerYield = 16;

function outcomeFromError(error: unknown, claim: Claim): TaskOutcome {
  if (error instanceof Fault) {
    const { transient, retryAfterMs } = error.details;
    const cause = causeFromFault(error);
    return transient ? { type: 'retry', cause, afterMs: retryAfterMs } : { type: 'fail', cause };
  }
  const { tenantId, taskId, work } = claim;
  logEvent('error', 'task-threw', { tenantId, taskId, kind: work.kind, error });
  return {
    type: 'retry',
    cause: { code: 'internal-error', message: `The task met an unexpected error (${String(error).slice(0, 300)}).` },
  };
}

/** One attempt at a task. Runs the handler, keeps renewing its lease (the right to run it), and reports the outcome. */
export class Attempt {
  readonly #env: Env;
  readonly #claim: Claim;
  readonly #tenant: TenantClient;
  readonly #stop = new AbortController();
  readonly #lines: LogLine[] = [];
  #usedScratch: boolean;
  #yieldedAt = Date.now();
  #calls = 0;

  constructor(env: Env, claim: Claim) {
    this.#env = env;
    this.#claim = claim;
    this.#tenant = tenantClient(env, claim.tenantId);
    this.#usedScratch = claim.attempt > 1;
  }

  /** The fencing token, by which the tenant's Durable Object rejects calls from an outdated attempt. */
  get #fence() {
    return { taskId: this.#claim.taskId, attempt: this.#claim.attempt };
  }

  /** Renews the lease and sends the log lines. Aborts the attempt if the task was cancelled or has timed out. */
  async renew(checkpoint?: Json) {
    if (!(await this.#tenant.tasks.renew(this.#fence, this.#lines.splice(0), checkpoint))) this.#stop.abort();
  }

  async run() {
    const { signal } = this.#stop;
    const renewals = setInterval(() => this.renew().catch(() => {}), renewEveryMs);
    const stopped = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
    const work = (async () => handleTask(this.#context()))().catch((error) =>
      signal.aborted ? undefined : outcomeFromError(error, this.#claim),
    );
    const outcome = await Promise.race([work, stopped]);
    clearInterval(renewals);
    if (!outcome) return;
    const isOver = (await this.#report(outcome)) && (outcome.type === 'done' || outcome.type === 'fail');
    if (isOver && this.#usedScratch)
      await deleteUnder(this.#env.BUCKET, tenantPrefix(this.#claim.tenantId) + scratchPrefix(this.#claim.taskId));
  }

  /** Reports the outcome, with retries. Only the first report counts. If none arrives, the lease expires. */
  async #report(outcome: TaskOutcome): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#tenant.tasks.report(this.#fence, outcome, this.#lines);
      } catch (error) {
        if (error instanceof Fault)
          return this.#tenant.tasks.report(this.#fence, outcomeFromError(error, this.#claim), this.#lines);
        if (tries === reportTries) throw error;
        await scheduler.wait(500 * tries);
      }
    }
  }

  #context(): TaskContext {
    const claim = this.#claim;
    const { signal } = this.#stop;
    const store = tenantStore(this.#env.BUCKET, claim.tenantId);
    const scratch = scratchPrefix(claim.taskId);
    return {
      ...claim,
      env: this.#env,
      tenant: this.#tenant,
      signal,
      scratch,
      store: {
        ...store,
        put: (key, bytes) => {
          this.#usedScratch ||= key.startsWith(scratch);
          return store.put(key, bytes);
        },
      },
      heartbeat: async () => {
        if (++this.#calls >= heartbeatsPerYield || Date.now() - this.#yieldedAt >= yieldEveryMs) {
          const ticks = Math.min(1 + Date.now() - this.#yieldedAt, maxTicksPerYield);
          for (let tick = 0; tick < ticks; tick++) await scheduler.wait(0);
          this.#calls = 0;
          this.#yieldedAt = Date.now();
        }
        signal.throwIfAborted();
      },
      log: (level, message, cut) => {
        if (this.#lines.length < linesPerRenewal || level === 'error' || cut)
          this.#lines.push({ at: Date.now(), level, message, cut });
      },
      saveCheckpoint: async (checkpoint) => {
        await this.renew(checkpoint);
        signal.throwIfAborted();
      },
    };
  }
}
