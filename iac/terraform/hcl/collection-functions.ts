// Terraform's functions on lists, sets, objects and numbers.
import { sum } from '../../../core/util/collections';
import { byText } from '../../../core/util/json';
import { requireSize } from './budget';
import {
  anyOf,
  hasKnownSize,
  identityOf,
  isGap,
  isPresent,
  openList,
  optionalField,
  someItemsOf,
  toSet,
} from './holes';
import { logical } from './operators';
import {
  childrenOf,
  cluesOf,
  ExpressionError,
  type HclFunction,
  HclObject,
  isPrimitive,
  isWhollyKnown,
  itemsOf,
  NOT_KNOWN,
  passOn,
  toBoolean,
  toNumber,
  Unknown,
  type Value,
} from './value';

const MAX_RANGE = 1024;

const knownItemsOf = (list: Value | undefined): Value[] | undefined =>
  list !== undefined && isWhollyKnown(list) ? itemsOf(list) : undefined;

const fieldsOf = (object: Value): [string, Value][] | undefined =>
  object instanceof HclObject && hasKnownSize(object) ? object.entries() : undefined;

const distinctOf = (items: readonly Value[]): Value[] => [
  ...new Map(items.map((item) => [identityOf(item), item])).values(),
];

function merge(...objects: Value[]): Value | undefined {
  const fields = new Map<string, Value>();
  for (const object of objects) {
    if (object === null) continue;
    if (!(object instanceof HclObject)) return undefined;
    for (const [name, value] of object.entries()) {
      const earlier = fields.get(name);
      const mayBeEarlier = cluesOf(value).mayBeAbsent && earlier !== undefined;
      fields.set(name, mayBeEarlier ? optionalField(earlier, value) : value);
    }
  }
  return new HclObject(fields);
}

function lookup(object: Value, key: Value, ...fallback: Value[]): Value | undefined {
  if (!(object instanceof HclObject)) return undefined;
  if (!isPrimitive(key)) return anyOf(key, [...childrenOf(object), ...fallback]);
  const [found] = [object.get(String(key)), ...fallback].filter((value) => value !== undefined);
  if (found === undefined) throw new ExpressionError();
  return cluesOf(found).mayBeAbsent ? undefined : found;
}

function concat(...lists: Value[]): Value {
  const items = lists.flatMap((list) => someItemsOf(list) ?? NOT_KNOWN);
  return lists.every((list) => Array.isArray(list)) ? items : openList(items);
}

/** An unknown item may be a list, of any length. */
function flatten(list: Value): Value {
  const flat = (value: Value): Value[] => (itemsOf(value) ?? cluesOf(value).items)?.flatMap(flat) ?? [value];
  const items = flat(list);
  return items.some(isGap) ? openList(items) : items;
}

function compact(list: Value): Value | undefined {
  const items = someItemsOf(list)?.filter((item) => item !== null && item !== '');
  if (!items || (!(list instanceof Unknown) && items.every(isPresent))) return items;
  return openList(items.map((item) => (isPresent(item) ? item : new Unknown([item]))));
}

function distinct(list: Value): Value | undefined {
  const items = someItemsOf(list);
  return items && (isWhollyKnown(list) ? distinctOf(items) : openList(distinctOf(items)));
}

function length(value: Value): Value | undefined {
  if (typeof value === 'string') return [...new Intl.Segmenter().segment(value)].length;
  if (value === null) throw new ExpressionError();
  return (fieldsOf(value) ?? itemsOf(value))?.length;
}

function coalesce(...values: Value[]): Value | undefined {
  const first = values.find((value) => value !== null && value !== '');
  if (first === undefined) throw new ExpressionError();
  return isPresent(first) ? first : new Unknown(values, { isPresent: true });
}

function coalescelist(...lists: Value[]): Value | undefined {
  const first = lists.find((list) => list !== null && itemsOf(list)?.length !== 0);
  if (first === undefined) throw new ExpressionError();
  return first instanceof Unknown ? undefined : first;
}

function contains(list: Value, wanted: Value): Value | undefined {
  const items = someItemsOf(list);
  if (!items || !isPrimitive(wanted)) return undefined;
  if (items.includes(wanted)) return true;
  // Terraform may convert a number and a text to one type first.
  const mayMatch = (item: Value): boolean =>
    item instanceof Unknown || (isPrimitive(item) && `${item}` === `${wanted}`);
  return items.some(mayMatch) ? undefined : false;
}

function one(list: Value): Value | undefined {
  const items = itemsOf(list);
  return items && items.length <= 1 ? (items[0] ?? null) : undefined;
}

function element(list: Value, position: Value): Value | undefined {
  const index = toNumber(position);
  if (!Array.isArray(list) || index === undefined) return undefined;
  if (list.length === 0) throw new ExpressionError();
  return list.at(index % list.length);
}

function index(list: Value, wanted: Value): Value | undefined {
  const position = isPrimitive(wanted) ? knownItemsOf(list)?.indexOf(wanted) : undefined;
  return position === -1 ? undefined : position;
}

function slice(list: Value, start: Value, end: Value): Value | undefined {
  const [from, to] = [toNumber(start), toNumber(end)];
  if (!Array.isArray(list) || from === undefined || to === undefined) return undefined;
  if (from < 0 || from > to || to > list.length) throw new ExpressionError();
  return list.slice(from, to);
}

function zipmap(keys: Value, values: Value): Value | undefined {
  const names = itemsOf(keys);
  const items = itemsOf(values);
  if (!names?.every(isPrimitive) || items?.length !== names.length) return undefined;
  return new HclObject(names.map((name, position) => [String(name), items[position] ?? null]));
}

function setproduct(...lists: Value[]): Value | undefined {
  let rows: Value[][] = [[]];
  for (const list of lists) {
    const items = itemsOf(list);
    if (!items) return undefined;
    requireSize(rows.length * items.length * lists.length);
    rows = rows.flatMap((row) => items.map((item) => [...row, item]));
  }
  return lists.some((list) => list instanceof Set) ? toSet(rows) : rows;
}

/** The items of the first set that the second has, or lacks. */
function filterSet(first: Value, second: Value, isShared: boolean): Value | undefined {
  const [items, others] = [knownItemsOf(first), knownItemsOf(second)];
  if (!items || !others) return undefined;
  const identities = new Set(others.map(identityOf));
  return toSet(items.filter((item) => identities.has(identityOf(item)) === isShared));
}

function toset(list: Value): Value | undefined {
  const items = itemsOf(list);
  return items ? toSet(items) : passOn(list);
}

function onNumbers(compute: (...numbers: number[]) => Value | undefined): HclFunction {
  return (...inputs) => {
    const numbers = inputs.map(toNumber);
    return numbers.length > 0 && numbers.every((number) => number !== undefined) ? compute(...numbers) : undefined;
  };
}

function range(...numbers: number[]): Value | undefined {
  const [start = 0, end = 0, step = end < start ? -1 : 1] = numbers.length === 1 ? [0, ...numbers] : numbers;
  const count = Math.ceil((end - start) / step);
  return count >= 0 && count <= MAX_RANGE ? Array.from({ length: count }, (_, at) => start + at * step) : undefined;
}

export const COLLECTION_FUNCTIONS: Readonly<Record<string, HclFunction>> = {
  coalesce,
  coalescelist,
  compact,
  concat,
  contains,
  distinct,
  element,
  flatten,
  index,
  length,
  lookup,
  merge,
  one,
  setproduct,
  slice,
  toset,
  zipmap,
  abs: onNumbers(Math.abs),
  ceil: onNumbers(Math.ceil),
  floor: onNumbers(Math.floor),
  max: onNumbers(Math.max),
  min: onNumbers(Math.min),
  range: onNumbers(range),
  sum: (list) => onNumbers((...numbers) => sum(numbers))(...(itemsOf(list) ?? [])),
  alltrue: (list) => logical(itemsOf(list) ?? [list], false),
  anytrue: (list) => logical(itemsOf(list) ?? [list], true),
  keys: (object) => fieldsOf(object)?.map(([name]) => name),
  values: (object) => fieldsOf(object)?.map(([, value]) => value),
  reverse: (list) => itemsOf(list)?.toReversed(),
  sort: (list) => knownItemsOf(list)?.filter(isPrimitive).map(String).sort(byText),
  setintersection: (first, second, ...more) => (more.length === 0 ? filterSet(first, second, true) : undefined),
  setsubtract: (first, second) => filterSet(first, second, false),
  setunion: (...sets) => toset(concat(...sets.map((set) => itemsOf(set) ?? set))),
  nonsensitive: (value) => value,
  tobool: (value) => toBoolean(value) ?? passOn(value),
  tolist: (list) => itemsOf(list) ?? passOn(list),
  tomap: (object) => (object instanceof HclObject ? object : passOn(object)),
  tonumber: (value) => (value === null ? null : toNumber(value)),
};
