import { z } from 'zod';

/** The name of a dataset, project, job, connection or any other thing that has a URL. */
export const name = z.string().regex(/^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} _.-]{0,118}[\p{L}\p{M}\p{N}_])?$/u, {
  error: ({ input }) =>
    /^\s|\s$/.test(String(input))
      ? 'A name cannot start or end with a space.'
      : 'A name has 1 to 120 letters, digits, spaces, "_", "." or "-". It starts with a letter or digit, and does not end with "." or "-".',
});

export const description = z.string().max(4000);

export const columnName = z.string().min(1).max(1000);
