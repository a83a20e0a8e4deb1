import { Fault } from '../../core/fault.ts';
import type { EmailMessage, MailTransport } from '../../core/model/message.ts';
import { mailRefused } from '../connectors/faults.ts';
import type { Env } from '../env.ts';
import { type Audience, storeInMailbox } from './mailbox.ts';
import { type RenderedEmail, renderEmail } from './render-email.ts';

export const mailTransport = (env: Env): MailTransport =>
  env.SMTP_URL ? 'smtp' : env.EMAIL ? 'cloudflare' : 'mailbox';

const permanentErrorCodes = /^E_(?:VALIDATION|FIELD|SENDER|RECIPIENT|TOO_MANY|CONTENT|HEADER)/;

async function sendByCloudflare(rendered: RenderedEmail, binding: SendEmail) {
  // The binding needs the sender's name and address as separate fields.
  const [, name, email] = /^\s*"?(.*?)"?\s*<(.+)>\s*$/.exec(rendered.from) ?? [];
  const from = name && email ? { name, email } : (email ?? rendered.from);
  await binding.send({ ...rendered, from }).catch((error) => {
    throw mailRefused('Cloudflare', error, !permanentErrorCodes.test(error?.code));
  });
}

/**
 * Makes one attempt to send an email, and throws a `Fault` on failure. If email is not set up, the message goes to a
 * mailbox that the operator and `audience` can read. So omit `audience` if the message gives access to an account.
 */
export async function sendMail(env: Env, mail: EmailMessage, audience?: Audience): Promise<MailTransport> {
  const transport = mailTransport(env);
  if (transport === 'mailbox') await storeInMailbox(env, mail, audience);
  else {
    if (!env.MAIL_FROM) throw new Fault('mail-misconfigured', 'The operator has not set MAIL_FROM.', { status: 503 });
    const rendered = renderEmail(mail, env.MAIL_FROM);
    if (transport === 'cloudflare') await sendByCloudflare(rendered, env.EMAIL!);
    else await (await import('./smtp.ts')).sendBySmtp(rendered, env.SMTP_URL!, env.ALLOWED_HOSTS);
  }
  return transport;
}
