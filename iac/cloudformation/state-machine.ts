// A state machine's definition is JSON with CloudFormation's functions in it, often in the middle of a string.
import { asObject, digest, type JsonObject, mapTexts } from '../../core/util/json';
import { fillGaps } from '../../core/util/unknown';

/**
 * The same resolved properties, with each unknown part of the definition moved into `DefinitionSubstitutions`. The
 * definition can then be parsed, and still says where each state's task definition comes from.
 */
export function withPlainDefinition(properties: JsonObject): JsonObject {
  const substitutions = { ...asObject(properties.DefinitionSubstitutions) };

  function toVariable(unknown: string): string {
    const name = digest(unknown);
    substitutions[name] = unknown;
    return `\${${name}}`;
  }

  const toPlain = (text: string): string => fillGaps(text, toVariable);
  const { Definition = null, DefinitionString = null } = properties;
  return {
    ...properties,
    Definition: mapTexts(Definition, toPlain),
    DefinitionString: mapTexts(DefinitionString, toPlain),
    DefinitionSubstitutions: substitutions,
  };
}
