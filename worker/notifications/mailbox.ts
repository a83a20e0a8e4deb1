import { and, desc, eq, lt, lte, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { ApiResponse } from '../../core/api/responses.ts';
import type { EmailMessage } from '../../core/model/message.ts';
import { type Page, type PageRequest, toPageById } from '../../core/page.ts';
import type { Env } from '../env.ts';
import { type LinkReader, mailbox } from './tables.ts';

const mailsKept = 200;

/** The workspace whose admins may read an email. The operator may read every email. */
export interface Audience {
  tenantId: string;
  linkReader?: LinkReader;
}

export async function storeInMailbox(env: Env, message: EmailMessage, audience: Audience | undefined) {
  const tenantId = audience?.tenantId ?? null;
  const mail = { ...message, linkReader: audience?.linkReader };
  const db = drizzle(env.DB);
  const isInBox = sql`${mailbox.tenantId} is ${tenantId}`;
  const newestDropped = db
    .select({ id: mailbox.id })
    .from(mailbox)
    .where(isInBox)
    .orderBy(desc(mailbox.id))
    .limit(1)
    .offset(mailsKept);
  await db.batch([
    db.insert(mailbox).values({ tenantId, at: Date.now(), mail }),
    db.delete(mailbox).where(and(isInBox, lte(mailbox.id, newestDropped))),
  ]);
}

/** A tenant's mail or, for the operator, all of it. Newest first. */
export async function readMailbox(env: Env, whose: { tenantId: string; reader: string } | 'all', request: PageRequest) {
  const rows = await drizzle(env.DB)
    .select()
    .from(mailbox)
    .where(
      and(
        whose === 'all' ? undefined : eq(mailbox.tenantId, whose.tenantId),
        request.cursor ? lt(mailbox.id, Number(request.cursor)) : undefined,
      ),
    )
    .orderBy(desc(mailbox.id))
    .limit(request.limit + 1);
  function view({ id, at, mail: { linkReader, ...mail } }: (typeof rows)[0]) {
    const isWithheld = linkReader && whose !== 'all' && whose.reader !== linkReader.id;
    const withheld = isWithheld && { link: undefined, linkShownTo: linkReader.name };
    return { id: String(id), at: new Date(at).toISOString(), ...mail, ...withheld };
  }
  return toPageById(rows, request, view) satisfies Page<ApiResponse<'Mail'>>;
}
