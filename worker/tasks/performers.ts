import { Fault } from '../../core/fault.ts';
import type { TaskOutcome, Work } from '../../core/runs/task.ts';
import { withinStorageLimit } from '../access/storage.ts';
import { performCleanUp } from './clean-up.ts';
import type { Performer, TaskContext } from './context.ts';
import { performExport } from './export.ts';
import { performImport } from './import.ts';
import { performLastAvailableDay } from './last-available-day.ts';
import { notify } from './notify.ts';
import { pollEvent } from './poll-event.ts';
import { performPublish } from './publish.ts';
import { readChain } from './read-chain.ts';
import { cancelRemoteWork, followRemoteWork } from './remote-work.ts';
import { performRestore } from './restore.ts';
import { performScript } from './script.ts';
import { performUpload } from './upload.ts';
import { waitFile } from './wait-file.ts';
import { waitRecords } from './wait-records.ts';

const performers: { [Kind in Work['kind']]?: Performer<Kind> } = {
  call: followRemoteWork,
  'qlik-reload': followRemoteWork,
  'cancel-remote': cancelRemoteWork,
  'read-chain': readChain,
  'poll-event': pollEvent,
  notify,
  'wait-file': waitFile,
  'wait-records': waitRecords,

  import: performImport,
  upload: performUpload,
  restore: performRestore,
  export: performExport,
  'last-available-day': performLastAvailableDay,
  'clean-up': performCleanUp,
  publish: performPublish,
  script: performScript,
};

export function perform(context: TaskContext): Promise<TaskOutcome> {
  const performer = performers[context.work.kind] as Performer<Work['kind']> | undefined;
  if (!performer) throw new Fault('unsupported', `Nothing performs "${context.work.kind}".`);
  return withinStorageLimit(context, () => performer(context.work, context));
}
