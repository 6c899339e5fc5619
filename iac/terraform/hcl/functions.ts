// HCL's operators, and the functions that Terraform modules use to pass values on. Each gives undefined when it cannot tell.
import { equal, tryParse } from '../../../core/util/json';
import {
  ExpressionError,
  fromJson,
  HclObject,
  isPrimitive,
  itemsOf,
  originsOf,
  toBoolean,
  toNumber,
  toSet,
  Unknown,
  unknownsIn,
  type Value,
  valueToJson,
} from './value';

type HclFunction = (...inputs: Value[]) => Value | undefined;

function merge(...objects: Value[]): Value | undefined {
  const given = objects.filter((object) => object !== null);
  if (!given.every((object) => object instanceof HclObject)) return undefined;
  return new HclObject(given.flatMap((object) => object.entries()));
}

function lookup(object: Value, key: Value, fallback?: Value): Value | undefined {
  if (!(object instanceof HclObject) || !isPrimitive(key)) return undefined;
  const found = object.get(String(key));
  return found === undefined ? fallback : found;
}

function concat(...lists: Value[]): Value | undefined {
  return lists.every((list) => Array.isArray(list)) ? lists.flat() : undefined;
}

/** An unknown item may be a list, of any length. */
function flatten(list: Value): Value | undefined {
  const flat = (value: Value): Value[] => itemsOf(value)?.flatMap(flat) ?? [value];
  const items = flat(list);
  return items.some((item) => item instanceof Unknown) ? undefined : items;
}

function length(value: Value): Value | undefined {
  if (typeof value === 'string') return [...new Intl.Segmenter().segment(value)].length;
  return value instanceof HclObject ? value.names().length : itemsOf(value)?.length;
}

/** The ARN or name of a resource is never empty, even while it is unknown. */
function coalesce(...values: Value[]): Value | undefined {
  const first = values.find((value) => value !== null && value !== '');
  if (first === undefined) throw new ExpressionError();
  return first instanceof Unknown && first.origins.length === 0 ? undefined : first;
}

function one(list: Value): Value | undefined {
  const items = itemsOf(list);
  return items && items.length <= 1 ? (items[0] ?? null) : undefined;
}

function element(list: Value, position: Value): Value | undefined {
  const index = toNumber(position);
  return Array.isArray(list) && index !== undefined ? list[index % list.length] : undefined;
}

function scalarsOf(list: Value): Value[] | undefined {
  const items = itemsOf(list);
  return items?.every((item) => item === null || isPrimitive(item)) ? items : undefined;
}

function join(separator: Value, list: Value): Value | undefined {
  const items = itemsOf(list);
  return typeof separator === 'string' && items?.every(isPrimitive) ? items.join(separator) : undefined;
}

/** Between slashes, the text to find is a regular expression of Go's. */
function replace(text: Value, found: Value, replacement: Value): Value | undefined {
  if (typeof text !== 'string' || typeof found !== 'string' || typeof replacement !== 'string') return undefined;
  return /^\/.*\/$/.test(found) ? undefined : text.replaceAll(found, () => replacement);
}

function jsonencode(value: Value): Value {
  if (value instanceof Unknown) return new Unknown(value.origins);
  if (unknownsIn(value).length > 0) return new Unknown(originsOf(value), value);
  return JSON.stringify(valueToJson(value));
}

function jsondecode(text: Value): Value | undefined {
  if (text instanceof Unknown) return text.encodes;
  const json = typeof text === 'string' ? tryParse(text) : undefined;
  return json === undefined ? undefined : fromJson(json);
}

function toset(list: Value): Value | undefined {
  const items = itemsOf(list);
  return items && toSet(items);
}

export const FUNCTIONS = new Map<string, HclFunction>(
  Object.entries<HclFunction>({
    coalesce,
    concat,
    element,
    flatten,
    join,
    jsondecode,
    jsonencode,
    length,
    lookup,
    merge,
    one,
    replace,
    toset,
    compact: (list) => scalarsOf(list)?.filter((item) => item !== null && item !== ''),
    contains: (list, value) => (isPrimitive(value) ? scalarsOf(list)?.includes(value) : undefined),
    keys: (object) => (object instanceof HclObject ? object.names() : undefined),
    values: (object) => (object instanceof HclObject ? object.entries().map(([, value]) => value) : undefined),
    lower: (text) => (typeof text === 'string' ? text.toLowerCase() : undefined),
    upper: (text) => (typeof text === 'string' ? text.toUpperCase() : undefined),
    tolist: itemsOf,
    tomap: (object) => (object instanceof HclObject ? object : undefined),
    tonumber: toNumber,
    tostring: (value) => (isPrimitive(value) ? String(value) : undefined),
  }),
);

const ON_NUMBERS = new Map<string, (a: number, b: number) => Value>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['%', (a, b) => a % b],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);

/** Terraform also compares the types of collections, which are not kept here. So it can only tell that two differ. */
function areEqual(a: Value, b: Value): boolean | undefined {
  if (a instanceof Unknown || b instanceof Unknown) return undefined;
  if (a === null || b === null || isPrimitive(a) || isPrimitive(b)) return a === b;
  if (unknownsIn([a, b]).length > 0) return undefined;
  return equal(valueToJson(a), valueToJson(b)) ? undefined : false;
}

const not = (value: boolean | undefined): boolean | undefined => (value === undefined ? undefined : !value);

/** `decisive` is the value with which one side settles it: false for `&&`, true for `||`. */
function logical(sides: readonly Value[], decisive: boolean): boolean | undefined {
  const values = sides.map(toBoolean);
  if (values.includes(decisive)) return decisive;
  return values.includes(undefined) ? undefined : !decisive;
}

export function operate(operator: string, operands: readonly Value[]): Value | undefined {
  const [left = null, right = null] = operands;
  if (operator === '!') return not(toBoolean(left));
  if (operator === '==') return areEqual(left, right);
  if (operator === '!=') return not(areEqual(left, right));
  if (operator === '&&' || operator === '||') return logical(operands, operator === '||');
  const isNegation = operands.length === 1;
  const [a, b] = (isNegation ? [0, left] : operands).map(toNumber);
  return a === undefined || b === undefined ? undefined : ON_NUMBERS.get(operator)?.(a, b);
}
