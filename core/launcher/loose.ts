// Looks up a property whatever its case: AWS's APIs mix PascalCase and camelCase, even within one launcher.
import { parseReference, type Reference } from '../util/arn';
import { asList, isObject, type Json, someLeaf } from '../util/json';
import { isUnknown } from '../util/unknown';

/** Property names and list positions. */
export type Path = readonly (string | number)[];

/** A large plan folds the same few hundred names millions of times. */
const folded = new Map<string, string>();
const MAX_FOLDED_NAMES = 10_000;

/** The form in which all spellings of a name are equal. */
export function fold(name: string): string {
  const known = folded.get(name);
  if (known !== undefined) return known;
  const form = name.toLowerCase().replaceAll('_', '');
  if (folded.size < MAX_FOLDED_NAMES) folded.set(name, form);
  return form;
}

/** Most keys are ruled out by their first letter, which is quicker than folding them. */
function mayStartAlike(a: string, b: string): boolean {
  const LOWER_CASE_BIT = 0x20;
  return (a.charCodeAt(0) | LOWER_CASE_BIT) === (b.charCodeAt(0) | LOWER_CASE_BIT) || a.startsWith('_');
}

export function isSpellingOf(key: string, names: readonly string[]): boolean {
  for (const name of names) {
    if (key === name || (mayStartAlike(key, name) && fold(name) === fold(key))) return true;
  }
  return false;
}

/** The value under any of the names, in any spelling. Null and `""` count as absent; inside the unknown all is unknown. */
export function pick(holder: Json | undefined, ...names: string[]): Json | undefined {
  if (isUnknown(holder)) return holder;
  if (!isObject(holder)) return undefined;
  for (const key in holder) {
    if (!isSpellingOf(key, names)) continue;
    const value = holder[key];
    if (value !== null && value !== '') return value;
  }
  return undefined;
}

/** `pick`, along a path. */
export function dig(holder: Json | undefined, ...path: Path): Json | undefined {
  let value = holder;
  for (const step of path) value = typeof step === 'number' ? asList(value)[step] : pick(value, step);
  return value;
}

export function hasAll(object: Json, ...names: string[]): boolean {
  return isObject(object) && names.every((name) => pick(object, name) !== undefined);
}

/** A list's entries. A list that is unknown counts as one unknown entry. */
export function listItems(value: Json | undefined): Json[] {
  if (value !== undefined && isUnknown(value)) return [value];
  return asList(value);
}

const isAnyLeaf = (): boolean => true;

/** Whether there is a scalar anywhere in the value. */
export const isPresent = (value: Json | undefined): boolean => someLeaf(value, isAnyLeaf);

export const knownText = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && !isUnknown(value) ? value : undefined;

export function referenceAt(holder: Json | undefined, path: Path): Reference | undefined {
  const text = knownText(dig(holder, ...path));
  return text === undefined ? undefined : parseReference(text);
}
