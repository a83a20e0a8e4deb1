import { and, eq, gte, inArray, lt, or, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { Fault } from '../../core/fault.ts';
import type { Env } from '../env.ts';
import { attempts, session, verification } from './tables.ts';

const windowMs = 15 * 60_000;

/** Counts one attempt against each subject, and throws if any has exceeded its limit in the current window. */
export async function throttle(env: Env, limits: Record<string, number>) {
  const now = Date.now();
  const isOver = sql`${attempts.until} <= ${now}`;
  const counted = await drizzle(env.DB)
    .insert(attempts)
    .values(Object.keys(limits).map((subject) => ({ subject, count: 1, until: now + windowMs })))
    .onConflictDoUpdate({
      target: attempts.subject,
      set: {
        count: sql`iif(${isOver}, 1, ${attempts.count} + 1)`,
        until: sql`iif(${isOver}, excluded.until, ${attempts.until})`,
      },
    })
    .returning();
  const exceeded = counted.find(({ subject, count }) => count > limits[subject]!);
  if (!exceeded) return;
  const retryAfterMs = exceeded.until - now;
  const minutes = Math.ceil(retryAfterMs / 60_000);
  const message = `There have been too many attempts. Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`;
  throw new Fault('too-many-attempts', message, { status: 429, retryAfterMs });
}

const guessesAt = (email: string) => `guess ${email}`;

/** The lowest limit counts an account's attempts from one IP address, so strangers cannot easily lock its owner out. */
export async function throttleGuess(env: Env, email: string, ip: string | undefined, guess: () => Promise<unknown>) {
  const limits = { [`${guessesAt(email)} ${ip}`]: 10, [guessesAt(email)]: 100 };
  await throttle(env, { ...limits, [`guess from ${ip}`]: 1000 });
  await guess();
  await drizzle(env.DB)
    .delete(attempts)
    .where(inArray(attempts.subject, Object.keys(limits)));
}

/** Forgets the wrong guesses from every IP address, since they were guesses at a password that is gone. */
export async function forgetGuesses(env: Env, email: string) {
  const subject = guessesAt(email);
  // "!" is the character after the space. D1 allows too short a pattern for LIKE.
  const isFromAnIp = and(gte(attempts.subject, `${subject} `), lt(attempts.subject, `${subject}!`));
  await drizzle(env.DB)
    .delete(attempts)
    .where(or(eq(attempts.subject, subject), isFromAnIp));
}

export async function deleteExpiredSignInData(env: Env) {
  const db = drizzle(env.DB);
  const now = new Date();
  await db.batch([
    db.delete(attempts).where(lt(attempts.until, now.getTime())),
    db.delete(session).where(lt(session.expiresAt, now)),
    db.delete(verification).where(lt(verification.expiresAt, now)),
  ]);
}
