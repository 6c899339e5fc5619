// Takes a definition from a user of the library.
import type { JsonObject } from '../../util/json';

/** A task definition in the ECS API's shape: parsed JSON, or the AWS SDK's `TaskDefinition`. */
export type DefinitionInput =
  JsonObject | { readonly family?: string; readonly containerDefinitions?: readonly object[] };

/** The SDK gives times as Dates, all of them at the top level. They become the text that the AWS CLI prints. */
export function toJson(definition: DefinitionInput): JsonObject {
  const json: Record<string, unknown> = { ...definition };
  for (const name of Object.keys(json)) {
    const value = json[name];
    if (value instanceof Date) json[name] = value.toJSON();
  }
  return json as JsonObject;
}
