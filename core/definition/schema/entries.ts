// Gives each entry of a keyed list an id, by which it is matched with an entry of the other definition.
import { groupBy } from '../../util/collections';
import { byText, isObject, type Json, stableJson } from '../../util/json';
import { shownText } from '../../util/unknown';
import type { IgnoreReason, ListField, OrderConflict } from './field';
import type { FieldNode } from './tree';

/** The key of an entry that has none. */
export const MISSING_KEY = '?';
/** In an id, it separates the key from the number of an entry that shares its key with another. */
export const ID_SEPARATOR = '\u0000';

const REPEATED: IgnoreReason = { cause: 'order', reason: 'an identical entry is repeated' };

export interface Entries {
  /** In written order. */
  readonly byId: Map<string, FieldNode>;
  /** The canonical form of the list. */
  readonly meaning: Json[];
}

export function keyText(key: Json | undefined): string | undefined {
  if (typeof key === 'string' || typeof key === 'number') return shownText(String(key));
  return undefined;
}

export const keyOf = (entry: FieldNode): string => entry.key ?? MISSING_KEY;

const hasMeaning = (entry: FieldNode): boolean => entry.meaning !== undefined;
const byMeaning = (a: FieldNode, b: FieldNode): number => byText(stableJson(a.meaning), stableJson(b.meaning));

/** Sets each entry's `key`, and takes the meaning from an entry that only repeats another. */
export function indexEntries(field: ListField, entries: FieldNode[]): Entries {
  let byId = new Map<string, FieldNode>();
  for (const entry of entries) {
    if (isObject(entry.meaning)) entry.key = keyText(field.key?.of(entry.meaning));
    byId.set(keyOf(entry), entry);
  }

  let ordered = entries;
  const someShareAKey = byId.size < entries.length;
  if (someShareAKey) {
    byId = indexWithSharedKeys(field, entries);
    if (field.order === 'set') ordered = sortWithinKeys(entries);
  }

  const canonical = canonicalOrder(ordered.filter(hasMeaning), keyOf, field.orderCountsWhen);
  return { byId, meaning: canonical.map((entry) => entry.meaning ?? null) };
}

/** Sorts entries that share a key among themselves, leaving each key in the places that it had. */
function sortWithinKeys(entries: FieldNode[]): FieldNode[] {
  const groups = groupBy(entries.toSorted(byMeaning).reverse(), keyOf);
  return entries.map((entry) => groups.get(keyOf(entry))?.pop() ?? entry);
}

/** Of entries that share a key, the one that wins keeps the plain key as its id; the others get a number. */
function indexWithSharedKeys(field: ListField, entries: FieldNode[]): Map<string, FieldNode> {
  const ids = new Map<FieldNode, string>();
  for (const [key, group] of groupBy(entries, keyOf)) {
    const winnerFirst = field.order === 'set' ? group.toSorted(byMeaning) : group.toReversed();
    if (field.order === 'keyed') ignoreRepeats(winnerFirst);
    const ranked = [...winnerFirst.filter(hasMeaning), ...winnerFirst.filter((entry) => !hasMeaning(entry))];
    for (const [rank, entry] of ranked.entries()) {
      ids.set(entry, rank === 0 ? key : `${key}${ID_SEPARATOR}${rank + 1}`);
    }
  }
  return new Map(entries.map((entry) => [ids.get(entry) ?? keyOf(entry), entry]));
}

function ignoreRepeats(winnerFirst: FieldNode[]): void {
  const seen = new Set<string>();
  for (const entry of winnerFirst.filter(hasMeaning)) {
    const json = stableJson(entry.meaning);
    if (seen.has(json)) {
      entry.meaning = undefined;
      entry.ignoreReason = REPEATED;
      entry.children = undefined;
    }
    seen.add(json);
  }
}

/** Sorts by key, except that two entries whose keys conflict stay in the order in which they were written. */
export function canonicalOrder<T>(written: readonly T[], keyOf: (entry: T) => string, conflict?: OrderConflict): T[] {
  if (written.length < 2) return [...written];
  if (!conflict) return written.toSorted((a, b) => byText(keyOf(a), keyOf(b)));

  const keys = written.map((entry) => keyOf(entry));
  const lengths = conflict.chainLengths(keys);
  const placed = written.map((entry, index) => ({ entry, key: keys[index] ?? '', length: lengths[index] ?? 0 }));
  placed.sort((a, b) => a.length - b.length || byText(a.key, b.key));
  return placed.map(({ entry }) => entry);
}
