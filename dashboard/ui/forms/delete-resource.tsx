import { sameJson } from '../../../core/json.ts';
import { Notice } from '../feedback.tsx';
import { confirmAction } from './confirm.tsx';

/** Other things that are destroyed together with a resource. */
export interface Casualties {
  heading: string;
  names: string[];
}

export interface Deletion {
  name: string;
  /** A sentence on what is lost. */
  consequence: string;
  findCasualties?(name: string): Promise<Casualties | undefined>;
  remove(): Promise<unknown>;
}

function showConfirmation(deletion: Deletion, casualties: Casualties | undefined, hasChanged = false) {
  const { name, consequence, findCasualties, remove } = deletion;
  confirmAction({
    title: `Delete ${name}?`,
    description: `${consequence} If anything still refers to it, such as a job, it is not deleted and you see what does.`,
    submitLabel: 'Delete',
    danger: true,
    children: casualties && (
      <>
        {hasChanged && <p>Nothing is deleted yet, because this list has just changed.</p>}
        <Notice tone="warn" title={casualties.heading}>
          <ul className="bullets">
            {casualties.names.map((each, at) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: names can repeat
              <li key={at}>{each}</li>
            ))}
          </ul>
        </Notice>
      </>
    ),
    async onSubmit() {
      // The dialog may have been open for a while, and nothing may be destroyed that it has not named.
      const now = await findCasualties?.(name);
      if (now && !sameJson(now, casualties)) showConfirmation(deletion, now, true);
      else await remove();
    },
  });
}

/** Asks whether to delete a resource, and first names whatever would be destroyed with it. */
export async function confirmDeletion(deletion: Deletion) {
  showConfirmation(deletion, await deletion.findCasualties?.(deletion.name));
}
