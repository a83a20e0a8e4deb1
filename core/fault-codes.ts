// biome-ignore-all format: one code on each line would make this list five times as long

/** The stable word for each kind of failure. Programs match on these through the API, so a released code never changes. */
export type FaultCode = RequestCode | DefinitionCode | RunCode | FileCode | DataCode | ConnectionCode | CommandCode;

type RequestCode =
  | 'already-joined' | 'bad-signature' | 'forbidden' | 'history-unbound' | 'internal-error' | 'invalid-body'
  | 'invalid-header' | 'invalid-kind' | 'invalid-name' | 'invalid-part' | 'invalid-records' | 'invalid-token'
  | 'invalid-version' | 'last-owner' | 'length-needed' | 'no-such-route' | 'no-upload' | 'not-confirmed' | 'not-found'
  | 'not-restored' | 'overloaded' | 'provider-unavailable' | 'queue-full' | 'rate-limited' | 'request-gone'
  | 'storage-full' | 'too-large' | 'too-many-attempts' | 'too-many-keys' | 'too-many-runs' | 'too-many-sockets'
  | 'truncated-upload' | 'unauthorized' | 'unavailable' | 'upload-changed' | 'upload-incomplete' | 'upload-interrupted'
  | 'not-joined' | 'weak-secret' | 'wrong-password'
  | 'changed-meanwhile' | 'name-taken' | 'still-under-way';

type DefinitionCode =
  | 'built-in' | 'cycle' | 'draft-changed' | 'dry-run' | 'in-use' | 'invalid-chain' | 'invalid-definition'
  | 'invalid-expression' | 'invalid-option' | 'invalid-path-pattern' | 'job-changed' | 'name-too-long' | 'no-lenses'
  | 'no-source' | 'project-changed' | 'publish-cycle' | 'too-deep' | 'too-many-always-up' | 'too-many-jobs'
  | 'unknown-lens' | 'unknown-time-zone';

type RunCode =
  | 'already-delivered' | 'already-ended' | 'already-retried' | 'already-running' | 'answer-too-large'
  | 'backfill-running' | 'body-too-long' | 'date-range-needed' | 'day-incomplete' | 'export-clash' | 'host-not-allowed'
  | 'input-skipped' | 'never-fires' | 'no-available-date' | 'no-condition-true' | 'no-upstream' | 'not-a-test'
  | 'not-allowed' | 'not-approved' | 'not-retryable' | 'not-running' | 'not-waiting' | 'outcome-unknown'
  | 'remedy-outdated' | 'script-cpu' | 'script-failed' | 'script-limit' | 'script-memory' | 'source-loads-once'
  | 'test-run' | 'too-many-callbacks' | 'too-many-iterations' | 'type-mismatch' | 'undeclared-dataset'
  | 'variable-too-large' | 'worker-lost' | 'export-gone';

type FileCode =
  | 'ambiguous-records' | 'ambiguous-value' | 'archive-bomb' | 'batch-too-large' | 'cell-too-large' | 'corrupt-file'
  | 'damaged-file' | 'decimal-mark-changed' | 'empty-archive' | 'empty-file' | 'file-changed' | 'file-not-found'
  | 'file-too-large' | 'footer-too-large' | 'format-needed' | 'incomplete-feed' | 'invalid-json' | 'invalid-manifest'
  | 'invalid-xml' | 'no-records' | 'no-sheet' | 'no-table' | 'partition-misfit' | 'row-too-long' | 'several-tables'
  | 'too-many-files' | 'too-many-rows' | 'truncated-file' | 'unclosed-quote' | 'unknown-encoding' | 'unknown-widths'
  | 'unrelated-file' | 'unsupported-file' | 'workbook-too-large' | 'wrong-encoding' | 'wrong-format' | 'file-exists';

type DataCode =
  | 'bad-cell' | 'cell-too-long' | 'check-failed' | 'column-swapped' | 'conversion-failed' | 'expression-failed'
  | 'incompatible-type' | 'join-too-large' | 'load-expired' | 'missing-identifiers' | 'mixed-time-kinds'
  | 'mode-needs-all-rows' | 'no-columns' | 'no-row-day' | 'not-a-date-column' | 'preview-too-large'
  | 'result-too-large' | 'rows-rejected' | 'schema-changed' | 'scratch-gone' | 'scratch-lost' | 'step-broken'
  | 'too-many-columns' | 'too-many-comparisons' | 'too-many-fuzzy-keys' | 'too-many-values' | 'too-much-work'
  | 'turned-to-text' | 'unknown-column' | 'unsafe-value' | 'version-gone' | 'would-double-rows' | 'would-drop-data'
  | 'would-empty-dataset' | 'wrong-type' | 'dataset-changed' | 'load-cancelled';

type ConnectionCode =
  | 'access-denied' | 'ambiguous-date' | 'api-error' | 'bad-page' | 'bad-private-key' | 'column-too-narrow'
  | 'connection-lost' | 'create-tables-off' | 'credentials-unreadable' | 'database-refused' | 'date-out-of-range'
  | 'folder-missing' | 'host-key-changed' | 'identifiers-merge' | 'invalid-host' | 'invalid-path' | 'invalid-query'
  | 'invalid-request' | 'invalid-table' | 'invalid-url' | 'mail-misconfigured' | 'mail-refused' | 'more-pages'
  | 'no-such-connection' | 'no-tls' | 'no-transactions' | 'not-hexadecimal' | 'not-ready' | 'not-s3' | 'nul-in-text'
  | 'outdated-table-part' | 'page-too-large' | 'paging-loop' | 'private-address' | 'redirected' | 'request-refused'
  | 'row-too-large' | 'sign-in-refused' | 'table-busy' | 'table-not-ours' | 'tls-failed' | 'too-many-pages'
  | 'too-many-redirects' | 'unexpected-answer' | 'unreachable' | 'unsupported' | 'upload-expired' | 'write-conflict'
  | 'wrong-connection' | 'wrong-connection-type' | 'wrong-region';

type CommandCode =
  | 'folder-in-use' | 'local-file' | 'migration-failed' | 'newer-format' | 'no-job' | 'not-logged-in' | 'not-millrace'
  | 'not-utf-8' | 'over-limit' | 'port-in-use' | 'unreadable';
