// The values that HCL expressions have.
import { unique } from '../../../core/util/collections';
import { byText, isObject, type Json, type JsonObject } from '../../../core/util/json';
import { UNKNOWN } from '../../../core/util/unknown';

type Scalar = string | number | boolean;
export type Value = Scalar | null | Value[] | Set<Value> | HclObject | Unknown;

/** A value that is known only after apply, is sensitive, or comes from something that is not evaluated. */
export class Unknown {
  constructor(
    /** The addresses of the resources that it is taken from. */
    readonly origins: readonly string[] = [],
    /** What it is the `jsonencode` of, where a part of that is known. */
    readonly encodes?: Value,
  ) {}
}

export const NOT_KNOWN = new Unknown();

/** An expression that Terraform too would fail on, which `try` and `can` catch. */
export class ExpressionError extends Error {}

/** An object or map. A field may be a function, which is called when it is first read. */
export class HclObject {
  private readonly fields: Map<string, Value | (() => Value)>;

  constructor(fields: Iterable<readonly [string, Value | (() => Value)]>) {
    this.fields = new Map(fields);
  }

  get(name: string): Value | undefined {
    const field = this.fields.get(name);
    if (typeof field !== 'function') return field;
    // A field that depends on itself then finds an unknown value, and does not loop.
    this.fields.set(name, NOT_KNOWN);
    const value = field();
    this.fields.set(name, value);
    return value;
  }

  /** In Terraform's order. */
  names(): string[] {
    return [...this.fields.keys()].sort(byText);
  }

  entries(): [string, Value][] {
    return this.names().map((name) => [name, this.get(name) ?? null]);
  }
}

export const isPrimitive = (value: Value | undefined): value is Scalar =>
  value !== undefined && typeof value !== 'object';

/** The items of a list or set. */
export function itemsOf(value: Value | undefined): Value[] | undefined {
  if (value instanceof Set) return [...value];
  return Array.isArray(value) ? value : undefined;
}

/** The keys and values that `for` and `for_each` go through. */
export function pairsOf(value: Value): [Value, Value][] | undefined {
  if (value instanceof HclObject) return value.entries();
  if (value instanceof Set) return [...value].map((item) => [item, item]);
  return Array.isArray(value) ? [...value.entries()] : undefined;
}

export function unknownsIn(value: Value): Unknown[] {
  if (value instanceof Unknown) return [value];
  return (pairsOf(value) ?? []).flatMap(([, inner]) => unknownsIn(inner));
}

export const originsOf = (value: Value): string[] => unique(unknownsIn(value).flatMap(({ origins }) => origins));

export function valueToJson(value: Value): Json {
  if (value instanceof Unknown) {
    return value.encodes === undefined ? UNKNOWN : JSON.stringify(valueToJson(value.encodes));
  }
  if (value instanceof HclObject) {
    return Object.fromEntries(value.entries().map(([name, inner]) => [name, valueToJson(inner)]));
  }
  if (value instanceof Set || Array.isArray(value)) return [...value].map(valueToJson);
  return value;
}

function fieldsFromJson(object: JsonObject, unknown: Unknown): HclObject {
  return new HclObject(Object.entries(object).map(([name, inner]) => [name, fromJson(inner ?? null, unknown)]));
}

/** `unknown` takes the place of each unknown part. */
export function fromJson(json: Json, unknown = NOT_KNOWN): Value {
  if (json === UNKNOWN) return unknown;
  if (Array.isArray(json)) return json.map((item) => fromJson(item, unknown));
  return isObject(json) ? fieldsFromJson(json, unknown) : json;
}

/** Unknown items may turn out to be equal, so a set of several has no known size. */
export function toSet(items: readonly Value[]): Value {
  if (items.length > 1 && items.some((item) => unknownsIn(item).length > 0)) return NOT_KNOWN;
  const byJson = new Map(
    items.map((item) => [isPrimitive(item) ? String(item) : JSON.stringify(valueToJson(item)), item]),
  );
  const sorted = [...byJson].sort(([a, first], [b, second]) =>
    typeof first === 'number' && typeof second === 'number' ? first - second : byText(a, b),
  );
  return new Set(sorted.map(([, item]) => item));
}

export function toNumber(value: Value | undefined): number | undefined {
  if (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  return typeof value === 'number' ? value : undefined;
}

export function toBoolean(value: Value | undefined): boolean | undefined {
  if (value === true || value === 'true') return true;
  return value === false || value === 'false' ? false : undefined;
}
