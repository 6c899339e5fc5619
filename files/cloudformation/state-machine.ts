// A state machine's definition is JSON with CloudFormation's functions in it, often in the middle of a string.
import { asObject, digest, isObject, type Json, type JsonObject, mapValues } from '../../core/util/json';
import { callIn, isNoValue, textOf } from './intrinsics';

/**
 * The same properties, with each part of the definition that is not literal moved into `DefinitionSubstitutions`. The
 * definition can then be parsed, and still says which expression each state's task definition comes from.
 */
export function withPlainDefinition(properties: JsonObject): JsonObject {
  const substitutions = { ...asObject(properties.DefinitionSubstitutions) };

  function toVariable(expression: Json): string {
    const name = digest(expression);
    substitutions[name] = expression;
    return `\${${name}}`;
  }

  function toPlain(value: Json): Json | undefined {
    if (Array.isArray(value)) return value.map(toPlain).filter((item) => item !== undefined);
    if (!isObject(value)) return value;
    if (isNoValue(value)) return undefined;
    const [name, argument = null] = callIn(value) ?? [];
    if (name === undefined) return mapValues(value, toPlain);
    return name === 'Fn::ToJsonString' ? toPlain(argument) : textOf(value, toVariable);
  }

  const { Definition = null, DefinitionString = null } = properties;
  return {
    ...properties,
    Definition: toPlain(Definition),
    DefinitionString: toPlain(DefinitionString),
    DefinitionSubstitutions: substitutions,
  };
}
