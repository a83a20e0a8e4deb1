import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The files share each server, and a test may change its global settings for a while.
  test: { include: ['test/services/**/*.test.ts'], fileParallelism: false, testTimeout: 120_000, hookTimeout: 60_000 },
});
