import type { ProcessMode } from '../../../core/model/load-rules.ts';
import { secretMask } from '../../../core/model/secret-mask.ts';
import { hasDatePlaceholder } from '../../../core/path-pattern.ts';
import { sha256 } from '../../../engine/library/parts/digest.ts';
import type { TaskContext } from '../../task-context.ts';

/** Names of query parameters that only authenticate. `token` is left out, as some APIs use it to select a report. */
const authParameter = /access|auth|api|session|sig|credential|security|jwt/i;

/**
 * Returns a function that masks, in a URL, the secrets that the run fetched. The masked URL appears in messages, and
 * identifies the source in the dataset's record of what was loaded. An access token gets a fixed mask, so that the URL
 * is still recognised after the token changes. Other secrets may tell sources apart, so their mask includes a digest.
 */
export function urlMasker({ fetchedSecrets = [], run }: TaskContext, template: string, mode: ProcessMode) {
  // Even an access token may be all that tells sources apart: in a loop over accounts (a step in a loop has a label
  // such as "accounts[2]/import"), or in the mode that loads each URL only once, if the URL has no date.
  const needsDigest = run?.step.includes('[') || (mode === 'add-new-only' && !hasDatePlaceholder(template));
  const secrets = new Set(
    fetchedSecrets.flatMap((secret) => [secret, encodeURIComponent(Buffer.from(secret).toString())]),
  );
  return (address: string) =>
    address.replace(/(?<=^|[/?&])([\w.-]+=)?([^/?&#]+)/g, (whole, name = '', value) => {
      if (!secrets.has(value)) return whole;
      return name + (authParameter.test(name) && !needsDigest ? secretMask : secretMask + sha256(value).slice(0, 12));
    });
}
