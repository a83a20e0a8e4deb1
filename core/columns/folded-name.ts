/** Headings that are equal in this form name one column: it ignores letter case, spacing and Unicode form. */
export const foldedName = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, '');
