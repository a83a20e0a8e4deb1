import { cloudflareTest } from '@cloudflare/vitest-pool-workers';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  cacheDir: '.wrangler/vitest',
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/{core,dashboard,engine,worker,simulation}/**/*.test.ts'] },
      },
      {
        extends: true,
        plugins: [
          cloudflareTest({
            main: 'test/tenant/support/storage-object.ts',
            miniflare: {
              compatibilityDate: '2026-04-26',
              compatibilityFlags: ['nodejs_compat'],
              durableObjects: { STORAGE: { className: 'StorageObject', useSQLite: true } },
              modulesRules: [{ type: 'Text', include: ['**/*.sql'] }],
            },
          }),
        ],
        test: {
          name: 'tenant',
          include: ['test/tenant/**/*.test.ts'],
          deps: {
            optimizer: {
              ssr: {
                enabled: true,
                include: [
                  'cron-parser',
                  'papaparse',
                  'zod',
                  'drizzle-orm',
                  'drizzle-orm/sqlite-core',
                  'drizzle-orm/durable-sqlite',
                  'drizzle-orm/durable-sqlite/migrator',
                ],
              },
            },
          },
        },
      },
      { extends: true, test: { name: 'server', include: ['test/server/**/*.test.ts'] } },
      {
        extends: true,
        // The inputs at a limit share this heap with the code that reads them.
        test: { name: 'limits', include: ['test/limits/**/*.test.ts'], execArgv: ['--max-old-space-size=256'] },
      },
    ],
  },
});
