import { feedFiles } from '../../support/adobe-feed.ts';
import { field, waitForText } from '../portal.ts';
import { via } from './walk.ts';
import { orders } from './workspace.ts';

const download = (format) => async (tenant) =>
  Buffer.from(await (await tenant.raw('GET', `/datasets/orders/download?format=${format}`)).arrayBuffer());

/** For each parse option that needs a file of its own: the file's name, and how to get its content. */
const files = {
  'Format = Fixed width': ['orders.txt', () => 'id town\n1  Oslo\n2  Lima\n'],
  'Format = JSON': ['orders.json', () => '{"a": [{"id": 1}]}'],
  'Format = JSON lines': ['orders.ndjson', () => '{"id": 1}\n'],
  'Format = XML': ['orders.xml', () => '<rows><a><id>1</id></a><a><id>2</id></a></rows>'],
  'Format = Workbook (Excel or ODS)': ['orders.xlsx', download('xlsx')],
  'Format = Parquet': ['orders.parquet', download('parquet')],
  'Format = Arrow': ['orders.arrow', download('arrow')],
  'Format = Adobe data feed': ['shop.tar.gz', () => Object.values(feedFiles({ isSingle: true }))[0]],
};

const cells = { date: '2026-01-01', timestamp: '2026-01-01 07:00', boolean: 'true' };

async function fileFor(tenant, chosen) {
  // The column `n` holds a value of the type that is chosen for it.
  const cell = cells[/Type of "?n"? = (\w+)/.exec(chosen.at(-1))?.[1]] ?? 1;
  const csv = ['orders.csv', () => orders.replace(/,\d$/gm, `,${cell}`)];
  const [name, content] = files[chosen.find((choice) => choice in files)] ?? csv;
  return { name, mimeType: 'application/octet-stream', buffer: Buffer.from(await content(tenant)) };
}

/** Uploads to a new dataset, or with `isLater` to one that has rows, which offers the modes and strategies. */
const upload = (isLater) =>
  async function open(page, { tenant, name, chosen }) {
    if (isLater) await tenant.upload(name, orders, 'filename=earlier.csv');
    await (isLater ? via(`/library/${name}`, `More for ${name}`, 'Upload a new version') : via('/library', 'Upload'))(
      page,
    );
    await field(page, 'File').setInputFiles(await fileFor(tenant, chosen));
    await field(page, 'Dataset').fill(name);
    await waitForText(page.getByRole('dialog'), /^Preview|cannot be read/);
  };

const importOnce = (isLater) =>
  async function open(page, { tenant, name, chosen }) {
    if (isLater) await tenant.upload(name, orders, 'filename=earlier.csv');
    const file = await fileFor(tenant, chosen);
    await tenant.put(`/files/inbox/${file.name}`, file.buffer);
    await via('/library', 'Import')(page);
    await field(page, 'Dataset').fill(name);
    await field(page, 'Path').fill(file.name);
    await waitForText(page.getByRole('dialog'), /^Preview|cannot be read/);
  };

const load = {
  sources: ['features/library/add-data.tsx'],
  cleanUp: (tenant, name) => tenant.send('DELETE', `/datasets/${name}`),
};

const firstLoad = { ...load, elsewhere: [/^Type of (?!n )/] };
/** The parse options are those of a first load. */
const laterLoad = {
  ...load,
  needs: [[/Replace the date range/, 'Date column = …']],
  only: /^(Process mode|Write strategy|Date column|Rejected rows|Allow|Detect every)/,
};

export const libraryForms = [
  { name: 'Upload', open: upload(false), ...firstLoad },
  { name: 'Upload a new version', open: upload(true), ...laterLoad },
  { name: 'Import', open: importOnce(false), ...firstLoad },
  { name: 'Import a new version', open: importOnce(true), ...laterLoad },
  {
    name: 'New folder',
    sources: ['features/library/folder-actions.tsx'],
    open: via('/files', 'New folder'),
  },
  {
    name: "A dataset's details",
    sources: ['routes/dataset/dataset-actions.tsx'],
    async open(page, { tenant, name }) {
      await tenant.upload(name, orders);
      await via(`/library/${name}`, `More for ${name}`, 'Description and retention')(page);
    },
    samples: () => ({ 'Keep for': '30d' }),
  },
];
