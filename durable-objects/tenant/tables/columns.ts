import { text } from 'drizzle-orm/sqlite-core';

export const json = <Shape>(name: string) => text(name, { mode: 'json' }).$type<Shape>().notNull();
