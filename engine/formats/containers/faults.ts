import { Fault } from '../../../core/fault.ts';

export const truncatedFile = (name: string) =>
  new Fault('truncated-file', `"${name}" ends too early. It was probably cut off as it was written or copied.`);

export const corruptFile = (name: string, cause: string) =>
  new Fault('corrupt-file', `"${name}" is damaged: ${cause}.`);

export const unsupportedFile = (name: string, what: string, remedy: string) =>
  new Fault('unsupported-file', `"${name}" is ${what}, which cannot be read. ${remedy}`);
