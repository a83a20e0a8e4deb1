/**
 * Stands between a simulated tenant and its runners. While `isFaulty`, it loses, repeats and delays messages and
 * reports, kills attempts, stalls them past their lease, loses history writes, and restarts the tenant.
 */
export class FaultyWorld {
  isFaulty = true;
  #pending = [];
  #faultsByTask = new Map();

  constructor(sim, random, outcomeOf) {
    Object.assign(this, { sim, random, outcomeOf });
  }

  #fault(share) {
    return this.isFaulty && this.random.chance(share);
  }

  /** A task is spared after a few, since a run is right to give up on one that never gets through. */
  #faultOfTask({ taskId }, share) {
    const earlier = this.#faultsByTask.get(taskId) ?? 0;
    if (earlier >= 4 || !this.#fault(share)) return false;
    this.#faultsByTask.set(taskId, earlier + 1);
    return true;
  }

  after(delayMs, act) {
    this.#pending.push({ at: this.sim.now + delayMs, act });
  }

  #deliver(message) {
    const { sim, random } = this;
    const claim = sim.tasks.claim(message);
    if (!claim || this.#faultOfTask(claim, 0.15)) return;
    const outcome = this.#faultOfTask(claim, 0.1)
      ? { type: 'retry', cause: { code: 'network', message: 'No answer.' } }
      : this.outcomeOf(claim);
    const workMs = this.#faultOfTask(claim, 0.15) ? 15_000 + random.below(8000) : random.below(2000);
    this.after(workMs, () => sim.report(claim, outcome));
    if (this.#fault(0.2)) this.after(workMs + random.below(30_000), () => sim.report(claim, outcome));
  }

  #post() {
    for (const message of this.sim.messages.splice(0)) {
      const copies = this.#fault(0.15) ? 0 : this.#fault(0.2) ? 2 : 1;
      for (let copy = 0; copy < copies; copy++)
        this.after(this.#fault(0.2) ? this.random.below(20_000) : 5, () => this.#deliver(message));
    }
  }

  /** Runs to a time, calling `check` after every change. False if nothing was left to happen before it. */
  runUntil(end, check = () => {}) {
    const { sim } = this;
    for (;;) {
      this.#post();
      this.#pending.sort((a, b) => a.at - b.at);
      const [next] = this.#pending;
      const alarm = sim.nextAlarm ?? Infinity;
      const at = Math.min(alarm, next?.at ?? Infinity);
      if (at > end) return at !== Infinity;
      sim.now = Math.max(sim.now, at);
      if (at !== alarm) this.#pending.shift().act();
      else if (this.#fault(0.2)) sim.kernel.fireTimers();
      else sim.ring();
      if (this.#fault(0.01)) sim.restart(`${this.random.below(3) * 4}s`);
      check();
    }
  }
}
