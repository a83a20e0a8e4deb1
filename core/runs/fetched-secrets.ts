import { isSecretName } from '../access/masking.ts';
import { evaluateFormula } from '../expression/formula.ts';
import { formulasIn } from '../expression/template.ts';
import { valueFromJson } from '../expression/value.ts';
import { Fault } from '../fault.ts';
import type { Json, JsonObject } from '../json.ts';
import type { Job } from '../model/job.ts';
import { secretMask } from '../model/secret-mask.ts';
import { allSteps } from '../model/step.ts';
import type { Variables } from '../workflow/state.ts';
import { ruleForStep } from '../workflow/step-rules.ts';
import { flattenSteps, type StepView } from '../workflow/view.ts';
import { hideSecrets, secretFinder, secretVariants } from './typed-secrets.ts';

// A run stores fetched secrets, such as access tokens, unmasked for later steps and retries. API responses mask them.

/** Inside a field that is named like a secret, shorter strings such as `Bearer` are treated as settings. */
const minInnerLength = 16;
const maxTotalLength = 200_000;

/** Extracts the names and values from a form-encoded body, a signed URL or XML. */
function parseEmbeddedFields(text: string): [string, string][] {
  const query = /^(?:https?:[^\s?]*\?|\/[^\s?]*\?)?([\w.-]+=\S*)$/.exec(text)?.[1];
  if (query) return [...new URLSearchParams(query)];
  const inXml = /^\s*</.test(text) ? text.matchAll(/[<:\s]([\w.-]{1,100})(?:>([^<]+)<|="([^"]*)")/g) : [];
  return [...inXml].map(([, name, content, attribute]) => [name!, content ?? attribute!]);
}

/** Returns the strings in a value whose field names suggest a secret. */
export function findNamedSecrets(value: Json | undefined, name = '', isWithinSecret = false): string[] {
  const isSecret = isSecretName(name);
  if (typeof value === 'string') {
    const isInner = isWithinSecret && value.length >= minInnerLength && /^(value|key|id|data)$/i.test(name);
    const fields = parseEmbeddedFields(value).flatMap(([field, text]) => (isSecretName(field) ? [text] : []));
    return isSecret || isInner ? [value, ...fields] : fields;
  }
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => findNamedSecrets(item, name, isWithinSecret));
  return Object.entries(value).flatMap(([key, inner]) => findNamedSecrets(inner, key, isWithinSecret || isSecret));
}

const signInPath =
  /\/(?:(?:access|get|auth|o?auth2?)?[-_]?tokens?|log-?[io]n|sign[-_]?in|o?auth2?|authenticate|session)\/?(?:$|[?.])/i;

/** Returns the names of the steps that sign in to a service, judging by their URL or a password in their body. */
export const findSignInSteps = ({ steps }: Job) =>
  [...allSteps(steps)].flatMap(([step, path]) => {
    const [{ url = '', body } = {}] = ruleForStep(step).requests(step);
    const sendsPassword = /password|client_?secret|grant_type/i.test(JSON.stringify(body) ?? '');
    return sendsPassword || signInPath.test(`/${url}`) ? [String(path.at(-1))] : [];
  });

/** In a sign-in response, any long opaque string is treated as a token, except for addresses, times and scopes. */
export function findOpaqueTokens(value: Json | undefined, name = ''): string[] {
  if (typeof value === 'object' && value !== null)
    return Array.isArray(value) ? [] : Object.entries(value).flatMap(([key, inner]) => findOpaqueTokens(inner, key));
  if (typeof value !== 'string' || /scope|^(?:user|account|org\w*|tenant|client|request)_?id$/i.test(name)) return [];
  const fields = parseEmbeddedFields(value).filter(([, text]) => /[^=]/.test(text));
  if (fields.length > 0) return fields.flatMap(([field, text]) => findOpaqueTokens(text, field));
  const text = value.trim();
  return text.length >= minInnerLength && !/[\s@]|:\/\/|^\d{4}-\d\d-\d\d/.test(text) ? [text] : [];
}

const templatedParameters = (url = '') =>
  Object.fromEntries([...url.matchAll(/[?&]([\w.-]+)=(\$\{[^}]*\})/g)].map(([, name, text]) => [name, text]));

/** Returns the expressions whose values a job's steps send as credentials, even if no name suggests a secret. */
export function findCredentialFormulas({ steps }: Job): string[] {
  const requests = [...allSteps(steps)].flatMap(([step]) => ruleForStep(step).requests(step));
  const templates = requests.flatMap(({ url, headers = {}, body = null }) => [
    ...Object.entries(headers).flatMap(([name, text]) => (/auth|session|ticket/i.test(name) ? [text] : [])),
    ...findNamedSecrets([headers, body, templatedParameters(url)]),
  ]);
  return [...new Set(templates.flatMap(formulasIn))];
}

/** Evaluates credential expressions against one step's result and the variables, skipping any that fail. */
export function evaluateCredentials(formulas: string[], variables: Variables, steps: JsonObject): string[] {
  const known = new Map(Object.entries({ ...variables, steps: formulas.length > 0 ? valueFromJson(steps) : null }));
  return formulas.flatMap((formula) => {
    try {
      const value = evaluateFormula(formula, (name) => known.get(name) ?? null, { now: 0, timeZone: 'UTC' });
      // A formula that joins a scheme such as "Bearer " to a token that is still null returns only the scheme.
      return typeof value === 'string' && !/^\w+ $/.test(value) ? [value] : [];
    } catch (error) {
      if (error instanceof Fault) return [];
      throw error;
    }
  });
}

/** Keeps the newest secrets, up to a limit. A loop can fetch any number of tokens, and old ones have likely expired. */
export function mergeSecrets(known: string[] | undefined, found: string[]): string[] | undefined {
  if (found.length === 0) return known;
  let length = 0;
  return [...new Set([...found, ...(known ?? [])])].filter((secret) => {
    length += secret.length;
    return length <= maxTotalLength;
  });
}

/** The fields of a step's result that come from other systems. The other fields only name columns and datasets. */
export const externalResultFields = ({ body, variables }: JsonObject = {}): JsonObject => ({ body, variables });

/** Returns a function that copies a value with the secrets masked in each of its strings. */
export function createMasker(secrets: string[]) {
  const [whole, find] = [new Set(secrets), secretFinder(secretVariants(secrets))];
  function masked(value: unknown, name = ''): unknown {
    if (typeof value === 'string')
      return value && isSecretName(name) && whole.has(value) ? secretMask : hideSecrets(value, find(value));
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => masked(item, name));
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, masked(inner, key)]));
  }
  return masked as <Value>(value: Value) => Value;
}

interface MaskableView {
  message?: string;
  steps: Record<string, StepView>;
  variables: JsonObject;
}

/** Masks a run's view in place. A field that is named like a secret is masked even if the run recorded no secrets. */
export function maskRunView<View extends MaskableView>(view: View, known: string[] = []): View {
  const steps = flattenSteps(view.steps).map((step) => step.view);
  const scopes = [view, ...steps.flatMap(({ iterations = [] }) => iterations)];
  const secrets = [
    ...known,
    ...scopes.flatMap(({ variables }) => findNamedSecrets(variables)),
    ...steps.flatMap(({ result }) => (result ? findNamedSecrets(externalResultFields(result)) : [])),
  ];
  const masked = createMasker(secrets);
  for (const scope of scopes) scope.variables = masked(scope.variables);
  for (const each of [view, ...steps]) each.message &&= masked(each.message);
  for (const step of steps) {
    if (secrets.length > 0 || step.result?.body !== undefined || step.result?.variables)
      step.result &&= masked(step.result);
  }
  return view;
}
