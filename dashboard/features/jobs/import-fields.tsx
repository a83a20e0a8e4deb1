import { Eye } from 'lucide-react';
import { useState } from 'react';
import type { Source } from '../../../core/model/source.ts';
import type { ImportStep } from '../../../core/workflow/steps/import.ts';
import { useFullList } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Collapsible, TextField } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { useFilePreview } from '../library/file-preview.ts';
import { LoadFields, MaxRejectedField } from '../library/load-fields.tsx';
import { sourceText } from '../library/origin.ts';
import { ParseFields, RedetectField, SheetField } from '../library/parse-fields.tsx';
import { ParsePreview } from '../library/parse-preview.tsx';
import { SourceFields } from '../library/source-fields.tsx';

/** A path with a formula has no file until a run fills it in. */
const workbookPath = /^(?!.*\$\{).*\.(xls[xmb]?|ods)$/i;

/** The parse options without a preview. A workbook is read all the same, to list its sheets. */
function ParseOptionFields({ step, source }: { step: ImportStep; source?: Source }) {
  const isWorkbook = workbookPath.test(source?.path ?? '');
  const { data, sheets } = useFilePreview({ source: source ?? {}, dataset: step.dataset, isPaused: !isWorkbook });
  const hasSheetList = isWorkbook && sheets.length > 1;
  return (
    <>
      {hasSheetList && <SheetField sheets={sheets} guess={data?.guesses.sheet} />}
      <Collapsible label="Parse options" open={Boolean(step.parse)}>
        <ParseFields hasSheetList={hasSheetList} />
        <RedetectField />
      </Collapsible>
    </>
  );
}

export function ImportFields({ step }: { step: ImportStep }) {
  const { set } = useField<ImportStep>();
  const datasets = useFullList('GET /datasets').data ?? [];
  // `manual` holds the settings of the dataset's latest manual import, which a step without `from` repeats.
  const { manual, columns } = datasets.find(({ name }) => name === (step.sourceOf ?? step.dataset)) ?? {};
  const [isPreviewing, setPreviewing] = useState(false);
  const { from } = step;
  const hasSource = from !== undefined && Boolean(from.path ?? from.table ?? from.query);
  return (
    <>
      <TextField at="dataset" label="Into the dataset" required suggestions={datasets.map(({ name }) => name)} />
      <TextField at="description" label="Dataset description" wide placeholder="Optional" />
      {manual && (
        <Checkbox
          label="Repeat the latest manual import"
          hint={`Now ${sourceText(manual.from)}. A later manual import asks whether to take its place.`}
          checked={!step.from}
          onChange={(isChecked) => set({ ...step, sourceOf: undefined, from: isChecked ? undefined : manual.from })}
        />
      )}
      {(step.from || !manual) && <hr />}
      {(step.from || !manual) && (
        <SourceFields>
          {hasSource && (
            <Button icon={Eye} aria-expanded={isPreviewing} onClick={() => setPreviewing(!isPreviewing)}>
              Preview
            </Button>
          )}
        </SourceFields>
      )}
      {isPreviewing && hasSource ? (
        <div className="stack full">
          <ParsePreview source={from} dataset={step.dataset} isTable={!from.path} />
        </div>
      ) : (
        <ParseOptionFields step={step} source={from ?? manual?.from} />
      )}
      <hr />
      <LoadFields columns={columns?.map(({ name }) => name)} />
      <MaxRejectedField isStream={step.stream !== undefined} />
    </>
  );
}
