import { Inbox } from 'lucide-react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { useGet } from '../../api/queries.ts';
import { Code } from '../../ui/code.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Card } from '../../ui/page.tsx';
import { Time } from '../../ui/time.tsx';

const mailsKept = 200;

/** Returns the emails that the server stored because it has no mail transport. Returns undefined if it has one. */
export function useMailbox(route: 'GET /mailbox' | 'GET /operator/mailbox', enabled = true) {
  const { data } = useGet(route, { query: { limit: mailsKept }, enabled });
  return data?.transport === 'mailbox' ? data.items : undefined;
}

export function Mailbox({ mails }: { mails: ApiResponse<'Mail'>[] }) {
  const about = 'This service has no mail server, so mail is kept here and not sent.';
  if (mails.length === 0) {
    return (
      <Empty icon={Inbox} title="No mail yet">
        {about}
      </Empty>
    );
  }
  return (
    <>
      <p className="muted">{about}</p>
      {mails.map(({ id, to, at, subject, paragraphs, excerpt, link, linkShownTo }) => (
        <Card
          key={id}
          title={subject}
          aside={
            <span className="muted message">
              To {to}, <Time at={at} />
            </span>
          }
          padded
        >
          <p className="message">{paragraphs.join('\n')}</p>
          {excerpt && <Code label="the excerpt" text={excerpt} />}
          {linkShownTo && <p className="muted">Only {linkShownTo}, who sent this invitation, can see its link.</p>}
          {link && (
            <p>
              <a href={link.url}>{link.label}</a>
            </p>
          )}
        </Card>
      ))}
    </>
  );
}
