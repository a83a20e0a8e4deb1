import { api } from '../../api/client.ts';
import type { ApiError } from '../../api/errors.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { showSecret } from '../../ui/secret-dialog.tsx';
import { shortTime } from '../../ui/text/time.ts';
import { toast } from '../../ui/toasts.tsx';
import { RemoveMemberDialog } from './leaving-dialogs.tsx';

async function sendInvitation(email: string) {
  const { link, expiresAt } = await api.call('POST /members/{name}/invitation', { name: email });
  const expiry = `It works until ${shortTime(expiresAt)}.`;
  if (link)
    showSecret('The invitation is ready', `This service sends no mail, so send this link to ${email}. ${expiry}`, link);
  else toast(`The invitation was mailed to ${email}. ${expiry}`);
}

/** After a lost response the invitation may have gone out, and a member who has joined or left needs none. */
const isStillNeeded = (error: ApiError) => error.status !== 0 && !['already-joined', 'not-found'].includes(error.code);

/** Invites a member. They stay a member if that fails, so the failure gets a dialog of its own, with the ways on. */
export const invite = (email: string) =>
  sendInvitation(email).catch((error: ApiError) => {
    if (!isStillNeeded(error)) throw error;
    confirmAction({
      title: 'The invitation was not sent',
      description: (
        <ServerMessage text={`${email} is in the list of members, but has not been told. ${error.message}`} />
      ),
      submitLabel: 'Try again',
      dismissLabel: 'Later',
      aside: <Button onClick={() => showDialog(<RemoveMemberDialog name={email} />)}>Remove them…</Button>,
      onSubmit: () => sendInvitation(email),
    });
  });
