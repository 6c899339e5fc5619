// Unknown values are holes. This keeps what is known around them: in texts, in lists, and in both branches of a condition.
import { unique } from '../../../core/util/collections';
import { byText, digestText } from '../../../core/util/json';
import {
  childrenOf,
  cluesOf,
  ExpressionError,
  HclObject,
  isPrimitive,
  isWhollyKnown,
  itemsOf,
  type TextPart,
  Unknown,
  type Value,
} from './value';

const identities = new WeakMap<object, string>();

function ingredientsOf(value: Exclude<Value, string | number | boolean | null>): readonly Value[] {
  if (value instanceof Unknown) return ['unknown', ...(value.clues.parts ?? value.from)];
  return value instanceof HclObject ? ['object', ...value.entries().flat()] : ['list', ...value];
}

/** The same for two values that are equal, or are made in the same way. */
export function identityOf(value: Value): string {
  if (value === null || isPrimitive(value)) return JSON.stringify(value);
  const known = identities.get(value);
  if (known !== undefined) return known;
  // One that is made from itself then does not loop.
  identities.set(value, 'itself');
  const identity = digestText(ingredientsOf(value).map(identityOf).join(), 16);
  identities.set(value, identity);
  return identity;
}

/** The addresses of the resources that the unknown parts of a value are taken from. */
export function originsOf(value: Value): string[] {
  const origins = new Set<string>();
  const seen = new Set<Value>([value]);
  // A set also goes through what is added to it meanwhile.
  for (const one of seen) {
    const { origin } = cluesOf(one);
    if (origin !== undefined) origins.add(origin);
    else for (const inner of one instanceof Unknown ? one.from : childrenOf(one)) seen.add(inner);
  }
  return [...origins];
}

/** What a template makes of its pieces. */
export function joinPieces(pieces: readonly Value[]): TextPart {
  const parts: TextPart[] = [];
  for (const piece of pieces.flatMap((one): readonly Value[] => cluesOf(one).parts ?? [one])) {
    if (!(piece instanceof Unknown) && !isPrimitive(piece)) throw new ExpressionError();
    const last = parts.at(-1);
    if (piece instanceof Unknown) parts.push(piece);
    else if (typeof last === 'string') parts[parts.length - 1] = last + String(piece);
    else if (piece !== '') parts.push(String(piece));
  }
  const [first = ''] = parts;
  if (parts.length <= 1 && typeof first === 'string') return first;
  return new Unknown(pieces, { parts, isPresent: parts.some(isPresent) });
}

export const isPresent = (value: Value): boolean =>
  value instanceof Unknown ? value.clues.isPresent === true : value !== null && value !== '';

/** An item of an open list that may stand for any number of items. */
export const isGap = (item: Value): boolean => item instanceof Unknown && !item.clues.parts;

/** A list of which the length is not known. */
export const openList = (items: readonly Value[]): Unknown => new Unknown(items, { items, isPresent: true });

/** The items of a list that may be open or wholly unknown. */
export function someItemsOf(list: Value): readonly Value[] | undefined {
  return list instanceof Unknown ? (list.clues.items ?? [list]) : itemsOf(list);
}

export function toSet(items: readonly Value[]): Value {
  // Unknown items may turn out to be equal, so a set of several has no known size.
  if (items.length > 1 && !items.every(isWhollyKnown)) return openList(items);
  const byKey = new Map(items.map((item) => [isPrimitive(item) ? String(item) : identityOf(item), item]));
  const sorted = [...byKey].sort(([a, first], [b, second]) =>
    typeof first === 'number' && typeof second === 'number' ? first - second : byText(a, b),
  );
  return new Set(sorted.map(([, item]) => item));
}

/** One turn of a `for` or a `for_each`. One that is not sure stands for any number of turns. */
export interface Turn {
  readonly key: Value;
  readonly value: Value;
  readonly isSure: boolean;
}

export function turnsOf(collection: Value): Turn[] {
  if (collection instanceof HclObject) {
    return collection.entries().map(([key, value]) => ({ key, value, isSure: !cluesOf(value).mayBeAbsent }));
  }
  if (collection instanceof Set) return [...collection].map((item) => ({ key: item, value: item, isSure: true }));
  if (Array.isArray(collection)) return collection.map((value, key) => ({ key, value, isSure: true }));
  if (!(collection instanceof Unknown)) throw new ExpressionError();

  return (someItemsOf(collection) ?? []).map((item) => {
    const key = new Unknown(['key', item]);
    if (!isGap(item)) return { key, value: item, isSure: true };
    return { key, value: cluesOf(item).member?.(key) ?? new Unknown(['item', item]), isSure: false };
  });
}

/** A field that is there only if something unknown holds. */
export const optionalField = (...from: Value[]): Unknown => new Unknown(from, { mayBeAbsent: true });

function eitherObject(reason: Value, first: HclObject, second: HclObject): HclObject {
  const fields = unique([...first.names(), ...second.names()]).map((name): [string, Value] => {
    const [a, b] = [first.get(name), second.get(name)];
    if (a === undefined || b === undefined) return [name, optionalField(reason, a ?? null, b ?? null)];
    return [name, either(reason, a, b)];
  });
  return new HclObject(fields);
}

/** Such as one container in both branches. */
function isSameEntry(first: Value | undefined, second: Value | undefined): boolean {
  if (first === undefined || second === undefined) return false;
  const keyOf = (entry: Value): Value => (entry instanceof HclObject ? (entry.get('name') ?? entry) : entry);
  return identityOf(keyOf(first)) === identityOf(keyOf(second));
}

/** What both lists start and end with, and a gap for the rest. */
function eitherList(reason: Value, first: readonly Value[], second: readonly Value[]): Value[] {
  const shortest = Math.min(first.length, second.length);
  let start = 0;
  while (start < shortest && isSameEntry(first[start], second[start])) start++;
  let end = 0;
  while (start + end < shortest && isSameEntry(first.at(-1 - end), second.at(-1 - end))) end++;

  const both = (index: number): Value => either(reason, first.at(index) ?? null, second.at(index) ?? null);
  const rests = [first, second].map((items) => items.slice(start, items.length - end));
  const gap = rests.flat().length > 0 ? [new Unknown([reason, ...rests])] : [];
  const head = Array.from({ length: start }, (_, index) => both(index));
  const tail = Array.from({ length: end }, (_, index) => both(index - end));
  return [...head, ...gap, ...tail];
}

const isList = (value: Value): boolean => Array.isArray(value) || cluesOf(value).items !== undefined;

const isText = (value: Value): value is TextPart =>
  typeof value === 'string' || (cluesOf(value).parts ?? cluesOf(value).choices) !== undefined;

/** What holds for both values. `reason` is the unknown thing that chooses between them. */
export function either(reason: Value, first: Value, second: Value): Value {
  if (identityOf(first) === identityOf(second)) return first;
  if (first instanceof HclObject && second instanceof HclObject) return eitherObject(reason, first, second);
  if (isList(first) && isList(second)) {
    return openList(eitherList(reason, someItemsOf(first) ?? [], someItemsOf(second) ?? []));
  }
  return new Unknown([reason, first, second], {
    isPresent: isPresent(first) && isPresent(second),
    choices: isText(first) && isText(second) ? [first, second] : undefined,
    mayBeAbsent: cluesOf(first).mayBeAbsent ?? cluesOf(second).mayBeAbsent,
  });
}

/** False of an object with a field that may not be there. */
export const hasKnownSize = (collection: Value): boolean =>
  !(collection instanceof HclObject) || !childrenOf(collection).some((field) => cluesOf(field).mayBeAbsent);

/** What a collection has under a key that is not known. */
export function anyOf(key: Value, values: readonly Value[]): Value {
  if (values.length === 0) throw new ExpressionError();
  return values.reduce((common, value) => either(key, common, value));
}
