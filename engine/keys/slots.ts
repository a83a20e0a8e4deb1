export function grown<Items extends Int32Array | Uint8Array>(items: Items, needed: number): Items {
  const larger = new (items.constructor as new (length: number) => Items)(Math.max(needed, items.length * 2));
  larger.set(items);
  return larger;
}

/** An open-addressed table of pairs: a hash, and an id plus one. Its owner probes it and compares the keys. */
export class Slots {
  size = 0;
  pairs = new Int32Array(512);
  mask = 510;

  /** Takes an empty slot and gives the next id. This may replace `pairs` and `mask`. */
  fill(slot: number, hash: number): number {
    this.pairs[slot] = hash;
    this.pairs[slot + 1] = ++this.size;
    if (this.size * 3 > this.pairs.length) this.#grow();
    return this.size - 1;
  }

  #grow() {
    const old = this.pairs;
    const pairs = new Int32Array(old.length * (old.length < 65_536 ? 4 : 2));
    const mask = pairs.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from]! << 1) & mask;
      while (pairs[slot + 1] !== 0) slot = (slot + 2) & mask;
      pairs[slot] = old[from]!;
      pairs[slot + 1] = old[from + 1]!;
    }
    this.pairs = pairs;
    this.mask = mask;
  }
}
