import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import type { JsonSchema } from '../../core/api/json-schema.ts';
import type { Content, OpenApi, Operation, Parameter } from '../../core/api/openapi.ts';
import { replaysReply } from '../../core/api/replays.ts';
import { page } from '../../core/api/responses/fields.ts';
import { responseSchemas } from '../../core/api/responses.ts';
import { basePath, formatQuery, idempotencyHeader, type Route, successStatuses } from '../../core/api/route.ts';
import { routesByTag } from '../../core/api/routes.ts';
import manifest from '../../package.json' with { type: 'json' };
import { toJsonSchema } from './json-schemas.ts';

const introduction = [
  'Send `Authorization: Bearer KEY`. The key determines the tenant. Resources of another tenant return 404.',
  'Resources are addressed by name. `PUT` creates (201) or replaces (200), and `GET` returns a definition in the form that `PUT` accepts. A body is JSON, or YAML with that content type, and unknown fields are rejected. Responses may gain fields in later releases.',
  'A list is `{items, nextCursor}`. An error is a `Problem`, and a 429 or 503 that can be retried has `Retry-After`.',
  'Durations are written `500ms`, `30s`, `5m`, `2h` or `7d`, and instants in ISO 8601.',
].join('\n\n');

const securitySchemes = {
  key: { type: 'http', scheme: 'bearer', description: "A tenant's API key, or a token that one was exchanged for." },
  operator: { type: 'http', scheme: 'bearer', description: "The operator's key." },
};

/** Builds an operation's id. For example, `GET /jobs/{name}/status` becomes `getJobsByNameStatus`. */
const operationId = (method: string, path: string) =>
  method.toLowerCase() +
  path.replace(/[/-](\{?)(\w)(\w*)\}?/g, (_, brace, first, rest) => `${brace && 'By'}${first.toUpperCase()}${rest}`);

/** A boolean or a list arrives as text, but is documented as the type that it is parsed into. */
function parsedType(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodOptional) return parsedType(schema.unwrap() as z.ZodType);
  if (schema instanceof z.ZodDefault) return parsedType(schema.unwrap() as z.ZodType).default(schema.def.defaultValue);
  const isConverted = schema instanceof z.ZodPipe && ['array', 'boolean'].includes(schema.out._zod.def.type);
  return isConverted ? (schema.out as z.ZodType) : schema;
}

/** Returns an empty object, which is later filled with the JSON Schema of `schema`. */
type Describe = (schema: z.ZodType) => JsonSchema;

function queryParameters(shape: z.ZodObject['shape'], describe: Describe, listsAreJson: boolean): Parameter[] {
  return Object.entries<z.ZodType>(shape).map(([name, declared]) => {
    const parsed = parsedType(declared);
    const isList = parsed.def.type === 'array' || parsed.def.type === 'record';
    const schema = describe(parsed);
    return {
      name,
      in: 'query',
      description: isList ? (listsAreJson ? 'Written as JSON.' : 'Comma-separated.') : undefined,
      required: !declared.safeParse(undefined).success || undefined,
      ...(isList && listsAreJson
        ? { content: { 'application/json': { schema } } }
        : { schema, explode: isList ? false : undefined }),
    };
  });
}

function describeParameters(method: string, path: string, route: Route, describe: Describe): Parameter[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']): Parameter => {
    const description = name === 'path' ? 'May contain slashes.' : undefined;
    return { name, in: 'path', required: true, description, schema: describe(route.params?.[name] ?? z.string()) };
  });
  const inHeaders = Object.entries({ ...route.headers, ...(replaysReply(method, route) && idempotencyHeader) }).map(
    ([name, description]): Parameter => ({ name, in: 'header', description, schema: { type: 'string' } }),
  );
  if (route.access === 'browser' && method === 'POST') {
    const description = 'Any value. It protects against cross-site requests.';
    inHeaders.push({ name: 'Millrace-Client', in: 'header', required: true, description, schema: { type: 'string' } });
  }
  return [
    ...inPath,
    ...queryParameters(route.query?.shape ?? {}, describe, false),
    ...queryParameters(route.options?.schema.shape ?? {}, describe, true),
    ...inHeaders,
  ];
}

const jsonContent = (schema: JsonSchema, orAsYaml: boolean): Content => ({
  'application/json': { schema },
  ...(orAsYaml && { 'application/yaml': { schema } }),
});

function describeRequestBody({ body, rawBody }: Route, describe: Describe): Operation['requestBody'] {
  if (rawBody) return { required: false, content: { [rawBody]: {} } };
  return body && { required: !body.safeParse({}).success, content: jsonContent(describe(body), true) };
}

function describeResponses(route: Route, describe: Describe): Operation['responses'] {
  const schema = route.list ? page(responseSchemas[route.list]) : route.response && responseSchemas[route.response];
  const file = route.file ? { [route.file]: {} } : undefined;
  const content = schema ? jsonContent(describe(schema), route.query === formatQuery) : file;
  const problem = { 'application/problem+json': { schema: describe(responseSchemas.Problem) } };
  const successes = successStatuses(route).map((status) => [status, { description: STATUS_CODES[status], content }]);
  return { ...Object.fromEntries(successes), default: { description: 'An error', content: problem } };
}

export function openApiDocument(): OpenApi {
  // All schemas are converted in one call at the end, so that they can share named schemas through `$ref`.
  const pending: [z.ZodType, JsonSchema][] = [];
  const describe: Describe = (schema) => pending[pending.push([schema, {}]) - 1]![1];
  const paths: OpenApi['paths'] = {};
  for (const [tag, routes] of Object.entries(routesByTag)) {
    for (const [key, route] of Object.entries<Route>(routes)) {
      const [method, path] = key.split(' ') as [string, string];
      const { access } = route;
      paths[path] ??= {};
      paths[path][method.toLowerCase()] = {
        operationId: operationId(method, path),
        summary: route.summary,
        description: route.notes,
        tags: [tag],
        security: typeof access === 'object' ? undefined : access === 'operator-key' ? [{ operator: [] }] : [],
        'x-role': typeof access === 'object' ? access.role : undefined,
        parameters: describeParameters(method, path, route, describe),
        requestBody: describeRequestBody(route, describe),
        responses: describeResponses(route, describe),
      };
    }
  }
  const all = z.object({ ...pending.map(([schema]) => schema) } as unknown as z.ZodRawShape);
  const { root, namedSchemas } = toJsonSchema(all, 'draft-2020-12', '#/components/schemas');
  for (const [at, [, placeholder]] of pending.entries()) Object.assign(placeholder, root.properties![at]);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Millrace API',
      version: manifest.version,
      description: introduction,
      license: { name: manifest.license, identifier: manifest.license },
    },
    servers: [{ url: basePath }],
    tags: Object.keys(routesByTag).map((name) => ({ name })),
    security: [{ key: [] }],
    paths,
    components: { schemas: namedSchemas, securitySchemes },
  };
}
