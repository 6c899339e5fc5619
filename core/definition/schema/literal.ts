// Tells the values that ECS will get as they are written from those that a tool has yet to fill in.
import { isObject, type Json, type JsonObject } from '../../util/json';
import { isUnknown } from '../../util/unknown';
import { placeholderIn } from './placeholders';

/** `${X}`, `$X`, `{{ x }}`, `<X>`, `%X%`, `@X@` and `__X__`. */
const PLACEHOLDER_MARK = /[$<{%]|@\w+@|__\w+__/;

/** A scalar as text, unless it is unknown or holds a placeholder. */
export function literalText(value: Json | undefined): string | undefined {
  if (value === undefined || typeof value === 'object' || isUnknown(value)) return undefined;
  const text = String(value);
  return PLACEHOLDER_MARK.test(text) || placeholderIn(text) ? undefined : text;
}

export const isAbsent = (value: Json | undefined): boolean => value === undefined || value === null || value === '';

/** A CloudFormation macro, such as Fn::Transform, may add any key to the object that holds it. */
export function isWhole(value: Json): value is JsonObject {
  if (!isObject(value)) return false;
  for (const key in value) {
    if (key.startsWith('Fn::')) return false;
  }
  return true;
}

/** A list's entries, unless the list or one of them is not known. */
export function allEntries(list: Json | undefined): JsonObject[] | undefined {
  if (isAbsent(list)) return [];
  if (!Array.isArray(list)) return undefined;
  const entries = list.filter((entry) => entry !== null);
  return entries.every(isWhole) ? entries : undefined;
}

/** The names of the entries, unless one is not known, and so could be any. */
export function allNames(entries: readonly JsonObject[] | undefined): string[] | undefined {
  const names = entries?.map(({ name }) => literalText(name));
  return names?.every((name) => name !== undefined) ? names : undefined;
}
