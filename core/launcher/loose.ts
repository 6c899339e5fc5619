// One launcher is spelt many ways: PascalCase, camelCase and snake_case; and Terraform wraps each block in a list.
import { asList, isObject, type Json } from '../util/json';
import { isUnknown } from '../util/unknown';

export const fold = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** The value under any of the names, in any spelling. Null and `""` count as absent; inside the unknown all is unknown. */
export function pick(holder: Json | undefined, ...names: string[]): Json | undefined {
  const block = Array.isArray(holder) ? holder[0] : holder;
  if (isUnknown(block)) return block;
  if (!isObject(block)) return undefined;
  const wanted = names.map(fold);
  return Object.entries(block).find(
    ([key, value]) => value !== null && value !== '' && wanted.includes(fold(key)),
  )?.[1];
}

export const dig = (holder: Json | undefined, ...path: string[]): Json | undefined =>
  path.reduce<Json | undefined>((inner, name) => pick(inner, name), holder);

/** A list's entries. A list that is unknown counts as one unknown entry. */
export const entriesOf = (value: Json | undefined): Json[] =>
  value !== undefined && isUnknown(value) ? [value] : asList(value);

export const isPresent = (value: Json | undefined): boolean =>
  value !== undefined && value !== null && (typeof value !== 'object' || Object.values(value).some(isPresent));

export const knownText = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && !isUnknown(value) ? value : undefined;
