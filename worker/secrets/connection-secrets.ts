import { mapSecrets } from '../../core/access/masking.ts';
import { invalidDefinition, type ValidationIssue } from '../../core/fault.ts';
import { type Connection, isChannel, type StoredConnection } from '../../core/model/connection.ts';
import { secretMask } from '../../core/model/secret-mask.ts';
import { decrypt, encrypt } from './cipher.ts';

/** The service's encryption key, and the tenant to which the encrypted secrets are bound. */
export interface Keys {
  tenantId: string;
  encryptionKey: string;
}

/** Identifies the server that receives the connection's credentials. */
function credentialRecipient(connection: Connection): string {
  // A notification channel's URL is itself the credential, and a signing secret is never sent.
  if (isChannel(connection)) return connection.type;
  if ('url' in connection) return `${connection.type} ${new URL(connection.url).origin}`;
  if (connection.type === 's3') return `s3 ${connection.endpoint ? new URL(connection.endpoint).origin : ''}`;
  const isPlain = 'tls' in connection && connection.tls === false;
  return `${connection.type} ${connection.host.toLowerCase()} ${connection.port} ${isPlain}`;
}

async function decryptSecrets(name: string, { sealed }: StoredConnection, keys: Keys): Promise<Map<string, string>> {
  return new Map(sealed ? JSON.parse(await decrypt(sealed, keys.encryptionKey, [keys.tenantId, name])) : []);
}

/** Returns a connection without its encrypted (`sealed`) secrets, which is the form that users may see. */
export const withoutSealedSecrets = ({ sealed: _, ...connection }: StoredConnection): Connection => connection;

/** Encrypts a connection's secrets. A masked secret keeps its saved value, unless the host has changed. */
export async function seal(
  name: string,
  input: Connection,
  before: StoredConnection | undefined,
  keys: Keys,
): Promise<StoredConnection> {
  const hostChanged = before !== undefined && credentialRecipient(before) !== credentialRecipient(input);
  const hasMaskedSecret = secretValues(input).includes(secretMask);
  const kept = before && !hostChanged && hasMaskedSecret ? await decryptSecrets(name, before, keys) : undefined;
  const secrets: [string, string][] = [];
  const issues: ValidationIssue[] = [];
  const connection = mapSecrets(input, (value, path) => {
    const secret = value === secretMask ? kept?.get(path.join('.')) : value;
    const why = hostChanged ? 'The host has changed' : 'Nothing is saved here yet';
    if (secret === undefined) issues.push({ path, message: `${why}: enter this secret itself.` });
    else secrets.push([path.join('.'), secret]);
    return secretMask;
  });
  if (issues.length > 0) throw invalidDefinition(issues);
  if (secrets.length === 0) return connection;
  return { ...connection, sealed: await encrypt(JSON.stringify(secrets), keys.encryptionKey, [keys.tenantId, name]) };
}

/** The definition with its secrets in the clear. Never store, log or return it. */
export async function unseal(name: string, stored: StoredConnection, keys: Keys): Promise<Connection> {
  const secrets = await decryptSecrets(name, stored, keys);
  return mapSecrets(withoutSealedSecrets(stored), (_, path) => secrets.get(path.join('.'))!);
}

export const reencrypt = async (name: string, sealed: string, { tenantId, encryptionKey }: Keys) =>
  encrypt(await decrypt(sealed, encryptionKey, [tenantId, name]), encryptionKey, [tenantId, name]);

function secretValues(connection: Connection): string[] {
  const values: string[] = [];
  mapSecrets(connection, (secret) => String(values.push(secret)));
  return values;
}

/** Masks an unsealed connection's secrets in a server's response, since some servers echo what they were sent. */
export function withoutSecrets(text: string, connection: Connection): string {
  const secrets = secretValues(connection).flatMap((secret) => [
    secret,
    new URLSearchParams({ _: secret }).toString().slice(2),
  ]);
  if (connection.type === 'http' && connection.password) {
    secrets.push(Buffer.from(`${connection.user}:${connection.password}`).toString('base64'));
  }
  return secrets.reduce((clean, secret) => (secret.length < 4 ? clean : clean.replaceAll(secret, secretMask)), text);
}
