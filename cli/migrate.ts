import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Miniflare } from 'miniflare';
import { packageFile } from './package-files.ts';

/** Applies the D1 migrations that are new, each in one transaction, and records them as wrangler does. */
export async function migrateDatabase(
  db: Awaited<ReturnType<Miniflare['getD1Database']>>,
  folder = packageFile('migrations/d1'),
) {
  const [, done] = await db.batch([
    db.prepare(
      'create table if not exists d1_migrations (id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)',
    ),
    db.prepare('select name from d1_migrations'),
  ]);
  const applied = new Set((done!.results as { name: string }[]).map(({ name }) => name));
  for (const name of readdirSync(folder)
    .filter((file) => file.endsWith('.sql') && !applied.has(file))
    .sort()) {
    const statements = readFileSync(join(folder, name), 'utf8').split('--> statement-breakpoint');
    await db.batch([
      ...statements.map((text) => db.prepare(text)),
      db.prepare('insert into d1_migrations (name) values (?)').bind(name),
    ]);
  }
}
