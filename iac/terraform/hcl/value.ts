// The values that HCL expressions have.
import { byText } from '../../../core/util/json';

type Scalar = string | number | boolean;

export type Value = Scalar | null | Value[] | Set<Value> | HclObject | Unknown;

export type TextPart = string | Unknown;

/** What is known of an unknown value. */
export interface Clues {
  /** The address of the resource whose attribute it is. */
  readonly origin?: string;
  /** It is neither null nor an empty text. */
  readonly isPresent?: boolean;
  /** It is a text with these literal and unknown parts. */
  readonly parts?: readonly TextPart[];
  /** It is one of these two texts. */
  readonly choices?: readonly [TextPart, TextPart];
  /** It is a list with these items. One that is wholly unknown may stand for any number of them. */
  readonly items?: readonly Value[];
  /** It is an object, or a list of instances, and this gives what it has under a key. */
  readonly member?: (key: Value) => Value;
  /** It may not be there at all, as an object's field or as the instances of a resource. */
  readonly mayBeAbsent?: boolean;
}

/** A value that is known only after apply, is sensitive, or comes from something that is not evaluated. */
export class Unknown {
  constructor(
    /** All that it is made from. Two that are made from the same are equal. */
    readonly from: readonly Value[],
    readonly clues: Clues = {},
  ) {}
}

/** Nothing says where it comes from, so it is not even equal to itself. */
export const NOT_KNOWN = new Unknown([]);

/** An expression that Terraform too would fail on, which `try` and `can` catch. */
export class ExpressionError extends Error {}

/** Gives undefined when it cannot tell. */
export type HclFunction = (...inputs: Value[]) => Value | undefined;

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

export const cluesOf = (value: Value | undefined): Clues => (value instanceof Unknown ? value.clues : {});

/** The items of a list or set. */
export function itemsOf(value: Value | undefined): Value[] | undefined {
  if (value instanceof Set) return [...value];
  return Array.isArray(value) ? value : undefined;
}

/** The values directly inside a list, a set or an object. */
export function childrenOf(value: Value): Value[] {
  return value instanceof HclObject ? value.entries().map(([, inner]) => inner) : (itemsOf(value) ?? []);
}

/** The same, or what is known to be inside an unknown value. */
export function knownChildrenOf(value: Value): readonly Value[] {
  const { parts, items, choices } = cluesOf(value);
  return parts ?? items ?? choices ?? childrenOf(value);
}

export const isWhollyKnown = (value: Value): boolean =>
  !(value instanceof Unknown) && childrenOf(value).every(isWhollyKnown);

export function toNumber(value: Value | undefined): number | undefined {
  if (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
  return typeof value === 'number' ? value : undefined;
}

export function toBoolean(value: Value | undefined): boolean | undefined {
  if (value === true || value === 'true') return true;
  return value === false || value === 'false' ? false : undefined;
}

/** Null, and an unknown value, go through every conversion as they are. */
export const passOn = (value: Value): Value | undefined =>
  value === null || value instanceof Unknown ? value : undefined;
