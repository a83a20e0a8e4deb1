import type { ConnectionRight, Role } from '../../core/model/access.ts';
import type { AuditKind } from '../../core/model/audit.ts';

type Named = Record<string, string | undefined>;

export interface Rule {
  role: Role;
  /** By default a GET is not in the audit log, and anything else is a change. */
  audit?: AuditKind | false;
  /**
   * Each call to the tenant checks the caller, and no answer leaves before one has. This says what else is done:
   * `first` checks before the route starts, and is the default for all but GET. `in-call` saves that round trip, and
   * is right only if the route has no effect before it calls the tenant. `beside` is for a GET that never calls it.
   */
  check?: 'first' | 'in-call' | 'beside';
  /** The right to a connection that the request needs. */
  connection?(params: Named, query: Named): [ConnectionRight, string | undefined];
  /** Opens the route to keys that are limited to some jobs: for the job `:name`, the job of the run `:id`, or any. */
  job?: 'name' | 'run' | 'any';
}

const read: Rule = { role: 'viewer' };
/** A POST that changes nothing. */
const ask: Rule = { role: 'viewer', check: 'in-call', audit: false };
const download: Rule = { role: 'viewer', audit: 'download' };
const operate: Rule = { role: 'operator', check: 'in-call' };
const launch: Rule = { ...operate, audit: 'launch' };
const edit: Rule = { role: 'editor', check: 'in-call' };
const editStorage: Rule = { role: 'editor' };
const inspect: Rule = { role: 'admin' };
const administer: Rule = { role: 'admin', check: 'in-call' };
const own: Rule = { role: 'owner' };

const usesNamed: Rule['connection'] = ({ name }) => ['use', name];
const readsFiles: Rule['connection'] = ({ connection }) => ['use', connection];
const writesFiles: Rule['connection'] = ({ connection }) => [connection === 'exports' ? 'export' : 'use', connection];

const definitions = (path: string, write: Rule, look = read): Record<string, Rule> => ({
  [`GET ${path}`]: look,
  [`GET ${path}/:name`]: look,
  [`PUT ${path}/:name`]: write,
  [`DELETE ${path}/:name`]: write,
});

/** Who may do what, by the method and the path as the router spells it. */
export const rules: Record<string, Rule> = {
  'GET /me': { ...read, job: 'any' },
  'GET /tenant': read,
  'PATCH /tenant': administer,
  'POST /tenant/deactivate': administer,
  'POST /tenant/reactivate': administer,
  'POST /tenant/transfer': own,
  'GET /tenant/definitions': download,
  'POST /tenant/definitions/check': { role: 'editor', audit: false },
  'POST /tenant/definitions/test': { role: 'editor', audit: 'launch' },
  'GET /tenant/export': { ...own, audit: 'download', check: 'first' },
  'POST /tenant/erase': own,
  'GET /storage': read,
  'GET /usage': read,
  'GET /usage/forecast': read,
  'GET /usage/time': read,
  'GET /alerts': read,
  'GET /metrics': read,
  'POST /live/tickets': ask,
  'GET /mailbox': inspect,
  'GET /deliveries': read,
  'POST /deliveries/:id/retry': edit,
  'GET /usage/notifications': read,
  'PUT /usage/notifications': administer,
  'GET /audit': inspect,
  'POST /storage/clean-up': administer,

  ...definitions('/members', administer),
  'POST /members/:name/invitation': administer,
  'POST /members/:name/transfer': administer,
  ...definitions('/service-accounts', administer),
  'GET /keys': read,
  'POST /keys': { role: 'viewer', check: 'in-call' },
  'DELETE /keys/:id': { role: 'viewer', check: 'in-call' },

  ...definitions('/jobs', edit),
  'GET /jobs/:name/status': read,
  'POST /jobs/:name/runs': { ...launch, job: 'name' },
  'POST /jobs/:name/refresh': launch,
  'POST /jobs/:name/deactivate': operate,
  'POST /jobs/:name/reactivate': operate,
  'POST /jobs/:name/accept-schema': edit,
  'POST /schedules/preview': ask,

  'GET /drafts': read,
  'GET /jobs/:name/draft': read,
  'PUT /jobs/:name/draft': edit,
  'DELETE /jobs/:name/draft': edit,
  'POST /jobs/:name/deploy': edit,
  'GET /jobs/:name/versions': read,
  'GET /jobs/:name/versions/:version': read,
  'POST /jobs/:name/versions/:version/restore': edit,
  'GET /jobs/:name/preferences': read,
  'GET /jobs/:name/runners': read,

  'GET /runs': read,
  'GET /runs/:id/previews': read,
  'GET /runs/:id/previews/:dataset': read,
  'GET /runs/:id': { ...read, job: 'run' },
  'GET /runs/:id/log': { ...read, job: 'run' },
  'GET /runs/:id/snapshot': read,
  'GET /runs/:id/preferences': read,
  'GET /runs/:id/diff': read,
  'GET /runs/:id/rejects': download,
  'POST /runs/:id/retry': launch,
  'POST /runs/:id/remedy': edit,
  'POST /runs/:id/cancel': operate,
  'POST /runs/:id/approve': operate,
  'POST /runs/:id/reject': operate,

  'GET /jobs/:name/backfills': read,
  'POST /jobs/:name/backfills': launch,
  'POST /jobs/:name/backfills/preview': { ...operate, audit: false },
  'GET /backfills/:id': read,
  'POST /backfills/:id/cancel': operate,
  'POST /backfills/:id/resume': launch,

  'GET /datasets': read,
  'GET /datasets/:name': read,
  'PATCH /datasets/:name': edit,
  'DELETE /datasets/:name': edit,
  'GET /datasets/:name/versions': read,
  'POST /datasets/:name/versions': editStorage,
  'POST /datasets/:name/versions/check': { ...editStorage, audit: false },
  'GET /datasets/:name/lineage': read,
  'GET /datasets/:name/profile': read,
  'GET /datasets/:name/compare': read,
  'GET /datasets/:name/rows': read,
  'GET /datasets/:name/download': download,
  'GET /datasets/:name/snapshot': download,
  'GET /datasets/:name/rejects': download,
  'POST /datasets/:name/restore': edit,
  'POST /datasets/:name/imports': edit,
  'POST /datasets/:name/refresh': launch,
  'POST /ingest/:dataset': operate,

  'POST /uploads': { ...editStorage, audit: false },
  'GET /uploads/:id': { role: 'editor', check: 'beside' },
  'PUT /uploads/:id/parts/:part': { ...editStorage, audit: false },
  'DELETE /uploads/:id': { ...editStorage, audit: false },
  'POST /previews/file': { ...editStorage, audit: false, connection: (_, query) => ['use', query.connection] },

  ...definitions('/projects', edit),
  'GET /project-drafts': read,
  'GET /projects/:name/draft': read,
  'PUT /projects/:name/draft': edit,
  'DELETE /projects/:name/draft': edit,
  'POST /projects/:name/draft/save': edit,
  'POST /projects/check': ask,
  'POST /previews/project': ask,
  'POST /previews/clusters': ask,
  'POST /previews/keys': ask,
  'GET /functions': read,
  'GET /projects/:name/versions': read,
  'GET /projects/:name/versions/:version': read,

  ...definitions('/environments', edit),
  ...definitions('/calendars', edit),
  ...definitions('/events', edit),

  ...definitions('/connections', administer),
  // A draft may name any host, and keep the saved secrets.
  'POST /connections/:name/test': { role: 'admin', audit: false },
  'GET /connections/:name/browse': { role: 'editor', connection: usesNamed },

  'GET /files/:connection': { ...read, check: 'beside', connection: readsFiles },
  'GET /files/:connection/:path{.+}': { ...download, check: 'beside', connection: readsFiles },
  'PUT /files/:connection/:path{.+}': { ...operate, connection: writesFiles },
  'DELETE /files/:connection/:path{.+}': { role: 'editor', connection: writesFiles },
};

/** A route that has no rule is closed to all but owners. */
export const ruleOf = (method: string, path: string): Rule => rules[`${method} ${path}`] ?? { ...own, check: 'first' };
