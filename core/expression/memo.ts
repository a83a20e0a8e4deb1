/** Remembers what `make` gave for recent keys, up to a total `size`. What `make` throws is not remembered. */
export function memo<Made>(
  capacity: number,
  make: (key: string) => Made,
  size: (key: string) => number = () => 1,
): (key: string) => Made {
  const known = new Map<string, Made>();
  let held = 0;
  let lastKey: string | undefined;
  let last: Made;
  return (key) => {
    if (key === lastKey) return last;
    let made = known.get(key);
    if (made === undefined) {
      made = make(key);
      held += size(key);
      for (const oldest of known.keys()) {
        if (held <= capacity) break;
        known.delete(oldest);
        held -= size(oldest);
      }
      known.set(key, made);
    }
    lastKey = key;
    last = made;
    return made;
  };
}
