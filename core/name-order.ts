const isDigit = (code: number) => code >= 48 && code <= 57;

/** The run of digits at `start`: where it ends, and its digits without leading zeros. */
function numberAt(name: string, start: number) {
  let end = start;
  while (isDigit(name.charCodeAt(end))) end++;
  return { end, digits: name.slice(start, end).replace(/^0+/, '') };
}

const compareCodes = (one: string, other: string) => (one < other ? -1 : one > other ? 1 : 0);

/** Orders names by their characters, with numbers compared as numbers: `part-2` comes before `part-10`. */
export function compareNames(one: string, other: string): number {
  let [at, otherAt] = [0, 0];
  while (at < one.length && otherAt < other.length) {
    const [code, otherCode] = [one.charCodeAt(at), other.charCodeAt(otherAt)];
    if (isDigit(code) && isDigit(otherCode)) {
      const [number, otherNumber] = [numberAt(one, at), numberAt(other, otherAt)];
      const order = number.digits.length - otherNumber.digits.length || compareCodes(number.digits, otherNumber.digits);
      if (order !== 0) return order;
      [at, otherAt] = [number.end, otherNumber.end];
    } else if (code !== otherCode) return code - otherCode;
    else [at, otherAt] = [at + 1, otherAt + 1];
  }
  return one.length - at - (other.length - otherAt) || compareCodes(one, other);
}
