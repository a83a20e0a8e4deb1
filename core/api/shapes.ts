import type { z } from 'zod';
import type { Page } from '../page.ts';
import type { Answer, AnswerName } from './answers.ts';
import type { Api, RouteKey } from './routes.ts';

// The types of each route's parts, for both its handler and the client.

type PartsIn<Key> = Key extends `${string}{${infer Part}}${infer Rest}` ? Part | PartsIn<Rest> : never;

export type ParamsOf<Key extends RouteKey> = {
  [Part in PartsIn<Key>]: Api[Key] extends { params: Record<Part, infer Schema> } ? z.output<Schema> : string;
};

export type QueryOf<Key extends RouteKey> = Api[Key] extends { query: infer Schema } ? z.output<Schema> : never;
export type BodyOf<Key extends RouteKey> = Api[Key] extends { body: infer Schema } ? z.output<Schema> : never;

export type OptionsOf<Key extends RouteKey> = Api[Key] extends { options: { schema: infer Schema } }
  ? z.output<Schema>
  : never;

export type AnswerOf<Key extends RouteKey> = Api[Key] extends { answer: infer Name extends AnswerName }
  ? Answer<Name>
  : Api[Key] extends { list: infer Name extends AnswerName }
    ? Page<Answer<Name>>
    : // biome-ignore lint/suspicious/noConfusingVoidType: it is what a handler that gives nothing returns
      void;
