import { maxTextLength } from './limits.ts';

/** Why one cell has no value. It is no Error, because a stack trace for each of a million cells is too slow. */
export class CellFailure {
  readonly cause: string;

  constructor(cause: string) {
    this.cause = cause;
  }
}

export function fail(cause: string): never {
  throw new CellFailure(cause);
}

/** The cause of a cell's failure; anything else that was thrown goes on its way. */
export function causeOf(thrown: unknown): string {
  if (thrown instanceof CellFailure) return thrown.cause;
  throw thrown;
}

export const tooLarge = 'The result is too large.';
export const divisionByZero = 'Division by zero.';

export const quoted = (text: string) => `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;

/** Called before a long text is built, as well as after. */
export function limitLength(length: number) {
  if (length > maxTextLength) fail(`The text would be longer than ${maxTextLength.toLocaleString('en')} characters.`);
}
