// The fields of a definition that the field table does not have, such as one that ECS has added since this release.
import { asList, isObject, type Json, type JsonObject } from '../../util/json';
import type { Field } from '../schema/field';
import { TASK_DEFINITION } from '../schema/fields';

function unlistedIn(field: Field, value: Json | undefined, path: string): string[] {
  if (field.type === 'list') return asList(value).flatMap((item) => unlistedIn(field.item, item, `${path}[]`));
  // The keys of a free map are the user's own.
  if (field.type !== 'object' || field.others || !isObject(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const innerPath = path === '' ? key : `${path}.${key}`;
    const known = field.fields.get(key);
    return known ? unlistedIn(known, inner, innerPath) : [innerPath];
  });
}

/** Their paths, which hold no name or value from the definition. */
export const unlistedFields = (definition: JsonObject): string[] => unlistedIn(TASK_DEFINITION, definition, '');
