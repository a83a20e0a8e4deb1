import { maskSecrets, maskText } from '../access/masking.ts';
import { mask } from '../model/connection.ts';

/** Shorter values, such as `none`, are too likely to be ordinary words of a log. */
const leastSecretLength = 6;

function maskedValues(plain: unknown, masked: unknown): string[] {
  if (typeof plain === 'string') return masked === mask ? [plain] : [];
  if (typeof plain !== 'object' || plain === null) return [];
  const inner = new Map(Object.entries(masked as object));
  return Object.entries(plain).flatMap(([key, value]) => maskedValues(value, inner.get(key)));
}

/** The values that a snapshot of these settings hides, also without a scheme such as `Basic`, and as JSON and URLs spell them. */
export const secretsIn = (settings: object): string[] =>
  maskedValues(settings, maskSecrets(settings))
    .map((secret) => secret.replace(/^(?:Basic|Bearer|Token) /i, ''))
    .filter((secret) => secret.length >= leastSecretLength)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ _: secret }).toString().slice(2),
    ]);

/** The longest go first, as one may hold another. */
export const hideSecrets = (text: string, secrets: string[]) =>
  maskText(
    secrets.toSorted((a, b) => b.length - a.length).reduce((clean, secret) => clean.replaceAll(secret, mask), text),
  );
