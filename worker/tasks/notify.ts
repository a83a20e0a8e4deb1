import { Fault } from '../../core/fault.ts';
import { isChannel } from '../../core/model/connection.ts';
import { noticeMessage } from '../../core/notifications/notice.ts';
import type { DeliveryResult } from '../../core/notifications/retries.ts';
import type { WorkOf } from '../../core/runs/task.ts';
import { sendMail } from '../notifications/mail.ts';
import { deliveryResultFromFault, sendNotice } from '../notifications/send-notice.ts';
import { unseal } from '../secrets/connection-secrets.ts';
import type { TaskContext, TaskHandler } from '../task-context.ts';

const acceptedMessages = {
  smtp: 'The mail server accepted it.',
  cloudflare: 'Cloudflare accepted it.',
  mailbox: 'It is in the local mailbox, because the operator has not set up mail.',
};

async function deliver(work: WorkOf<'notify'>, context: TaskContext): Promise<DeliveryResult> {
  const { delivery, channel, to, notice } = work;
  const { env, tenantId, connections } = context;
  if (channel === 'email') {
    const transport = await sendMail(env, { to, ...noticeMessage(notice) }, { tenantId });
    const code = transport === 'mailbox' ? 'kept-in-mailbox' : 'delivered';
    return { cause: { code, message: acceptedMessages[transport] }, next: 'none' };
  }
  const stored = connections[0]?.[1];
  const connection = stored && (await unseal(to, stored, { tenantId, encryptionKey: env.ENCRYPTION_KEY }));
  if (!connection || !isChannel(connection))
    throw new Fault('no-such-connection', `There is no Slack, Teams or webhook connection named "${to}".`);
  return sendNotice(connection, delivery, notice, env.ALLOWED_HOSTS);
}

/** Makes one attempt at a delivery. The tenant object decides whether and when to retry. */
export const notify: TaskHandler<'notify'> = async (work, context) => {
  const result = await deliver(work, context).catch((error) =>
    error instanceof Fault ? deliveryResultFromFault(error) : Promise.reject(error),
  );
  return { type: 'done', result };
};
