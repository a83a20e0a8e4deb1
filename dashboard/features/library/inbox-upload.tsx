import { Upload } from 'lucide-react';
import { useRef, useState } from 'react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { formatBytes, pluralize } from '../../ui/text/numbers.ts';
import { Time } from '../../ui/time.tsx';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { stageFile } from './staged-upload.ts';

type StoredFile = ApiResponse<'StoredFile'>;

/** A chosen file. `present` is the file that has its path, which it replaces only once the user has agreed. */
interface Delivery {
  file: File;
  path: string;
  present?: StoredFile;
}

const maxTakenShown = 5;
/** Cloudflare refuses a larger request on most plans. */
const maxRequestBytes = 100_000_000;

async function findFile(path: string): Promise<StoredFile | undefined> {
  const { items } = await api.call('GET /files/{connection}', {
    connection: 'inbox',
    query: { prefix: path, limit: 1 },
  });
  return items.find((item) => item.path === path);
}

/** Stores a file, unless its path holds another file than `present`. Returns that other file. */
async function deliver({ file, path, present }: Delivery, onProgress: (sent: number) => void) {
  for (;;) {
    // Looking first saves sending a file in vain. The header covers one that arrives while this one is on its way.
    const found = await findFile(path);
    if (found && found.etag !== present?.etag) return found;
    const headers = found ? { 'if-match': `"${found.etag}"` } : { 'if-none-match': '*' };
    const content =
      file.size > maxRequestBytes ? { query: await stageFile(file, onProgress) } : { body: file, onProgress };
    try {
      await api.call('PUT /files/{connection}/{path}', { connection: 'inbox', path, headers, ...content });
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 412)) throw error;
    }
  }
}

interface QuestionProps {
  taken: Delivery[];
  busy: boolean;
  onReplace(): void;
  onKeep(): void;
}

/** This is no dialog, because the button may itself be in one. */
function ReplaceQuestion({ taken, busy, onReplace, onKeep }: QuestionProps) {
  const isOne = taken.length === 1;
  const answers = (
    <>
      <Button disabled={busy} onClick={onKeep}>
        {isOne ? 'Keep the existing file' : 'Keep the existing files'}
      </Button>
      <Button tone="danger" busy={busy} onClick={onReplace}>
        {isOne ? 'Replace it' : 'Replace them'}
      </Button>
    </>
  );
  return (
    <div className="full" role="alert">
      <Notice
        tone="warn"
        title={`The inbox already has ${isOne ? 'a file of this name' : `${taken.length} files of these names`}`}
        action={answers}
      >
        {taken.slice(0, maxTakenShown).map(({ path, present }) => (
          <p key={path}>
            {path} ({formatBytes(present!.size)}, changed <Time at={present!.modifiedAt} />)
          </p>
        ))}
        {taken.length > maxTakenShown && <p>And {taken.length - maxTakenShown} more.</p>}
        <p>A replaced file cannot be brought back.</p>
      </Notice>
    </div>
  );
}

interface InboxUploadOptions {
  /** Empty, or ending in a slash. */
  folder: string;
  primary?: boolean;
  onUploaded?(path: string): void;
}

/** Returns a button that uploads files to the inbox, and the question that is asked about names that are taken. */
export function useInboxUpload({ folder, primary, onUploaded }: InboxUploadOptions) {
  const fileInput = useRef<HTMLInputElement>(null);
  const [progress, setProgress] = useState('');
  const [taken, setTaken] = useState<Delivery[]>([]);
  const put = useAction(async (deliveries: Delivery[]) => {
    const stored: string[] = [];
    try {
      for (const delivery of deliveries) {
        const { file, path } = delivery;
        setProgress('');
        const present = await deliver(delivery, (sent) => setProgress(`${Math.round((100 * sent) / file.size)}%`));
        setTaken((old) => [...old.filter((each) => each.path !== path), ...(present ? [{ file, path, present }] : [])]);
        if (!present) stored.push(path);
      }
    } finally {
      // The files before one that fails are in the inbox all the same.
      if (stored.length > 0) {
        toast(`Put ${stored.length === 1 ? stored[0] : pluralize(stored.length, 'file')} in the inbox.`);
        onUploaded?.(stored[0]!);
      }
    }
  });
  const button = (
    <>
      <Button
        icon={Upload}
        minRole="operator"
        tone={primary ? 'primary' : undefined}
        busy={put.isPending}
        onClick={() => fileInput.current!.click()}
      >
        {put.isPending ? `Sending ${progress}` : 'Put files in the inbox'}
      </Button>
      <input
        ref={fileInput}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          if (target.files?.length) put.mutate([...target.files].map((file) => ({ file, path: folder + file.name })));
          target.value = '';
        }}
      />
    </>
  );
  const question = taken.length > 0 && (
    <ReplaceQuestion
      taken={taken}
      busy={put.isPending}
      onReplace={() => put.mutate(taken)}
      onKeep={() => setTaken([])}
    />
  );
  return { button, question };
}
