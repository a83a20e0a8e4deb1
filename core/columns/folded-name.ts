const plain = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}/gu, '');

/** A name without its letter case, spacing and Unicode form. */
export const unspacedName = (name: string) => plain(name).replace(/\s/g, '');

/**
 * Headings that are equal in this form name one column. It also ignores the marks that part words, as in `last_update`.
 * Between digits any of them leaves a trace, because 1.1 is not 11.
 */
export const foldedName = (name: string) =>
  plain(name).replace(/[\s_/.-]+/g, (gap, at: number, text: string) => {
    const sides = text.charAt(at - 1) + text.charAt(at + gap.length);
    if (/^\p{N}{2}$/u.test(sides)) return '_';
    return /^[\p{L}\p{M}\p{N}]{2}$/u.test(sides) ? '' : gap.replace(/\s/g, '');
  });
