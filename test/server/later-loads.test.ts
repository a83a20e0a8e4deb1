import { describe, expect, test } from 'vitest';
import { zipOf } from '../support/archives.ts';
import { workbookOf, writeTable } from '../support/formats.ts';
import { schemaOf } from '../support/library.ts';
import { serverForFile } from '../support/shared-server.ts';
import { runImport } from '../support/transfers.ts';

const server = serverForFile();

const inbox = (path) => ({ connection: 'inbox', path });
const typesOf = ({ columns }) => columns.map(({ name, type }) => `${name}:${type}`).join(' ');
const uploadError = async (t, content, query) => (await t.send('POST', `/datasets/d/versions?${query}`, content)).body;

/** A workspace whose dataset "d" has a first version. */
async function withDataset(content, query = 'filename=a.csv') {
  const t = await server.tenant();
  await t.upload('d', content, query);
  return t;
}

describe.each(['drop-and-replace', 'keep'])('a later upload with the mode %s', (mode) => {
  const query = `filename=b.csv&mode=${mode}`;
  const stored = (earlier, later) => (mode === 'keep' ? [...earlier, ...later] : later);

  test('reads n/a among numbers as null, and says so', async () => {
    const t = await withDataset('id,qty\n1,5\n');
    const version = await t.upload('d', 'id,qty\n2,10\n3,n/a\n', query);
    expect(version.messages).toEqual([expect.stringMatching(/"qty" has 1 cell .*"n\/a"/)]);
    expect((await t.rows('d')).map(([, qty]) => qty)).toEqual(stored([5], [10, null]));
  });

  test('stops at a mistyped cell, and names its file, line and value', async () => {
    const t = await withDataset('id,amount\n1,900\n');
    const problem = await uploadError(t, 'id,amount\n2,1000\n3,5O\n', query);
    expect(problem).toMatchObject({ code: 'rows-rejected' });
    expect(problem.detail).toContain('line 3 of "b.csv": "5O" in the column "amount"');
    expect(await t.rows('d')).toEqual([[1, 900]]);
  });

  test('keeps text as text, with its NA', async () => {
    const t = await withDataset('code,n\nA1,1\n');
    expect(typesOf(await t.upload('d', 'code,n\n11,2\n', query))).toBe('code:text n:integer');
    await t.upload('d', 'code,n\nNA,3\n', 'filename=c.csv&mode=keep');
    expect((await t.rows('d')).map(([code]) => code)).toEqual(stored(['A1'], ['11', 'NA']));
  });

  test('widens a type, and never narrows one', async () => {
    const t = await withDataset('n,price,at\n1,2.50,2027-01-02 10:30\n');
    const version = await t.upload('d', 'n,price,at\n1.5,3,2027-01-03\n', query);
    expect(typesOf(version)).toBe('n:decimal price:decimal at:timestamp');
    expect(version.columns[1].scale).toBe(2);
  });

  test('treats headings in another case, spacing or Unicode form as the same columns', async () => {
    const t = await withDataset('amount,Order ID,Größe\n1,A,x\n');
    const version = await t.upload('d', `AMOUNT,order\u00a0 id,${'Größe'.normalize('NFD')}\n2,7,y\n`, query);
    expect(typesOf(version)).toBe('amount:integer Order ID:text Größe:text');
    expect((await t.rows('d')).at(-1)).toEqual([2, '7', 'y']);
  });

  test('converts the earlier rows to a declared type, which then stays', async () => {
    const t = await withDataset('id,n\n1,1\n');
    await t.upload('d', 'id,n\n3A,2\n', `${query}&columnTypes=id:text`);
    await t.upload('d', 'id,n\n4,3\n', 'filename=c.csv&mode=keep');
    expect((await t.rows('d')).map(([id]) => id)).toEqual(stored(['1'], ['3A', '4']));
  });

  test('converts dates that were left as text once it has a date format', async () => {
    const t = await withDataset('day,code\n03/04/2027,A1\n');
    const version = await t.upload('d', 'day,code\n05/04/2027,7\n', `${query}&dateFormat=dd/MM/yyyy`);
    expect(typesOf(version)).toBe('day:date code:text');
    await t.upload('d', 'day,code\n06/04/2027,8\n', 'filename=c.csv&mode=keep');
    expect((await t.rows('d')).map(([day]) => day)).toEqual(stored(['2027-04-03'], ['2027-04-05', '2027-04-06']));
  });

  test('converts dates and numbers that were left as text once a file proves how they read', async () => {
    const t = await withDataset('day;n\n03/04/2027;1.300\n');
    await t.upload('d', 'day;n\n05/04/2027;1.400\n', query);
    await t.upload('d', 'day;n\n03/25/2027;2,5\n', query);
    const earlier = [
      ['2027-03-04', 1300],
      ['2027-05-04', 1400],
    ];
    expect(await t.rows('d')).toEqual(stored(earlier, [['2027-03-25', 2.5]]));
  });

  test('gives a type to a column that had held nothing but n/a', async () => {
    const t = await withDataset('id,qty\n1,n/a\n');
    await t.upload('d', 'id,qty\n2,10\n', query);
    expect((await t.rows('d')).map(([, qty]) => qty)).toEqual(stored([null], [10]));
  });

  test.each([
    ['25/01/2027', ['05/31/2027', '26/01/2027', '02/03/2027'], ['2027-01-26', '2027-03-02']],
    ['2,5', ['1.5', '2,75', '1.300'], [2.75, 1300]],
  ])('after %s, reports the cell in the other format, although it comes first', async (first, cells, good) => {
    const t = await withDataset(`id;v\n1;${first}\n`);
    const later = `id;v\n${cells.map((cell) => `2;${cell}\n`).join('')}`;
    expect((await uploadError(t, later, query)).detail).toContain(
      `1 row rejected, the first at line 2 of "b.csv": "${cells[0]}"`,
    );
    await t.upload('d', later, `${query}&maxRejected=1`);
    expect((await t.rows('d')).slice(-2).map(([, value]) => value)).toEqual(good);
  });

  test('says so when a whole file proves the other day order', async () => {
    const t = await withDataset('id,day\n1,25/01/2027\n');
    const { messages } = await t.upload('d', 'id,day\n2,02/03/2027\n3,01/26/2027\n', query);
    expect(messages).toEqual([expect.stringContaining('"day" has dates with the month first, unlike')]);
  });

  test('remembers the type of a column that was absent for a while', async () => {
    const t = await withDataset('id,code,qty\n1,A1,5\n');
    for (const id of [2, 3]) await t.upload('d', `id,note\n${id},x\n`, query);
    expect((await uploadError(t, 'id,qty\n4,5O\n5,6\n', query)).code).toBe('rows-rejected');
    expect(typesOf(await t.upload('d', 'id,Code\n4,11\n', query))).toContain('code:text');
  });

  test('matches identifiers and a date column to the headings of the new file', async () => {
    const t = await withDataset('id,day\n1,2027-01-01\n');
    await t.upload('d', 'ID,Day\n1,2027-01-02\n', `${query}&write=upsert&identifiers=ID&dateColumn=Day`);
    expect(await t.rows('d')).toEqual([[1, '2027-01-02']]);
  });

  test('detects everything from scratch when it is asked to', async () => {
    const t = await withDataset('id,qty\n1,5\n', 'filename=a.csv&columnTypes=qty:text');
    expect(typesOf(await t.upload('d', 'id,qty\n3A,6\n', `${query}&redetect=true`))).toBe('id:text qty:integer');
    expect(await t.rows('d')).toEqual(stored([['1', 5]], [['3A', 6]]));
  });

  test('keeps names and types for JSON, XML and Parquet too', async () => {
    const t = await withDataset('code,qty\nA1,5\n');
    const parquet = await writeTable('a.parquet', schemaOf('CODE:integer Qty:text'), [[[13, '8']]]);
    for (const [name, content, row] of [
      ['b.json', '[{"Code":10,"qty":"n/a"},{"Code":11,"qty":6}]', ['11', 6]],
      ['b.xml', '<a><r><CODE>1</CODE><qty>-</qty></r><r><CODE>12</CODE><qty>7</qty></r></a>', ['12', 7]],
      ['b.parquet', parquet.bytes, ['13', 8]],
    ]) {
      expect(typesOf(await t.upload('d', content, `filename=${name}&mode=${mode}`))).toBe('code:text qty:integer');
      expect((await t.rows('d')).at(-1)).toEqual(row);
    }
  });
});

describe('the choices of earlier loads', () => {
  const orders = (id) => [
    ['id', 'amount'],
    [id, 10],
  ];
  const pivot = [
    ['region', 'total'],
    ['N', 99],
  ];
  const xlsx = 'filename=a.xlsx';

  test('the sheet stays when another is put in front of it, also after a restore', async () => {
    const t = await withDataset(workbookOf({ Orders: orders(1) }), xlsx);
    const version = await t.upload('d', workbookOf({ Pivot: pivot, Orders: orders(2) }), xlsx);
    expect([version.guesses.sheet, await t.rows('d')]).toEqual(['Orders', [[2, 10]]]);
    await t.upload('d', workbookOf({ Pivot: pivot, Orders: orders(2) }), `${xlsx}&sheet=Pivot`);
    await t.post('/datasets/d/restore', { version: 1 });
    await t.put('/files/inbox/o.xlsx', workbookOf({ Pivot: pivot, Orders: orders(3) }));
    expect((await runImport(t, 'd', inbox('o.xlsx'))).state).toBe('success');
    expect(await t.rows('d')).toEqual([[3, 10]]);
  });

  test('a sheet that was given by its position stays by its name', async () => {
    const t = await withDataset(workbookOf({ Pivot: pivot, Orders: orders(1) }), `${xlsx}&sheet=2`);
    await t.upload('d', workbookOf({ Cover: pivot, Pivot: pivot, Orders: orders(2) }), xlsx);
    expect(await t.rows('d')).toEqual([[2, 10]]);
  });

  test('a sheet that is gone stops the load, unless it was only renamed', async () => {
    const t = await withDataset(workbookOf({ Actual: orders(1), Budget: orders(9) }), xlsx);
    for (const sheets of [{ Budget: orders(9) }, { Pivot: pivot }]) {
      const problem = await uploadError(t, workbookOf(sheets), xlsx);
      expect(problem).toMatchObject({
        code: 'no-sheet',
        detail: expect.stringContaining('earlier loads read "Actual"'),
      });
      expect(problem.remedies.map(({ change }) => change)).toContainEqual({ parse: { redetect: true } });
    }
    await t.upload('d', workbookOf({ 'Actual Feb': orders(2), Budget: orders(9) }), xlsx);
    expect(await t.rows('d')).toEqual([[2, 10]]);
  });

  test('the record path stays when another list appears', async () => {
    const t = await withDataset('{"orders":[{"id":1}]}', 'filename=a.json');
    await t.upload('d', '{"data":[{"page":1}],"orders":[{"id":2}]}', 'filename=a.json');
    expect(await t.rows('d')).toEqual([[2]]);
    expect((await uploadError(t, '{"refunds":[{"id":3}]}', 'filename=a.json')).code).toBe('no-records');
    await t.upload('d', '[{"id":4}]', 'filename=a.json');
    expect(await t.rows('d')).toEqual([[4]]);
  });

  test('the file of an archive stays', async () => {
    const archive = (id) => zipOf({ 'orders.csv': `id,n\n${id},1\n`, 'people.csv': 'name,age\nAl,3\n' });
    const t = await withDataset(archive(1), 'filename=a.zip&member=orders*');
    await t.upload('d', archive(2), 'filename=a.zip');
    expect(await t.rows('d')).toEqual([[2, 1]]);
  });

  test('the encoding and null words stay, but a file in UTF-8 is not garbled', async () => {
    const latin = (text) => Buffer.from(text, 'latin1');
    const t = await withDataset(latin('name,n\nZoë,1\n'), 'filename=a.csv&encoding=windows-1252&nullWords=tbd');
    for (const content of [latin('name,n\nRené,tbd\n'), 'name,n\nRené,tbd\n']) {
      await t.upload('d', content);
      expect(await t.rows('d')).toEqual([['René', null]]);
    }
  });

  test('the layout stays, unless the file has the columns without it', async () => {
    const t = await withDataset('x|y\nname|city\nAl|Oslo\n', 'filename=a.csv&skipLines=1&separator=|');
    for (const content of ['x|y\nname|city\nBo|Rome\n', 'name,city\nBo,Rome\n']) {
      await t.upload('d', content);
      expect(await t.rows('d')).toEqual([['Bo', 'Rome']]);
    }
  });

  test('a first row of data is mistaken neither for units nor for a header', async () => {
    const t = await withDataset('note,qty\nx,1\n');
    expect((await uploadError(t, 'note,qty\n,abc\ny,2\nz,3\n', 'filename=b.csv')).code).toBe('rows-rejected');
    const bare = await withDataset('x,1\ny,2\n');
    await bare.upload('d', 'z,n/a\nw,4\n');
    expect((await bare.rows('d')).map(([, qty]) => qty)).toEqual([null, 4]);
  });

  test('the decimal mark stays, and the preview shows it', async () => {
    const t = await withDataset('id;amount\n1;2,5\n');
    const later = 'id;amount\n2;1.300\n';
    expect((await t.post('/previews/file?filename=b.csv&dataset=d', later)).rows).toEqual([[2, 1300]]);
    await t.upload('d', later);
    expect(await t.rows('d')).toEqual([[2, 1300]]);
    expect((await t.post('/previews/file?filename=b.csv&dataset=new', 'a,b\n1,2\n')).rows).toEqual([[1, 2]]);
  });

  test('the remembered decimal mark does not apply to a file with another separator', async () => {
    const t = await withDataset('id;amount\n1;2,5\n');
    await t.upload('d', 'id,amount\n2,1.300\n', 'filename=b.csv&mode=keep');
    await t.upload('d', 'id;amount\n3;1.300\n', 'filename=c.csv&mode=keep');
    expect((await t.rows('d')).map(([, amount]) => amount)).toEqual([2.5, 1.3, 1300]);
  });

  test('a manual import that detects from scratch does not make its job do so', async () => {
    const t = await server.tenant();
    await t.put('/files/inbox/a.csv', 'id,n\n1,1\n');
    await t.post('/datasets/d/imports', { from: inbox('a.csv'), parse: { redetect: true } });
    await t.put('/files/inbox/a.csv', 'id,n\n1,5O\n');
    expect((await runImport(t, 'd')).state).toBe('error');
  });
});

describe('existing rows', () => {
  test('stop a file that proves their guessed decimal mark wrong', async () => {
    const t = await withDataset('id\tn\n1\t1.300\n');
    const query = 'filename=b.csv&mode=keep';
    await t.upload('d', 'id\tn\n2\t7\n', query);
    const problem = await uploadError(t, 'id\tn\n3\t2,5\n', query);
    expect(problem).toMatchObject({
      detail: expect.stringContaining('"1.300"'),
      remedies: [{ change: { parse: { decimalMark: ',' } } }],
    });
    await t.upload('d', 'id\tn\n3\t2,5\n', `${query}&decimalMark=,`);
    await t.upload('d', 'id\tn\n4\t3,5\n', query);
    expect((await t.rows('d')).map(([, n]) => n)).toEqual([1.3, 7, 2.5, 3.5]);
  });

  test('are converted by a new option although no file is new', async () => {
    const t = await server.tenant();
    await t.put('/files/inbox/in/a.csv', 'id,day\n1,03/04/2027\n');
    const parse = { dateFormat: 'dd/MM/yyyy', columnTypes: { id: 'text' } };
    for (const step of [{}, { parse }, { parse }])
      await runImport(t, 'd', inbox('in/*.csv'), { step: { mode: 'add-new-only', ...step } });
    expect([(await t.get('/datasets/d')).version, await t.rows('d')]).toEqual([2, [['1', '2027-04-03']]]);
  });

  test('get no remedy that reads them as missing when they do not fit a declared type', async () => {
    const t = await withDataset('id,n\n1,1.5\n');
    const problem = await uploadError(t, 'id,n\n2,2\n', 'filename=b.csv&mode=keep&columnTypes=n:integer');
    expect([problem.code, problem.remedies]).toEqual(['incompatible-type', []]);
  });
});

describe("a file that has none of the dataset's columns", () => {
  test.each([
    ['drop-and-replace', 'Error: access denied\nPlease sign in\n'],
    ['add-new-and-replace-modified', 'Access denied\n'],
    ['keep', 'Bo,Rome\nCy,Paris\n'],
  ])('stops a job with the mode %s', async (mode, content) => {
    const t = await server.tenant();
    const load = async (text) => {
      await t.put('/files/inbox/a.csv', text);
      return runImport(t, 'd', inbox('a.csv'), { step: { mode } });
    };
    await load('name,city\nAl,Oslo\n');
    expect(await load(content)).toMatchObject({ state: 'error', reason: 'unrelated-file' });
    expect(await t.rows('d')).toEqual([['Al', 'Oslo']]);
  });

  test('can be read as rows that lack their header, this once', async () => {
    const t = await server.tenant();
    await t.put('/files/inbox/in/1.csv', 'id,name\n1,Al\n');
    const { job } = await runImport(t, 'd', inbox('in/*.csv'), { step: { mode: 'add-new-only' } });
    await t.put('/files/inbox/in/2.csv', '2,Bo\n3,Cy\n');
    const run = await t.run(job);
    expect(run.message).toContain('"inbox/in/2.csv" has none of the columns');
    await t.finished((await t.post(`/runs/${run.id}/remedy`, { remedy: 1 })).id);
    await t.put('/files/inbox/in/4.csv', 'name,id\nDi,4\n');
    await t.run(job);
    expect((await t.rows('d')).join(' ')).toBe('1,Al 2,Bo 3,Cy 4,Di');
  });

  test('stops an upload in which another sheet has taken the name of the one that was read', async () => {
    const orders = [['id'], [1]];
    const t = await withDataset(workbookOf({ Sheet1: orders }), 'filename=a.xlsx');
    const problem = await uploadError(t, workbookOf({ Sheet1: [['region'], ['N']], Data: orders }), 'filename=a.xlsx');
    expect(problem.remedies[0].change).toEqual({ parse: { sheet: 'Data' } });
  });

  test('replaces a dataset when a person uploads it', async () => {
    const t = await withDataset('id,qty\n1,5\n');
    expect(typesOf(await t.upload('d', 'name,city\nAl,Oslo\n', 'filename=a.csv'))).toBe('name:text city:text');
  });
});

test('a field name that records write in two ways fills one column, unless a record has both', async () => {
  const t = await withDataset('[{"qty":1,"p":1,"P":2},{"Qty":2,"P":3}]', 'filename=a.json');
  await t.upload('d', '<a><r><QTY>3</QTY><p>4</p></r><r><qty>4</qty><P>5</P></r></a>', 'filename=a.xml&mode=keep');
  expect(await t.rows('d')).toEqual([
    [1, 1, 2],
    [2, null, 3],
    [3, 4, null],
    [4, null, 5],
  ]);
});

describe('an error names the cell that is its cause', () => {
  async function append(t, files, step) {
    for (const [name, content] of Object.entries(files)) await t.put(`/files/inbox/in/${name}`, content);
    return runImport(t, 'd', inbox('in/*.csv'), { step: { mode: 'add-new-only', ...step } });
  }

  test('in the bad file, and not in the clean one before it', async () => {
    const t = await withDataset('id,amount\n1,900\n');
    const run = await append(t, { 'a.csv': 'id,amount\n2,5\n', 'b.csv': 'id,amount\n3,6\n4,5O\n' });
    expect(run.log).toContain('line 3 of "inbox/in/b.csv": "5O" in the column "amount"');
    expect(JSON.stringify(run)).toContain('"columnTypes":{"amount":"text"}');
  });

  test('in a date column of a first load', async () => {
    const files = { 'a.csv': 'day,n\n2027-01-02,1\n', 'b.csv': 'day,n\n2027-01-03,2\nsoon,3\n' };
    const run = await append(await server.tenant(), files, { dateColumn: 'day' });
    expect(run.log).toContain('"soon" in the column "day", on line 3 of "inbox/in/b.csv"');
  });

  test('where a date can be read in two ways', async () => {
    const t = await withDataset('day,n\n2027-01-02,1\n');
    const problem = await uploadError(t, 'day,n\n05/05/2027,1\n03/04/2027,2\n', 'filename=b.csv');
    expect(problem.detail).toContain('"03/04/2027" in the column "day", on line 3 of "b.csv"');
    expect(problem.remedies.map(({ change }) => change.parse.dateFormat)).toEqual(['dd/MM/yyyy', 'MM/dd/yyyy']);
  });

  test('where an earlier row does not fit a declared type, unless its file is being corrected', async () => {
    const t = await server.tenant();
    const mode = 'add-new-and-replace-modified';
    await append(t, { 'a.csv': 'id,n\n1,5\n2,5O\n', 'b.csv': 'id,n\n3,7\n' }, { mode });
    const typed = { mode, parse: { columnTypes: { n: 'integer' } } };
    expect((await append(t, { 'c.csv': 'id,n\n4,8\n' }, typed)).log).toMatch(/"inbox\/in\/a.csv".*"5O"/);
    expect((await append(t, { 'a.csv': 'id,n\n1,5\n2,50\n' }, typed)).state).toBe('success');
    expect((await t.rows('d')).map(([, n]) => n).sort()).toEqual([5, 50, 7, 8]);
  });
});

test('the row counts of an import, a publish and a script are numbers when nothing is new', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n0\n');
  await tenant.put('/files/inbox/a.csv', 'id\n1\n2\n');
  await tenant.put('/projects/tidy', { base: 'orders', steps: [{ type: 'lens', name: 'all' }] });
  const from = { connection: 'inbox', path: '*.csv' };
  const code = "export default ({ data }) => data.write('rates', [{ n: 1 }]);";
  const steps = {
    load: { type: 'import', dataset: 'orders', mode: 'add-new-only', from },
    off: { type: 'import', dataset: 'orders', from, skip: true, after: ['load'] },
    publish: {
      type: 'publish',
      project: 'tidy',
      lenses: [{ lens: 'all' }, { lens: 'all', dataset: 'copy' }],
      after: ['load'],
    },
    script: { type: 'script', writes: [{ dataset: 'rates', mode: 'keep' }], code },
  };
  const names = Object.keys(steps);
  const assignments = names.map((name) => ({
    variable: name,
    value: `list(steps.${name}.rowCount, steps.${name}.rowsLoaded)`,
  }));
  // A publish is skipped as unchanged only in a run that a trigger starts.
  await tenant.put('/jobs/start', { steps: { join: { type: 'logic' } } });
  await tenant.put('/jobs/job', {
    triggers: [{ job: 'start' }],
    steps: { ...steps, note: { type: 'expression', assignments, after: names } },
  });
  for (const count of [1, 2]) {
    await tenant.run('start');
    await tenant.runsOf('job', count);
  }
  const [first, second] = await Promise.all((await tenant.runsOf('job')).map(({ id }) => tenant.finished(id)));
  expect(first.variables).toEqual({ load: [3, 2], off: [3, 0], publish: [6, 6], script: [1, 1] });
  expect(second.variables).toEqual({ load: [3, 0], off: [3, 0], publish: [6, 0], script: [2, 1] });
  expect(second.steps.load.result).toMatchObject({ rowCount: 3, rowsLoaded: 0, version: 2 });
  expect(second.steps.publish).toMatchObject({ reason: 'unchanged', result: { rowCount: 6 } });
});
