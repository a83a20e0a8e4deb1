import { DurableObject } from 'cloudflare:workers';
import { drizzle } from 'drizzle-orm/durable-sqlite';
import { migrate } from 'drizzle-orm/durable-sqlite/migrator';
import type { RunView } from '../core/api/responses/runs.ts';
import { Fault } from '../core/fault.ts';
import type { Caller } from '../core/model/access.ts';
import type { AuditEntry } from '../core/model/audit.ts';
import { isFinal, type Run } from '../core/runs/run.ts';
import type { KeepWarm, TaskMessage } from '../core/runs/task.ts';
import { viewRun } from '../core/runs/view-run.ts';
import migrations from '../migrations/tenant/migrations.js';
import { AlarmClock } from './alarm-clock.ts';
import { newId } from './ids.ts';
import { logEvent } from './service-log.ts';
import { acknowledgeAudit, readAuditOutbox } from './tenant/access/audit.ts';
import { type CallAuth, revokedKeyFault, runAsCaller } from './tenant/access/authorize.ts';
import { Kernel } from './tenant/kernel.ts';
import { operations } from './tenant/operations.ts';
import { acknowledgeOutbox, type HistoryEntry, readOutbox } from './tenant/runs/history.ts';
import { readFact, tenantSettings, writeFact } from './tenant/store/settings.ts';
import { earliestTimer } from './tenant/store/timers.ts';
import type { Effects, Transaction } from './tenant/store/transaction.ts';
import type { BackgroundTaskResult } from './tenant/tables/work.ts';
import { upgradeRecords } from './tenant/upgrades.ts';
import { Waiters } from './waiters.ts';
import { Watchers } from './watchers.ts';

/** The I/O that the tenant object needs. The code in worker/ supplies it. */
export interface TenantPorts {
  publicUrl: string;
  /** Whether the end of each run goes to the operator's log. */
  logsRuns: boolean;
  dispatch(messages: TaskMessage[]): Promise<void>;
  keepUp(runner: KeepWarm): Promise<void>;
  archive(tenantId: string, entries: HistoryEntry[]): Promise<void>;
  archiveAudit(tenantId: string, entries: AuditEntry[]): Promise<void>;
  /** Records the tenant's earliest timer in D1's list of tenants, so that a periodic sweep can recover a lost alarm. */
  register(tenantId: string, dueAt: number | null): Promise<void>;
}

/** RPC drops the fields of a thrown error, so a `Fault` is returned as a value. */
export type Reply = { value: unknown; caller?: Caller } | { fault: Pick<Fault, 'code' | 'message' | 'details'> };

const faultReply = ({ code, message, details }: Fault): Reply => ({ fault: { code, message, details } });

const registerRetryMs = 10_000;

type Operation = (tx: Transaction, ...args: unknown[]) => unknown;

/** A tenant's Durable Object. Each call runs one transaction, then sets the alarm, then sends queue messages. */
export abstract class TenantObject<Env> extends DurableObject<Env> {
  readonly #ports: TenantPorts;
  readonly #kernel: Kernel;
  readonly #clock: AlarmClock;
  readonly #runWaiters = new Waiters<RunView>();
  readonly #backgroundWaiters = new Waiters<BackgroundTaskResult>();
  readonly #watchers = new Watchers(this.ctx);
  /** Only `create` writes storage, so a call to an unknown or erased tenant leaves nothing behind. */
  #exists: boolean;
  #messages: TaskMessage[] = [];
  #registeredDueAt: number | undefined;
  #revocations = 0;
  #pendingTick: Promise<void> | undefined;
  #pendingWrites: Promise<unknown> = Promise.resolve();

  constructor(state: DurableObjectState, env: Env, ports: TenantPorts) {
    super(state, env);
    this.#ports = ports;
    const world = { now: Date.now, random: Math.random, newId, publicUrl: ports.publicUrl };
    this.#kernel = new Kernel(state.storage, world, (effects) => this.#applyEffects(effects));
    this.#clock = new AlarmClock(state.storage, () => this.#fireTimers());
    this.#exists = state.storage.sql.exec("select 1 from sqlite_master where name = 'facts'").toArray().length > 0;
    if (this.#exists) void state.blockConcurrencyWhile(() => this.#upgrade());
  }

  async #upgrade() {
    await migrate(drizzle(this.ctx.storage), migrations);
    this.#kernel.transact(upgradeRecords);
  }

  async create(...args: unknown[]): Promise<void> {
    await migrate(drizzle(this.ctx.storage), migrations);
    this.#exists = true;
    this.#transact('tenant', 'create', args);
  }

  /** Deletes all of the tenant's storage, after waiting for any write to the history database to finish. */
  async erase(): Promise<void> {
    this.#exists = false;
    this.#watchers.disconnectAll();
    await this.#pendingWrites;
    await this.ctx.storage.deleteAlarm();
    await this.ctx.storage.deleteAll();
  }

  /** Runs an operation. Changes that arrive together run in one event-loop tick, and share one write to disk. */
  async call(area: string, name: string, args: unknown[], auth?: CallAuth): Promise<Reply> {
    if (auth?.action) {
      this.#pendingTick ??= scheduler.wait(0);
      await this.#pendingTick;
      this.#pendingTick = undefined;
    }
    return this.#transact(area, name, args, auth);
  }

  #transact(area: string, name: string, args: unknown[], auth?: CallAuth): Reply {
    // A runner takes an undefined result to mean that its task is over.
    if (!this.#exists) return area === 'tasks' && !auth ? { value: undefined } : faultReply(revokedKeyFault());
    const operation = (operations as unknown as Record<string, Record<string, Operation>>)[area]![name]!;
    try {
      return this.#kernel.transact((tx) =>
        auth ? runAsCaller(tx, auth, () => operation(tx, ...args)) : { value: operation(tx, ...args) },
      );
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      return faultReply(error);
    } finally {
      this.#armAndDispatch();
    }
  }

  /** Checks the caller's credentials, and then calls one of the methods below. */
  async callMethod(method: string, args: unknown[], auth: CallAuth): Promise<Reply> {
    const checked = this.#transact('access', 'caller', [], auth);
    if ('fault' in checked) return checked;
    const methods = this as unknown as Record<string, (...args: unknown[]) => unknown>;
    const revocations = this.#revocations;
    const value = await methods[method]!(...args);
    // A long poll must not return its result to a key that was revoked while it waited.
    const now =
      revocations === this.#revocations
        ? checked
        : this.#transact('access', 'caller', [], { ...auth, action: undefined, isFirst: false });
    return 'fault' in now ? now : { caller: checked.caller, value };
  }

  /** Returns the run once it has ended or `waitMs` has passed, or undefined if it has moved to history. */
  async awaitRun(id: string, waitMs: number): Promise<RunView | undefined> {
    const readView = () => this.#kernel.transact((tx) => operations.runs.view(tx, id));
    const view = readView();
    if (!view || isFinal(view.state) || waitMs === 0) return view;
    return (await this.#runWaiters.wait(id, waitMs)) ?? (this.#exists ? readView() : view);
  }

  async awaitBackgroundTask(id: string, waitMs: number): Promise<BackgroundTaskResult | undefined> {
    return (
      this.#kernel.transact((tx) => operations.tasks.backgroundResult(tx, id)) ??
      this.#backgroundWaiters.wait(id, waitMs)
    );
  }

  /** Writes every pending change of a run to the history database in D1. */
  flushHistory(): Promise<void> {
    return this.#serialize(async () => {
      for (let isLastBatch = false; !isLastBatch; ) {
        const { tenantId, entries, ...batch } = this.#kernel.transact((tx) => ({
          tenantId: tenantSettings(tx).id,
          ...readOutbox(),
        }));
        if (entries.length > 0) await this.#ports.archive(tenantId, entries);
        this.#kernel.transact((tx) => acknowledgeOutbox(tx, entries));
        isLastBatch = batch.isLastBatch;
      }
      this.#armAndDispatch();
    });
  }

  flushAudit(): Promise<void> {
    return this.#serialize(async () => {
      for (let isLastBatch = false; !isLastBatch; ) {
        const { tenantId, entries, last, ...batch } = this.#kernel.transact((tx) => ({
          tenantId: tenantSettings(tx).id,
          ...readAuditOutbox(),
        }));
        if (last === undefined) return;
        await this.#ports.archiveAudit(tenantId, entries);
        this.#kernel.transact(() => acknowledgeAudit(last));
        isLastBatch = batch.isLastBatch;
      }
    });
  }

  /** Called by the periodic sweep. Fires the due timers, and sets the alarm again even if it seems to be set. */
  async revive(): Promise<void> {
    this.alarm();
    await this.#register();
  }

  /** Restores storage to a time or bookmark at the next restart. Returns a bookmark of the current state. */
  async planRestore(point: number | string): Promise<string> {
    const { storage } = this.ctx;
    const bookmark = typeof point === 'string' ? point : await storage.getBookmarkForTime(point);
    return storage.onNextSessionRestoreBookmark(bookmark);
  }

  restart() {
    this.ctx.abort('The tenant is being restored.');
  }

  issueTicket(): string {
    return this.#watchers.issueTicket();
  }

  /** Only WebSocket upgrades arrive here. The portal sends nothing but pings, which the runtime answers. */
  override fetch(request: Request): Response {
    return this.#watchers.accept(request.headers.get('ticket'));
  }

  override webSocketMessage(socket: WebSocket) {
    socket.close(1003, 'This socket does not accept messages.');
  }

  override webSocketClose(socket: WebSocket) {
    socket.close();
  }

  override alarm() {
    this.#clock.markUnarmed();
    this.#fireTimers();
  }

  #fireTimers() {
    if (!this.#exists) return;
    try {
      // The next alarm cannot fire until this one returns, so it does not wait for history.
      if (this.#kernel.fireTimers().historyIsDue)
        this.#inBackground('history-write-failed', Promise.all([this.flushAudit(), this.flushHistory()]));
    } finally {
      this.#armAndDispatch();
    }
  }

  #applyEffects({ messages, keepWarm, endedRuns, backgroundResults, changed, hasRevokedAccess }: Effects) {
    if (hasRevokedAccess) {
      this.#revocations++;
      this.#watchers.disconnectAll();
    }
    this.#watchers.broadcast(changed);
    this.#messages.push(...messages);
    for (const runner of keepWarm) this.#inBackground('keep-up-failed', this.#ports.keepUp(runner));
    for (const run of endedRuns) this.#runWaiters.settle(run.id, () => viewRun(run));
    if (this.#ports.logsRuns) for (const run of endedRuns) this.#logEnd(run);
    for (const [id, result] of backgroundResults) this.#backgroundWaiters.settle(id, () => result);
  }

  #logEnd({ id, job, kind, state, cause, startedAt, finishedAt }: Run) {
    const ms = startedAt && finishedAt! - startedAt;
    logEvent('info', 'run-ended', { tenantId: this.ctx.id.name, runId: id, job, kind, state, reason: cause?.code, ms });
  }

  #armAndDispatch() {
    if (!this.#exists) return;
    const timer = this.#kernel.transact(() => {
      this.#registeredDueAt ??= readFact('registeredDueAt') ?? Infinity;
      return earliestTimer();
    });
    if (timer) this.#clock.set(timer);
    if (timer && timer.dueAt < this.#registeredDueAt!) {
      this.#registeredDueAt = -Infinity;
      this.#inBackground('directory-write-failed', this.#register());
    }
    // A lost queue message only causes a delay: its task has a timer, which sends the message again.
    if (this.#messages.length > 0)
      this.#inBackground('dispatch-failed', this.#ports.dispatch(this.#messages.splice(0)));
  }

  #register(): Promise<void> {
    return this.#serialize(async () => {
      const [tenantId, dueAt] = this.#kernel.transact((tx) => {
        // A write with no response may still have happened, so the time in D1 is unknown until this one returns.
        writeFact('registeredDueAt', null);
        return [tenantSettings(tx).id, earliestTimer()?.dueAt ?? null] as const;
      });
      try {
        await this.#ports.register(tenantId, dueAt);
        this.#kernel.transact(() => writeFact('registeredDueAt', dueAt));
      } catch (error) {
        setTimeout(() => this.#armAndDispatch(), registerRetryMs);
        throw error;
      } finally {
        this.#registeredDueAt = undefined;
      }
      this.#armAndDispatch();
    });
  }

  #serialize(write: () => Promise<void>): Promise<void> {
    const done = this.#pendingWrites.then(() => (this.#exists ? write() : undefined));
    this.#pendingWrites = done.catch(() => {});
    return done;
  }

  #inBackground(event: string, work: Promise<unknown>) {
    this.ctx.waitUntil(work.catch((error) => logEvent('error', event, { tenantId: this.ctx.id.name, error })));
  }
}
