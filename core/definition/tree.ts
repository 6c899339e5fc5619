// Reads a definition along the field table, keeping what was written beside what it means.
import { groupBy } from '../util/collections';
import { byText, equal, isObject, type Json, type JsonObject, mapValues, stableJson } from '../util/json';
import { isUnknown } from '../util/unknown';
import {
  type Aside,
  type Context,
  defaultOf,
  defaultText,
  type Field,
  fieldOf,
  type ListField,
  type ObjectField,
  OPAQUE,
  type ScalarField,
} from './field';
import { canonicalOrder } from './ordering';
import { toInteger } from './quirks';

export interface Node {
  readonly field: Field;
  readonly written: Json | undefined;
  /** The canonical value. Undefined where it means the same as leaving the field out. */
  meaning: Json | undefined;
  /** Why the meaning is not what was written. */
  aside?: Aside;
  /** An object's fields, or a list's entries by identity, in written order. */
  children?: Map<string, Node>;
  /** A list entry's key. */
  key?: string;
}

export const EMPTY: Aside = { cause: 'empty', reason: 'null or empty is the same as absent' };
const BLANK: Aside = { cause: 'empty', reason: 'Terraform writes "" for a value that is not set' };
const RETYPED: Aside = { cause: 'spelling', reason: 'the same value, in quotes on one side' };
const REPEATED: Aside = { cause: 'order', reason: 'an identical entry is repeated' };
export const REORDERED: Aside = { cause: 'order', reason: 'order does not matter here' };

const node = (
  field: Field,
  written: Json | undefined,
  meaning: Json | undefined,
  aside?: Aside,
  children?: Map<string, Node>,
): Node => ({
  field,
  written,
  meaning,
  aside,
  children,
  key: undefined,
});

export function readNode(field: Field, written: Json | undefined, context: Context, parent: JsonObject): Node {
  if (written === undefined) return node(field, written, undefined);
  if (field.type === 'aside') return node(field, written, undefined, field);
  if (written === null || (Array.isArray(written) && written.length === 0))
    return node(field, written, undefined, EMPTY);
  if (isUnknown(written)) return node(field, written, written);

  const read = readValue(field, written, context);
  if (
    field.default !== undefined &&
    read.meaning !== undefined &&
    equal(read.meaning, defaultOf(field, context, parent))
  ) {
    read.meaning = undefined;
    if (read.aside?.cause !== 'spelling') {
      read.aside = { cause: 'default', reason: `the default is ${defaultText(field)}` };
    }
  }
  return read;
}

function readValue(field: Exclude<Field, { type: 'aside' }>, written: Json, context: Context): Node {
  if (field.type === 'object') return isObject(written) ? readObject(field, written, context) : readOpaque(written);
  if (field.type === 'list') return Array.isArray(written) ? readList(field, written, context) : readOpaque(written);
  return field.type === 'opaque' || typeof written === 'object'
    ? readOpaque(written)
    : readScalar(field, written, context);
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  return isObject(value) ? mapValues(value, (inner) => (inner === null ? undefined : withoutNulls(inner))) : value;
}

const readOpaque = (written: Json): Node => node(OPAQUE, written, withoutNulls(written), EMPTY);

function retype(field: ScalarField, value: string | number | boolean): Json | undefined {
  if (field.type === 'integer') return toInteger(value);
  if (field.type === 'boolean') return value === 'true' || value === 'false' ? value === 'true' : value;
  // A fraction stays a number: its parser has already lost the difference between 1.10 and 1.1.
  return typeof value === 'boolean' || Number.isSafeInteger(value) ? String(value) : value;
}

function readScalar(field: ScalarField, written: string | number | boolean, context: Context): Node {
  if (written === '' && context.terraform && !field.keepsBlank) return node(field, written, undefined, BLANK);
  const typed = retype(field, written);
  if (field.spelling && typeof typed === 'string') {
    const meaning = field.spelling.normalize(typed, context);
    if (meaning !== typed) return node(field, written, meaning, { cause: 'spelling', reason: field.spelling.reason });
  }
  return node(field, written, typed, typed === written ? undefined : RETYPED);
}

function readObject(field: ObjectField, written: JsonObject, context: Context): Node {
  const children = new Map<string, Node>();
  let meaning: JsonObject | undefined;
  for (const name of Object.keys(written)) {
    const child = readNode(fieldOf(field, name), written[name], context, written);
    children.set(name, child);
    if (child.meaning === undefined) continue;
    meaning ??= {};
    // Plain assignment would swallow a label named __proto__.
    if (name === '__proto__') meaning = { ...meaning, [name]: child.meaning };
    else meaning[name] = child.meaning;
  }
  if (meaning && field.voidWhen?.test(meaning)) {
    const holdsUnlisted = [...children.values()].some((child) => child.field === OPAQUE && child.meaning !== undefined);
    if (!holdsUnlisted)
      return {
        ...node(field, written, undefined, { cause: 'default', reason: field.voidWhen.reason }),
        key: labelOf(meaning.name),
      };
  }
  if (!meaning && field.countsWhenEmpty) meaning = {};
  if (!meaning && Object.values(written).some((value) => value !== null)) meaning = field.bare && { ...field.bare };
  return node(field, written, meaning, meaning ? undefined : EMPTY, children);
}

function readList(field: ListField, written: Json[], context: Context): Node {
  const items = written.map((item) => readNode(field.item, item, context, {}));
  if (field.key) return readEntries(field, written, items);
  const isMalformed = items.some((item) => item.field !== field.item);
  let meaning = items.map((item) => item.meaning ?? item.written ?? null);
  if (field.order === 'set' && meaning.length > 1) {
    // Of repeats the last is kept, since among contradicting options the last wins.
    const distinct = [...new Map(meaning.toReversed().map((item) => [stableJson(item), item])).values()].reverse();
    meaning = canonicalOrder(
      distinct,
      (item) => (typeof item === 'string' ? item : stableJson(item)),
      field.clash?.test,
    );
  }
  const aside = items.find((item) => item.aside)?.aside ?? (field.order === 'set' ? REORDERED : undefined);
  return node(isMalformed ? OPAQUE : field, written, meaning, aside);
}

function labelOf(key: Json | undefined): string | undefined {
  if (isUnknown(key)) return '(unknown)';
  return typeof key === 'string' || typeof key === 'number' ? String(key) : undefined;
}

const keyOf = (entry: Node): string => entry.key ?? '?';

function readEntries(field: ListField, written: Json[], items: Node[]): Node {
  let children = new Map<string, Node>();
  for (const item of items) {
    item.key ??= isObject(item.meaning) ? labelOf(field.key?.of(item.meaning)) : undefined;
    children.set(keyOf(item), item);
  }
  let entries = items;
  if (children.size < items.length) {
    const ids = identify(field, items);
    children = new Map(items.map((item) => [ids.get(item) ?? '', item]));
    if (field.order === 'set') entries = inGroupOrder(items);
  }
  const live = entries.filter((item) => item.meaning !== undefined);
  const meaning = canonicalOrder(live, keyOf, field.clash?.test).map((item) => item.meaning ?? null);
  return node(field, written, meaning.length > 0 ? meaning : undefined, EMPTY, children);
}

const byMeaning = (a: Node, b: Node): number => byText(stableJson(a.meaning), stableJson(b.meaning));

/** Sorts entries that share a key among themselves, leaving each key in the places that it had. */
function inGroupOrder(items: Node[]): Node[] {
  const groups = groupBy(items.toSorted(byMeaning).reverse(), keyOf);
  return items.map((item) => groups.get(keyOf(item))?.pop() ?? item);
}

/** Tells apart entries that share a key. The one that wins keeps the plain key; the others get a number. */
function identify(field: ListField, items: Node[]): Map<Node, string> {
  const ids = new Map<Node, string>();
  for (const [key, group] of groupBy(items, keyOf)) {
    const ranked = field.order === 'set' ? group.sort(byMeaning) : group.reverse();
    if (field.order === 'keyed') dropRepeats(ranked);
    ranked.sort((a, b) => Number(a.meaning === undefined) - Number(b.meaning === undefined));
    ranked.forEach((item, index) => ids.set(item, index === 0 ? key : `${key}\u0000${index + 1}`));
  }
  return ids;
}

function dropRepeats(winnerFirst: Node[]): void {
  const seen = new Set<string>();
  for (const item of winnerFirst.filter(({ meaning }) => meaning !== undefined)) {
    const text = stableJson(item.meaning);
    if (seen.has(text)) Object.assign(item, { meaning: undefined, aside: REPEATED, children: undefined });
    seen.add(text);
  }
}
