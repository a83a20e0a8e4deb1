import type { TestOptions } from '../model/launch.ts';
import type { Step, StepOf } from '../model/step.ts';
import type { Cause } from './state.ts';

/** Why a test run passes over a step, if it does. */
export function leftOutOfTest(step: Step, { calls }: TestOptions): Cause | undefined {
  if ((step.type === 'call' || step.type === 'qlik-reload') && !calls)
    return { code: 'test-run', message: 'A test run starts no outside work unless "calls" is on.' };
  if (step.type === 'import' && step.stream)
    return { code: 'test-run', message: 'A test run takes no rows from a stream.' };
  return undefined;
}

export const importInTest = (step: StepOf<'import'>, { mode }: TestOptions = {}) => (mode ? { ...step, mode } : step);

export const publishInTest = (step: StepOf<'publish'>, { mode }: TestOptions = {}) =>
  mode ? { ...step, mode, lenses: step.lenses?.map((lens) => ({ ...lens, mode })) } : step;
