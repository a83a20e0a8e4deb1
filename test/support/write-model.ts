export const days = ['2027-01-01', '2027-01-02', '2027-01-03', '2027-01-04'];
export const everyDay = [...days, null];

/** The rules of modes and strategies, put plainly: a list of rows, and for each file and day the content that was loaded. */
export class WriteModel {
  rows = [];
  loaded = new Map();
  #lastRead = new Map();

  /** A file is not read again, and so not loaded, for new days that lie outside those that it was last seen to hold. */
  #isKnownToLack(id, rows, due) {
    const isLoaded = (day) => this.loaded.has(JSON.stringify([id, day]));
    if (this.#lastRead.get(id) !== JSON.stringify(rows) || !everyDay.some(isLoaded) || due.some(isLoaded)) return false;
    const held = rows.map(([day]) => day ?? '').sort();
    return !due.some((day) => (day ?? '') >= held[0] && (day ?? '') <= held.at(-1));
  }

  load(files, { mode, write, dateRange }, byPath) {
    const inRange = (day) => !dateRange || (day !== null && day >= dateRange.from && day <= dateRange.to);
    const remove = (gone) => {
      this.rows = this.rows.filter((row) => !gone(row));
    };
    if (mode === 'drop-and-replace' || mode === 'replace-date-range') {
      const gone = (day) => mode === 'drop-and-replace' || inRange(day);
      remove((row) => gone(row.cells[0]));
      for (const key of this.loaded.keys()) if (gone(JSON.parse(key)[1])) this.loaded.delete(key);
    }
    let incoming = [];
    for (const { id, rows, pathDay } of files) {
      const content = JSON.stringify(rows);
      const due = (byPath ? [pathDay] : everyDay).filter(inRange).filter((day) => {
        const before = this.loaded.get(JSON.stringify([id, day]));
        return mode === 'add-new-only' ? !before : mode !== 'add-new-and-replace-modified' || before !== content;
      });
      const taken = mode.startsWith('add-new') && this.#isKnownToLack(id, rows, due) ? [] : due;
      if (taken.length > 0) this.#lastRead.set(id, content);
      if (mode === 'add-new-and-replace-modified') remove((row) => row.id === id && taken.includes(row.cells[0]));
      for (const day of taken) this.loaded.set(JSON.stringify([id, day]), content);
      incoming = incoming.concat(rows.filter((cells) => taken.includes(cells[0])).map((cells) => ({ id, cells })));
    }
    const same = (a) => (b) => a.cells[1] === b.cells[1] && a.cells[2] === b.cells[2];
    for (const row of incoming) {
      if (write === 'upsert') remove(same(row));
      if (write !== 'insert-when-not-matched' || !this.rows.some(same(row))) this.rows.push(row);
    }
  }
}
