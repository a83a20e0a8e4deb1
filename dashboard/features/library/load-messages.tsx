import { useState } from 'react';
import type { VersionView } from '../../../core/model/dataset.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Scroller } from '../../ui/page.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import { loadMessages } from './origin.ts';

/** What the load that made a version had to say, such as that it changed the type of a column. */
export function LoadMessages({ version }: { version: VersionView }) {
  const [isShown, setShown] = useState(true);
  const messages = loadMessages(version);
  if (messages.length === 0) return null;
  const toggle = (
    <Button tone="quiet" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
      {isShown ? 'Hide' : 'Show'}
    </Button>
  );
  return (
    <Notice title={`${pluralize(messages.length, 'message')} from loading version ${version.version}`} action={toggle}>
      {isShown && (
        <Scroller label="The load's messages" className="load-messages">
          {messages.map((message) => (
            <p key={message}>
              <ServerMessage text={message} />
            </p>
          ))}
        </Scroller>
      )}
    </Notice>
  );
}
