import { Fault } from '../../core/fault.ts';

export interface FileFlaw {
  file: string;
  line: number;
  column: number;
  path?: string;
  message: string;
}

/** Its message has a line for each flaw, in the form that editors and terminals make a link of. */
export class FileFault extends Fault {
  readonly flaws: FileFlaw[];

  constructor(flaws: FileFlaw[]) {
    const lines = flaws.map(({ file, line, column, path, message }) =>
      [`${file}:${line}:${column}`, path, message].filter(Boolean).join(': '),
    );
    super('invalid-definition', lines.join('\n'));
    this.flaws = flaws;
  }
}
