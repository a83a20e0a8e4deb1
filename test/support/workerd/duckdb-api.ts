import { TestRunner } from 'vitest';

/** Stands in for DuckDB, which is a native module. A test that asks it for an answer runs on Node alone. */
export const DuckDBInstance = { create: () => TestRunner.getCurrentTest().context.skip('DuckDB needs Node') };
