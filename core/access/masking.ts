import type { Connection } from '../model/connection.ts';
import { secretMask } from '../model/secret-mask.ts';

const secretFields = new Set([
  'password',
  'privateKey',
  'passphrase',
  'secretAccessKey',
  'sessionToken',
  'token',
  'apiKey',
  'clientSecret',
  'webhookSecret',
  'webhookUrl',
  'signingSecret',
  'previousSigningSecret',
  'secretHeaders',
  'secretParameters',
]);

export function mapSecrets(connection: Connection, change: (secret: string, path: string[]) => string): Connection {
  const changed = Object.entries(connection).map(([field, value]) => {
    if (!secretFields.has(field) || value === undefined) return [field, value];
    if (typeof value === 'string') return [field, change(value, [field])];
    const entries = Object.entries(value as unknown as Record<string, string>);
    return [field, Object.fromEntries(entries.map(([name, secret]) => [name, change(secret, [field, name])]))];
  });
  return Object.fromEntries(changed);
}

// Secrets belong in connections. The rest of this file masks those that somebody has typed into a job anyway.

const secretNamePattern =
  /passw(?:or)?d|passphrase|secret|token(?!s)|authorization|cookie|credential|signature|(?:api|access|private|subscription|functions)[-_]?key|^(?:sig|pwd|auth)$/i;

/** Names that mention a secret without holding one, such as `token_type` or a paging cursor. */
const mentionsSecret =
  /(?:type|status|state|url|uri|endpoint|expir[a-z]*(?:[-_](?:at|in|on))?|name|scope)$|(?:page|next|continuation|sync)[-_]?token/i;

/** For names from another system or a run. It has more exceptions, because readers need what is wrongly masked. */
export const isSecretName = (name: string) =>
  (secretNamePattern.test(name) || /jwt|bearer/i.test(name)) && !mentionsSecret.test(name);

/** The fields of a definition whose keys the user chooses, and whose values are sent to another system. */
const outboundFields = new Set(['headers', 'params', 'variables', 'body']);

const isPlaceholder = (text: string) => /^(?:\w+ )?\$\{[^}]*\}$/.test(text);

/** Hides Millrace's keys, bearer tokens, and the passwords and secret parameters of URLs. */
export const maskText = (text: string) =>
  text
    .replace(/\bmr_[\w-]{43}/g, secretMask)
    .replace(/\b(Bearer )(?=[\w.~+/=-]{16})[\w.~+/=-]+/g, `$1${secretMask}`)
    .replace(/(:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,500}@/g, `$1${secretMask}@`)
    .replace(/([?&])([\w.-]{1,100})=([^\s&#"']+)/g, (whole, separator, name, value) =>
      secretNamePattern.test(name) && !isPlaceholder(value) ? `${separator}${name}=${secretMask}` : whole,
    );

function maskValue(value: unknown, isOutbound: boolean, isSecret: boolean): unknown {
  if (typeof value === 'string') {
    if (isSecret) return value === '' || isPlaceholder(value) ? value : secretMask;
    return isOutbound ? maskText(value) : value;
  }
  if (Array.isArray(value)) return value.map((item) => maskValue(item, isOutbound, isSecret));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => {
      // The keys of `steps` are step names, so a step named "body" or "params" is not an outbound field.
      if (key === 'steps' && !isOutbound && typeof inner === 'object') return [key, maskSteps(inner)];
      const isInnerOutbound = isOutbound || outboundFields.has(key) || key === 'url';
      return [key, maskValue(inner, isInnerOutbound, isSecret || (isOutbound && secretNamePattern.test(key)))];
    }),
  );
}

const maskSteps = (steps: object) =>
  Object.fromEntries(Object.entries(steps).map(([name, value]) => [name, maskValue(value, false, false)]));

/** Masks the secrets in a job, an environment or a run's snapshot. */
export const maskSecrets = <Definition>(definition: Definition) => maskValue(definition, false, false) as Definition;
