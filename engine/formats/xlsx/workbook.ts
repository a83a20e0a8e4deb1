import { posix } from 'node:path';
import { SaxesParser } from 'saxes';
import { Fault } from '../../../core/fault.ts';
import type { ByteSource } from '../../byte-source.ts';
import { Allowance } from '../containers/allowance.ts';
import { corruptFile, unsupportedFile } from '../containers/faults.ts';
import { SequentialSource } from '../containers/sequential-source.ts';
import { bytesSource, hasSignature, readExactly } from '../containers/sources.ts';
import { readZipDirectory, streamZipEntry, type ZipEntry } from '../containers/zip.ts';
import { utf8Stream } from '../utf8-stream.ts';
import { builtInLook, epoch1900, epoch1904, type Look, lookOf } from './serial-dates.ts';
import { SharedStrings } from './shared-strings.ts';
import { TagScanner } from './tag-scanner.ts';

const compoundFileSignature = '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1';
const wholeFileBytes = 4 << 20;
const greatestSmallPartBytes = 32 << 20;

export interface Sheet {
  name: string;
  path: string;
  isHidden: boolean;
}

type OnTag = (name: string, attributes: Map<string, string>, parent: string | undefined) => void;

const localName = (name: string) => name.slice(name.indexOf(':') + 1);
const partKey = (path: string) => path.replace(/^\/+/, '').toLowerCase();

async function refuseOtherFiles(source: ByteSource): Promise<void> {
  if (source.size === 0) throw new Fault('empty-file', `"${source.name}" is empty.`);
  const head = await source.read(0, Math.min(source.size, 8));
  if (hasSignature(head, 'PK')) return;
  if (!hasSignature(head, compoundFileSignature)) {
    throw new Fault('wrong-format', `"${source.name}" is not an XLSX workbook. If it is text, set the option format.`);
  }
  // Both kinds are compound files; the names of their streams, in UTF-16, tell them apart.
  let isEncrypted = false;
  for await (const bytes of source.stream())
    isEncrypted ||= Buffer.from(bytes).includes('EncryptionInfo', 0, 'utf16le');
  throw isEncrypted
    ? unsupportedFile(source.name, 'encrypted with a password', 'Save it without one.')
    : unsupportedFile(source.name, 'an old Excel workbook (.xls)', 'Save it as .xlsx or CSV.');
}

/** The small parts of a workbook, which say where its sheets are and what their numbers mean. */
export class Workbook {
  readonly sheets: Sheet[] = [];
  epoch = epoch1900;
  /** By a cell's style number. */
  readonly looks: Look[] = [];
  strings: SharedStrings;
  readonly #zip: ByteSource;
  readonly #entries: Map<string, ZipEntry>;
  readonly #breathe: () => Promise<void>;
  readonly #opened = new Map<string, SequentialSource>();
  readonly #allowance: Allowance;

  private constructor(zip: ByteSource, entries: ZipEntry[], breathe: () => Promise<void>) {
    this.#zip = zip;
    this.#entries = new Map(entries.map((entry) => [partKey(entry.path), entry]));
    this.#breathe = breathe;
    this.#allowance = new Allowance(zip);
    this.strings = new SharedStrings(zip.name, 0);
  }

  static async open(source: ByteSource, breathe: () => Promise<void>): Promise<Workbook> {
    const isSmall = source.size <= wholeFileBytes;
    const zip = isSmall ? bytesSource(source.name, await readExactly(source, 0, source.size)) : source;
    await refuseOtherFiles(zip);
    const workbook = new Workbook(zip, await readZipDirectory(zip), breathe);
    try {
      await workbook.#load();
    } finally {
      await workbook.close();
    }
    return workbook;
  }

  get name(): string {
    return this.#zip.name;
  }

  scannerOf(path: string, offset = 0): TagScanner {
    return new TagScanner(this.name, utf8Stream(this.#part(path), undefined, offset), offset, this.#breathe);
  }

  /** Reads what is left of a part, where its checksum is tested. */
  async verify(path: string): Promise<void> {
    const part = this.#part(path);
    await part.read(part.size - 1, 1);
  }

  async close(): Promise<void> {
    for (const part of this.#opened.values()) await part.close();
  }

  #part(path: string): SequentialSource {
    const entry = this.#entries.get(path);
    if (!entry) throw corruptFile(this.name, `its part ${path} is missing`);
    if (!this.#opened.has(path)) {
      this.#allowance.spend(entry.size);
      const open = () => streamZipEntry(this.#zip, entry);
      this.#opened.set(path, new SequentialSource(this.name, entry.size, open, this.#breathe));
    }
    return this.#opened.get(path)!;
  }

  async #load(): Promise<void> {
    const main = (await this.#relationsOf('')).find(({ type }) => type === 'officeDocument')?.path ?? 'xl/workbook.xml';
    if (this.#entries.has('content.xml'))
      throw unsupportedFile(this.name, 'an OpenDocument file', 'Save it as .xlsx or CSV.');
    if (main.endsWith('.bin'))
      throw unsupportedFile(this.name, 'a binary workbook (.xlsb)', 'Save it as .xlsx or CSV.');
    const relations = await this.#relationsOf(main);
    let position = 0;
    await this.#parse(main, (tag, attributes) => {
      if (tag === 'workbookPr' && /^(1|true)$/i.test(attributes.get('date1904') ?? '')) this.epoch = epoch1904;
      if (tag !== 'sheet') return;
      const usual = { type: 'worksheet', path: `xl/worksheets/sheet${++position}.xml` };
      const { type, path } = relations.find(({ id }) => id === attributes.get('id')) ?? usual;
      const isHidden = /hidden/i.test(attributes.get('state') ?? '');
      if (type === 'worksheet' && path) this.sheets.push({ name: attributes.get('name') ?? '', path, isHidden });
    });
    if (this.sheets.length === 0)
      throw new Fault('wrong-format', `"${this.name}" is not a workbook with a sheet in it.`);
    const pathOf = (kind: string) => relations.find(({ type }) => type === kind)?.path ?? partKey(`xl/${kind}.xml`);
    await this.#loadLooks(pathOf('styles'));
    await this.#loadStrings(pathOf('sharedStrings'));
  }

  async #relationsOf(path: string) {
    const relations: { id?: string; type?: string; path: string }[] = [];
    await this.#parse(path.replace(/[^/]*$/, '_rels/$&.rels'), (tag, attributes) => {
      if (tag !== 'Relationship' || attributes.get('TargetMode') === 'External') return;
      const target = posix.resolve('/', posix.dirname(path), attributes.get('Target')?.replaceAll('\\', '/') ?? '');
      relations.push({
        id: attributes.get('Id'),
        type: attributes.get('Type')?.split('/').at(-1),
        path: partKey(target),
      });
    });
    return relations;
  }

  async #loadLooks(path: string): Promise<void> {
    const custom = new Map<number, Look>();
    await this.#parse(path, (tag, attributes, parent) => {
      const id = Number(attributes.get('numFmtId') ?? 0);
      if (tag === 'numFmt' && parent === 'numFmts')
        custom.set(id, lookOf(attributes.get('formatCode')?.slice(0, 500) ?? ''));
      if (tag === 'xf' && parent === 'cellXfs') this.looks.push(custom.get(id) ?? builtInLook(id));
    });
  }

  async #loadStrings(path: string): Promise<void> {
    const size = this.#entries.get(path)?.size;
    if (!size) return;
    this.strings = new SharedStrings(this.name, size);
    await this.strings.load(this.scannerOf(path));
    await this.verify(path);
  }

  /** A part that is absent has no tags. */
  async #parse(path: string, onTag: OnTag): Promise<void> {
    if (!this.#entries.get(path)?.size) return;
    const part = this.#part(path);
    if (part.size > greatestSmallPartBytes) {
      throw new Fault('workbook-too-large', `The part ${path} of "${this.name}" is over 32 MB. Save the sheet as CSV.`);
    }
    const parser = new SaxesParser({ position: false });
    const open: string[] = [];
    parser.on('error', ({ message }) => {
      throw corruptFile(this.name, `its part ${path} is not XML (${message.replace(/\.$/, '')})`);
    });
    parser.on('opentag', ({ name, attributes }) => {
      if (open.length > 100) parser.fail('too deeply nested');
      const local = Object.entries(attributes).map(([key, value]) => [localName(key), value] as [string, string]);
      onTag(localName(name), new Map(local), open.at(-1));
      open.push(localName(name));
    });
    parser.on('closetag', () => open.pop());
    const decoder = new TextDecoder();
    for await (const bytes of part.stream()) {
      parser.write(decoder.decode(bytes, { stream: true }));
      if (part.size > bytes.length) await this.#breathe();
    }
    parser.close();
  }
}
