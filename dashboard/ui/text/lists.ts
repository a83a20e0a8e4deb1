// Lists that are typed or pasted as text. Double quotes keep an item together, as in a CSV file.

const needsQuotes = /^$|^["\s]|\s$|[,;\t\n]/;

export const quote = (text: string) => `"${text.replaceAll('"', '""')}"`;

export const joinList = (items: string[]) =>
  items.map((item) => (needsQuotes.test(item) ? quote(item) : item)).join(', ');

/** Splits text at commas, semicolons, tabs and line breaks. */
export const splitList = (list: string) =>
  [...list.matchAll(/"((?:[^"]|"")*)" *(?=[,;\t\r\n]|$)|[^,;\s][^,;\t\r\n]*/g)].map(
    ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.trim(),
  );

/** Finds the addresses in a list such as a mail program copies: `Ana <a@example.com>; b@example.com`. */
export const emailsIn = (list: string): string[] => list.match(/[^\s,;<>"()]+@[^\s,;<>"()]+/g) ?? [];
