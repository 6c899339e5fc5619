// Takes a definition from a user of the library.
import type { JsonObject } from '../util/json';

/** A task definition in the ECS API's shape: parsed JSON, or the AWS SDK's `TaskDefinition`. */
export type DefinitionInput =
  JsonObject | { readonly family?: string; readonly containerDefinitions?: readonly object[] };

/** The SDK gives times as Dates, all of them at the top level. They become the text that the AWS CLI prints. */
export function toJson(definition: DefinitionInput): JsonObject {
  const entries = Object.entries(definition).map(([name, value]: [string, unknown]) => [
    name,
    value instanceof Date ? value.toJSON() : value,
  ]);
  return Object.fromEntries(entries) as JsonObject;
}
