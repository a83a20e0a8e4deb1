import { isSecretName, maskSecrets, maskText } from '../access/masking.ts';
import { secretMask } from '../model/secret-mask.ts';

/** Shorter values, such as `none`, are too likely to be ordinary words in a log. */
const minSecretLength = 6;

function maskedValues(plain: unknown, masked: unknown): string[] {
  if (typeof plain === 'string') return masked === secretMask ? [plain] : [];
  if (typeof plain !== 'object' || plain === null) return [];
  const inner = new Map(Object.entries(masked as object));
  return Object.entries(plain).flatMap(([key, value]) => maskedValues(value, inner.get(key)));
}

/** Returns the forms in which secrets may appear: without a scheme such as `Basic`, JSON-escaped and URL-encoded. */
export const secretVariants = (secrets: string[]): string[] => [
  ...new Set(
    secrets
      .map((secret) => secret.replace(/^(?:Basic|Bearer|Token) /i, ''))
      .filter((secret) => secret.length >= minSecretLength)
      .flatMap((secret) => [
        secret,
        JSON.stringify(secret).slice(1, -1),
        new URLSearchParams({ _: secret }).toString().slice(2),
      ]),
  ),
];

/** Returns the secrets that a user has typed into these settings: the values that `maskSecrets` would hide. */
export const findTypedSecrets = (settings: object): string[] =>
  secretVariants(maskedValues(settings, maskSecrets(settings)));

/** Messages quote only the start of a long value, so a secret is recognised by this many leading characters. */
const prefixLength = 16;
const maxSecretsWithoutIndex = 50;

function withoutSecret(text: string, secret: string): string {
  const start = secret.slice(0, prefixLength);
  let [clean, done] = ['', 0];
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, done)) {
    let length = start.length;
    while (length < secret.length && text[at + length] === secret[length]) length++;
    clean += text.slice(done, at) + secretMask;
    done = at + length;
  }
  return clean + text.slice(done);
}

/** Returns a function that lists the secrets which a text may contain. It is indexed, as there can be thousands. */
export function secretFinder(secrets: string[]): (text: string) => string[] {
  if (secrets.length <= maxSecretsWithoutIndex) return () => secrets;
  const byPrefix = new Map<string, string[]>();
  for (const secret of secrets) {
    const start = secret.slice(0, prefixLength);
    if (!byPrefix.has(start)) byPrefix.set(start, []);
    byPrefix.get(start)!.push(secret);
  }
  const lengths = new Set([...byPrefix.keys()].map(({ length }) => length));
  return (text) => {
    const found = new Set<string[]>();
    for (const length of lengths) {
      for (let at = 0; at + length <= text.length; at++) {
        const candidates = byPrefix.get(text.slice(at, at + length));
        if (candidates) found.add(candidates);
      }
    }
    return [...found].flat();
  };
}

/** Masks the given secrets, and anything else that looks like one. */
export function hideSecrets(text: string, secrets: string[]): string {
  // Whole secrets are masked first, longest first, because one may contain another or share its prefix.
  const found = secrets.filter((secret) => text.includes(secret.slice(0, prefixLength)));
  found.sort((a, b) => b.length - a.length);
  const withoutWhole = found.reduce((clean, secret) => clean.replaceAll(secret, secretMask), text);
  return maskText(found.reduce(withoutSecret, withoutWhole))
    .replace(/\beyJ[\w-]{8,2000}\.eyJ[\w.-]+/g, secretMask)
    .replace(/("([\w.-]{1,100})": ?")(?:[^"\\]|\\.)+/g, (whole, lead, name) =>
      isSecretName(name) ? lead + secretMask : whole,
    );
}
