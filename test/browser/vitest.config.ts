import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/browser/**/*.test.ts'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
    // Each file runs a server and a browser.
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000 } },
  },
});
