import type { ValueOf } from '../expression/formula.ts';
import { valueFromJson } from '../expression/value.ts';
import type { Project } from '../model/project.ts';
import type { SchemaOf, Surroundings } from './step-scope.ts';

/** A project sees only the variables that it declares, so that a mistyped column is caught when it is saved. */
export function surroundingsOf({ variables = {} }: Project, schemaOf: SchemaOf, ofRun?: ValueOf): Surroundings {
  const variable: ValueOf = (name) => {
    if (!Object.hasOwn(variables, name)) return undefined;
    const given = ofRun?.(name);
    return given === undefined ? valueFromJson(variables[name]!) : given;
  };
  return { schemaOf, variable };
}
