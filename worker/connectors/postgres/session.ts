import pg from 'pg';
import { Fault } from '../../../core/fault.ts';
import type { ConnectionOf } from '../../../core/model/connection.ts';
import { writeDelimited } from '../../../engine/formats/delimited/write-delimited.ts';
import { uniqueNames } from '../../../engine/typing/header.ts';
import { CellBlock, fillBlocks } from '../database/cell-block.ts';
import { typedBatch } from '../database/cell-readers.ts';
import type { Session, TargetColumn } from '../database/dialect.ts';
import { databaseRefusal, noTls, tlsFailed } from '../database/faults.ts';
import { lostUnlessNamed, signInRefused } from '../faults.ts';
import { connectTimeoutMs, within } from '../patience.ts';
import { Wire } from '../wire.ts';
import { copyScanner, declaredScale, planColumn, typeIds } from './read-rows.ts';
import { postgresSql } from './sql.ts';

const { quote, literal, columnType } = postgresSql;
const tlsRequest = Buffer.from([0, 0, 0, 8, 4, 210, 22, 47]);
const copyDone = Buffer.from([99, 0, 0, 0, 4]);
/** With all text in quotes, none can be taken for a null or for the end of the data. */
const copyFormat = { header: false, exact: true, quoteAll: true, nullWord: 'NULL' };
const settings = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
  SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 3`;

function faultOf(error: unknown, place: string): Fault {
  const { severity, code = '', message, detail, where } = error as pg.DatabaseError;
  if (!severity) return lostUnlessNamed(error, `a request to ${place}`);
  if (code.startsWith('28')) return signInRefused(place, message);
  const said = [message, detail, where?.match(/column .*/)?.[0]].filter(Boolean).join('; ');
  if (/^(?:08|25P03|57P0[125])/.test(code)) return lostUnlessNamed(new Error(said), `a request to ${place}`);
  return databaseRefusal('PostgreSQL', said, /^(?:40|53|55P03|57P03|58)/.test(code));
}

async function signIn(connection: ConnectionOf<'postgres'>, wire: Wire, place: string) {
  const { database, user, password, tls = true } = connection;
  if (tls) {
    await wire.send(tlsRequest);
    if (new TextDecoder().decode(await wire.receive()) !== 'S') throw noTls(place);
    await wire.startTls();
  }
  // pg expects to open the socket itself.
  const stream = Object.assign(wire, { setNoDelay() {}, connect: () => queueMicrotask(() => wire.emit('connect')) });
  const client = new pg.Client({
    database,
    user,
    password: () => password ?? Promise.reject(signInRefused(place, 'it wants a password.')),
    ssl: false,
    stream: () => stream,
    application_name: 'Millrace',
    types: { getTypeParser: () => String },
  });
  // A failure also rejects the query that meets it.
  client.on('error', () => {});
  await client.connect();
  return client;
}

export async function openPostgres(connection: ConnectionOf<'postgres'>, allowedHosts?: string): Promise<Session> {
  const { host, port = 5432, tls = true } = connection;
  const place = `${host}:${port}`;
  const wire = await Wire.open(host, port, allowedHosts, tls);
  const fail = (error: unknown) => Promise.reject(faultOf(error, place));
  const client = await within(connectTimeoutMs, signIn(connection, wire, place)).catch((error) => {
    wire.destroy();
    return fail(tls && !(error instanceof Fault) && !error.severity ? tlsFailed(place) : error);
  });

  // The extended protocol takes one statement alone, so users' text cannot end the transaction that holds it.
  const run = (text: string) =>
    client.query({ text, rowMode: 'array', queryMode: 'extended' } as pg.QueryArrayConfig).catch(fail);
  const query = async (sql: string) => (await run(sql)).rows;
  const script = async (sql: string) => void (await client.query(sql).catch(fail));

  const copyIn: Session['load'] = async (table, columns, batches) => {
    let refusal: unknown;
    let finished!: Promise<void>;
    await new Promise<void>((started) => {
      finished = new Promise((resolve) => {
        const copy = new pg.Query(`COPY ${table} (${columns}) FROM STDIN (FORMAT csv, NULL 'NULL')`, (error) => {
          refusal = error;
          started();
          resolve();
        });
        client.query(Object.assign(copy, { handleCopyInResponse: started }));
      });
    });
    const send = (bytes: Uint8Array) => wire.send(bytes).catch((error) => fail(refusal ?? error));
    const writer = writeDelimited([], copyFormat);
    for await (const batch of batches) {
      for await (const rows of writer.write(batch)) {
        if (refusal) return fail(refusal);
        const header = Buffer.from([100, 0, 0, 0, 0]);
        header.writeUInt32BE(rows.length + 4, 1);
        await send(Buffer.concat([header, rows]));
      }
    }
    if (!refusal) await send(copyDone);
    await finished;
    if (refusal) return fail(refusal);
  };

  return {
    query,
    close: () => void client.end().catch(() => {}),
    beginReading: () => script(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${settings}`),

    async *read(select, limit) {
      const { fields } = await run(`SELECT * FROM (${select}\n) AS source LIMIT 0`);
      if (fields.length === 0) throw new Fault('invalid-query', 'The query gives no columns.');
      const types = fields.map((field) => field.dataTypeID);
      const nested = await query(`SELECT oid FROM pg_type WHERE oid IN (${types}) AND typcategory IN ('A', 'C', 'P')`);
      const plans = fields.map((field, at) => planColumn(`c${at}`, field, nested.flat().includes(`${types[at]}`)));
      const from = `(${select}\n) AS source (${fields.map((_, at) => `c${at}`)}) LIMIT ${limit ?? 'ALL'}`;
      const copy = `COPY (SELECT ${plans.map((plan) => plan.select)} FROM ${from}) TO STDOUT (FORMAT binary)`;

      const names = uniqueNames(fields.map((field) => field.name));
      const readers = plans.map((plan) => plan.read);
      const block = new CellBlock();
      block.setWidth(fields.length);
      try {
        const chunks = wire.takeOver(() => client.query(copy).catch(() => {}));
        for await (const _ of fillBlocks(chunks, block, copyScanner(block))) yield typedBatch(block, names, readers);
      } catch (error) {
        throw faultOf(error, place);
      }
    },

    beginWriting: (table) =>
      script(
        `BEGIN ISOLATION LEVEL READ COMMITTED; ${settings};
         SELECT pg_advisory_xact_lock(hashtext('millrace'), hashtext(${literal(table)}))`,
      ),

    // The lock has outwaited the earlier attempt, so its transaction has ended one way or the other.
    async recover(receipt) {
      const transaction = await receipt.load();
      if (!transaction) return false;
      return (await query(`SELECT txid_status(${literal(transaction)})`))[0]![0] !== 'aborted';
    },

    async columnsOf(table) {
      const rows = await query(
        `SELECT attname, atttypid, atttypmod, attnum FROM pg_attribute
         WHERE attrelid = to_regclass(${literal(table)}) AND NOT attisdropped`,
      );
      const own = rows.filter(([, , , position]) => Number(position) > 0);
      const columns = own.map(([name, type, modifier]): TargetColumn => {
        if (Number(type) === typeIds.date) return { name, keeps: 'days' };
        const scale = Number(type) === typeIds.numeric ? declaredScale(Number(modifier)) : undefined;
        return scale === undefined ? { name } : { name, keeps: { scale } };
      });
      return rows.length > 0 ? columns : undefined;
    },

    async createTable(table, fields, identifiers) {
      await query(`CREATE TABLE ${table} (${fields.map((field) => `${quote(field.name)} ${columnType(field)}`)})`);
      if (identifiers.length > 0) await query(`CREATE INDEX ON ${table} (${identifiers.map(quote)})`);
    },

    beginRows: async () => {},

    async load(table, columns, batches) {
      // COPY cannot fill a view, or a table under row-level security; INSERT can.
      const needsInsert = await query(
        `SELECT 1 FROM pg_class WHERE oid = to_regclass(${literal(table)}) AND (relkind = 'v' OR row_security_active(oid))`,
      );
      if (needsInsert.length === 0) return copyIn(table, columns, batches);
      await query(
        `CREATE TEMPORARY TABLE millrace_rows ON COMMIT DROP AS SELECT ${columns} FROM ${table} WITH NO DATA`,
      );
      await copyIn('millrace_rows', columns, batches);
      await query(`INSERT INTO ${table} (${columns}) OVERRIDING SYSTEM VALUE SELECT ${columns} FROM millrace_rows`);
    },

    async commit(receipt) {
      await receipt?.save((await query('SELECT txid_current()'))[0]![0]);
      await query('COMMIT');
    },
  };
}
