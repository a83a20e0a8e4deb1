import { pageQuery } from '../../core/model/filters.ts';
import { mailTransportOf } from '../notifications/mail.ts';
import { readMailbox } from '../notifications/mailbox.ts';
import { asOperator } from './authenticate.ts';
import { type ApiContext, queryOf, router } from './context.ts';

const mailOf = async (c: ApiContext, whose: Parameters<typeof readMailbox>[1]) =>
  c.json({ transport: mailTransportOf(c.env), ...(await readMailbox(c.env, whose, queryOf(c, pageQuery))) });

export const mailboxRoutes = router().get('/', (c) => mailOf(c, { tenantId: c.var.tenant.id }));
export const operatorMailboxRoutes = router().get('/', asOperator, (c) => mailOf(c, 'all'));
