import { z } from 'zod';
import { description } from './name.ts';
import { firstErrorMessage } from './parse.ts';
import { secretMask } from './secret-mask.ts';

const shortText = z.string().min(1).max(500);
const secret = z.string().min(1).max(16_384);
const port = z.int().min(1).max(65_535);
const host = z
  .string()
  .max(253)
  .regex(
    /^(?:[\w.-]+|\[?[0-9a-f]*:[0-9a-f:.]*:[0-9a-f:.]*\]?)$/i,
    'Give a host name or address, with no scheme or port.',
  );
const url = z
  .url({ protocol: /^https?$/, error: 'Give a URL that starts with https:// or http://.', abort: true })
  .max(2000)
  .refine((text) => !/^[^/]*\/\/[^/?#]*@/.test(text), 'Put the user and password in their own fields, not in the URL.');
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,200}$/, 'This is not a header name.');
const headerValue = z.string().regex(/^[\t\x20-\x7e]{1,8192}$/, 'A header holds one line of ASCII text.');

const commonFields = {
  description: description.optional(),
  allowImport: z.boolean().optional(),
  allowExport: z.boolean().optional(),
};

const s3 = z.strictObject({
  type: z.literal('s3'),
  ...commonFields,
  bucket: z.string().regex(/^[a-z0-9][\w.-]{1,254}$/i, 'Give the name of the bucket alone.'),
  /** The default is Amazon's endpoint for the region. */
  endpoint: url.optional(),
  region: z
    .string()
    .regex(/^[a-z0-9-]{1,50}$/i, 'Give a region such as eu-west-1.')
    .optional(),
  /** Paths are relative to this folder. */
  folder: shortText.optional(),
  /** A public bucket needs neither an access key id nor a secret key. */
  accessKeyId: headerValue.optional(),
  secretAccessKey: secret.optional(),
  sessionToken: headerValue.optional(),
});

/** `records` and `field` are dotted paths into each page's JSON. */
const records = shortText.optional();
const paging = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('link-header'), records }),
  z.strictObject({ type: z.literal('next-url'), records, field: shortText }),
  z.strictObject({ type: z.literal('cursor'), records, field: shortText, parameter: shortText }),
  z.strictObject({ type: z.literal('page'), records, parameter: shortText, first: z.int().min(0).optional() }),
  z.strictObject({ type: z.literal('offset'), records, parameter: shortText }),
  /** Loads only the first response, even if it says that more pages follow. */
  z.strictObject({ type: z.literal('single-page') }),
]);
export type Paging = z.infer<typeof paging>;

const http = z.strictObject({
  type: z.literal('http'),
  ...commonFields,
  /** Paths are relative to this URL, and credentials are sent only to its origin. */
  url,
  headers: z.record(headerName, headerValue).optional(),
  secretHeaders: z.record(headerName, headerValue).optional(),
  secretParameters: z.record(shortText, secret).optional(),
  /** Sent as a bearer token. */
  token: headerValue.optional(),
  /** The user and password are sent as basic authentication. */
  user: shortText.optional(),
  password: secret.optional(),
  paging: paging.optional(),
  /** Loads the records of a response even if it also reports errors. */
  allowPartialData: z.boolean().optional(),
  exportMethod: z.enum(['PUT', 'POST']).optional(),
});

const sftp = z.strictObject({
  type: z.literal('sftp'),
  ...commonFields,
  host,
  port: port.optional(),
  user: shortText,
  password: secret.optional(),
  privateKey: secret.optional(),
  passphrase: secret.optional(),
  /** The server's fingerprint, as `ssh-keygen -l` prints it. */
  hostKey: z
    .string()
    .regex(/^SHA256:[A-Za-z0-9+/]{43}$/, 'Give the fingerprint as SHA256: and 43 characters.')
    .optional(),
  /** Paths are relative to this folder, which is the user's home by default. */
  folder: shortText.optional(),
});

const database = {
  ...commonFields,
  host,
  port: port.optional(),
  database: shortText,
  user: shortText,
  password: secret.optional(),
  /** TLS is on by default. */
  tls: z.boolean().optional(),
  /** Lets an export create its table, and add columns to it. */
  createTables: z.boolean().optional(),
};
const postgres = z.strictObject({ type: z.literal('postgres'), ...database });
const mysql = z.strictObject({ type: z.literal('mysql'), ...database });

const qlik = z.strictObject({
  type: z.literal('qlik'),
  description: description.optional(),
  url,
  apiKey: headerValue.optional(),
  clientId: shortText.optional(),
  clientSecret: secret.optional(),
  webhookSecret: secret.optional(),
});

const orSecretMask = (schema: z.ZodType<string>) =>
  z.string().superRefine((text, context) => {
    const message = text === secretMask ? undefined : firstErrorMessage(schema, text);
    if (message) context.addIssue({ code: 'custom', message });
  });

const channel = <Type extends string>(type: Type, webhookUrl: z.ZodType<string>) =>
  z.strictObject({ type: z.literal(type), description: description.optional(), webhookUrl: orSecretMask(webhookUrl) });

const slack = channel(
  'slack',
  url.refine(
    (text) => !/^https:\/\/hooks\.slack\.com\/(?:triggers|workflows)\//i.test(text),
    'This URL starts a Slack workflow. Give that of an incoming webhook, under /services/.',
  ),
);
const teams = channel(
  'teams',
  url.refine(
    (text) => !/^https:\/\/[^/]*\.office\.com\//i.test(text),
    'Microsoft has retired connector URLs. Give that of a Workflows webhook.',
  ),
);
const signingSecret = orSecretMask(
  z.string().regex(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/, 'Give whsec_ and then 24 to 64 random bytes in base64.'),
);
const webhook = channel('webhook', url).extend({
  signingSecret,
  /** Messages are signed with this secret too, while the receiver moves to the new one. */
  previousSigningSecret: signingSecret.optional(),
});

export const connection = z
  .discriminatedUnion('type', [s3, http, sftp, postgres, mysql, qlik, slack, teams, webhook])
  .superRefine((connection, context) => {
    const issue = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if (connection.type === 's3' && !connection.accessKeyId !== !connection.secretAccessKey) {
      issue('secretAccessKey', 'Give both accessKeyId and secretAccessKey, or neither for a public bucket.');
    }
    if (connection.type === 'http' && connection.token && connection.user)
      issue('token', 'Give a token or a user, not both.');
    if (connection.type === 'http' && connection.password && !connection.user)
      issue('user', 'A password needs a user.');
    if (connection.type === 'sftp' && !connection.password && !connection.privateKey) {
      issue('password', 'Give a password or a privateKey.');
    }
    if (connection.type === 'qlik' && !connection.apiKey === !(connection.clientId && connection.clientSecret)) {
      issue('apiKey', 'Give either an apiKey, or a clientId and a clientSecret.');
    }
  });
export type Connection = z.infer<typeof connection>;
export type ConnectionOf<Type extends Connection['type']> = Extract<Connection, { type: Type }>;

/** A connection that receives notifications. */
export type ChannelConnection = ConnectionOf<'slack' | 'teams' | 'webhook'>;
export const isChannel = (connection: Connection): connection is ChannelConnection => 'webhookUrl' in connection;

/** A connection as the tenant stores it: each secret is masked, and `sealed` holds the secrets encrypted. */
export type StoredConnection = Connection & { sealed?: string };

export const builtInConnections = ['inbox', 'exports'] as const;
export type BuiltInConnection = (typeof builtInConnections)[number];
export const isBuiltInConnection = (name: string): name is BuiltInConnection =>
  (builtInConnections as readonly string[]).includes(name);

export interface ConnectionRights {
  /** Files are addressed by a path, and tables by a name or a query. A service such as Qlik holds neither. */
  holds: 'files' | 'tables' | 'nothing';
  import: boolean;
  export: boolean;
  createTables: boolean;
}

export function connectionRights(connection: Connection | BuiltInConnection): ConnectionRights {
  if (typeof connection === 'string')
    return { holds: 'files', import: true, export: connection === 'exports', createTables: false };
  if (connection.type === 'qlik' || isChannel(connection))
    return { holds: 'nothing', import: false, export: false, createTables: false };
  const isDatabase = connection.type === 'postgres' || connection.type === 'mysql';
  return {
    holds: isDatabase ? 'tables' : 'files',
    import: connection.allowImport ?? true,
    export: connection.allowExport ?? false,
    createTables: isDatabase && (connection.createTables ?? false),
  };
}
