import { Button } from './button.tsx';
import { Code } from './code.tsx';
import { closeDialog, Dialog, showDialog } from './dialog.tsx';

/** For a key or a link that the service gives only once. */
export const showSecret = (title: string, description: string, secret: string) =>
  showDialog(
    <Dialog title={title} description={description} size="medium">
      <div className="dialog-body">
        <Code label="it" text={secret} />
        <div className="end">
          <Button type="submit" tone="primary" onClick={closeDialog}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>,
  );
