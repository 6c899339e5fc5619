// Walks two trees side by side and sorts their differences. No value is hidden yet: diff.ts does that.
import { lazy } from '../../util/collections';
import { asObject, equal, isObject, type Json, someLeaf } from '../../util/json';
import { holdsUnknown, isUnknown, UNKNOWN } from '../../util/unknown';
import { canonicalOrder, ID_SEPARATOR, keyOf, MISSING_KEY } from '../schema/entries';
import {
  defaultOf,
  type FieldContext,
  type IgnoreReason,
  isNameValue,
  isScalar,
  type ListField,
  type OrderConflict,
} from '../schema/field';
import { CONTAINERS } from '../schema/fields';
import { hasSensitiveKey, MASK, shownId } from '../schema/redact';
import { childPath, type FieldNode, REORDERED } from '../schema/tree';
import { findRenames } from './renames';
import { mayBeEntryOf, mustDiffer } from './unknown-values';

/** The name that `reveal` matches for a child: a variable's name, a map's key, or else the field's name. */
function childName(name: string, { field }: FieldNode, id: string): string {
  if (isNameValue(field) && id === 'value') return name;
  if (field.type === 'object') return id;
  const [key = id] = id.split(ID_SEPARATOR);
  return key;
}

/** Whether two keys that conflict have changed places. Both lists hold the same keys. */
function conflictingKeysSwapped(before: readonly string[], after: readonly string[], conflict: OrderConflict): boolean {
  return !equal(canonicalOrder(before, String, conflict), canonicalOrder(after, String, conflict));
}

/** The two nodes at one path. */
export interface Difference {
  readonly path: string;
  /** The path with any sensitive key hidden. */
  readonly shownPath: string;
  /** What `reveal` is matched against. */
  readonly name: string;
  readonly before: FieldNode;
  readonly after: FieldNode;
}

export interface IgnoredDifference {
  readonly difference: Difference;
  readonly why: IgnoreReason;
}

export interface Differences {
  readonly changes: Difference[];
  readonly ignored: IgnoredDifference[];
  /** Where a value is not known yet. */
  readonly unknown: Difference[];
}

export interface CompareOptions {
  readonly beforeContext: FieldContext;
  readonly afterContext: FieldContext;
  readonly sensitive?: ReadonlySet<string>;
  /** Whether the settings set aside the changes at a path. */
  readonly isIgnored: (path: string) => boolean;
}

interface TreeWalk extends Differences {
  readonly options: CompareOptions;
}

type Children = ReadonlyMap<string, FieldNode>;

const NO_CHILDREN: Children = new Map();
export const REWRITTEN: IgnoreReason = { cause: 'spelling', reason: 'the same meaning, written another way' };

export function compareTrees(before: FieldNode, after: FieldNode, options: CompareOptions): Differences {
  const walk: TreeWalk = { changes: [], ignored: [], unknown: [], options };
  compareChildren(walk, { path: '', shownPath: '', name: '', before, after });
  return walk;
}

/** Left out, or written in a way that means the same as that. */
const isUnset = (node: FieldNode): boolean => node.meaning === undefined;

/** Stands in for a node on the side that lacks it. */
const absent = ({ field }: FieldNode): FieldNode => ({ field, written: undefined, meaning: undefined });

/** Two values that are known only after apply may differ, even though they look alike. */
function haveSameMeaning(before: FieldNode, after: FieldNode): boolean {
  return equal(before.meaning, after.meaning) && !someLeaf(before.meaning, (leaf) => leaf === UNKNOWN);
}

/** A quick way past the bulk of a definition. Defaults depend on context, so the meanings must agree too. */
function isUntouched(before: FieldNode, after: FieldNode): boolean {
  return equal(before.written, after.written) && haveSameMeaning(before, after);
}

/** A block such as a health check, which switches a feature on. Its defaults apply only while it is there. */
function isFeatureBlock({ field }: FieldNode): boolean {
  if (field.type !== 'object') return false;
  return field.whenOnlyDefaults !== undefined || field.countsWhenEmpty === true || field.ignoredWhen !== undefined;
}

function canCompareChildren({ before, after }: Difference): boolean {
  if (before.children && after.children) return true;
  if (!before.children && !after.children) return false;
  // One side has no children. If it is unset it stands for an empty block, unless the feature is off on both sides.
  const childless = before.children ? after : before;
  const isOffOnBothSides = isUnset(before) && isUnset(after) && isFeatureBlock(childless);
  return isUnset(childless) && !isOffOnBothSides;
}

function compareNodes(walk: TreeWalk, pair: Difference): void {
  if (!canCompareChildren(pair)) {
    compareWhole(walk, pair);
    return;
  }

  const foundEarlier = walk.changes.length + walk.unknown.length;
  const ignoredEarlier = walk.ignored.length;
  compareChildren(walk, pair);
  const childrenDiffer = walk.changes.length + walk.unknown.length > foundEarlier;
  const childrenHaveNoise = walk.ignored.length > ignoredEarlier;

  const { before, after } = pair;
  const isSwitchedOnOrOff = isFeatureBlock(before) && isUnset(before) !== isUnset(after);
  if (isSwitchedOnOrOff) {
    // The defaults written in the block are part of that change, and it is a change even if they are all it holds.
    walk.ignored.length = ignoredEarlier;
    if (!childrenDiffer) compareWhole(walk, pair);
    return;
  }

  const isEmptyAgainstAbsent = isUnset(before) && isUnset(after) && !childrenDiffer && !childrenHaveNoise;
  if (isEmptyAgainstAbsent) compareWhole(walk, pair);
}

function compareWhole(walk: TreeWalk, pair: Difference): void {
  const { before, after } = pair;
  if (haveSameMeaning(before, after)) {
    if (equal(before.written, after.written)) return;
    walk.ignored.push({ difference: pair, why: bestReason(before, after) });
    return;
  }
  const isOpen = holdsUnknown(before.meaning) || holdsUnknown(after.meaning);
  if (isOpen && !mustDiffer(before, after)) walk.unknown.push(pair);
  else walk.changes.push(pair);
}

/** How well a node's reason explains a difference: a condition of its own field best, "empty" least. */
function reasonRank({ field, ignoreReason }: FieldNode): number {
  if (!ignoreReason) return 0;
  if (ignoreReason.cause === 'empty') return 1;
  if (isScalar(field) && ignoreReason === field.ignoredWhen) return 3;
  return 2;
}

function bestReason(before: FieldNode, after: FieldNode): IgnoreReason {
  const better = reasonRank(after) > reasonRank(before) ? after : before;
  return better.ignoreReason ?? REWRITTEN;
}

function compareChildren(walk: TreeWalk, parent: Difference): void {
  const holder = parent.before.children ? parent.before : parent.after;
  const { field } = holder;
  const childrenBefore = parent.before.children ?? NO_CHILDREN;
  let childrenAfter = parent.after.children ?? NO_CHILDREN;
  if (field.type === 'list') {
    compareOrder(walk, parent, field);
    const earlierIds = field === CONTAINERS ? renamedContainers(walk, parent) : renamedEntry(field, parent);
    childrenAfter = underEarlierIds(childrenAfter, earlierIds);
  }
  const compareEntry = field.type === 'list' ? entryComparer(walk, parent, field) : undefined;

  const compareChild = (id: string, before: FieldNode, after: FieldNode): void => {
    if (isUntouched(before, after)) return;
    const isKeyHidden = hasSensitiveKey(field, before, walk.options) || hasSensitiveKey(field, after, walk.options);
    const pair: Difference = {
      path: childPath(parent.path, holder, id),
      shownPath: childPath(parent.shownPath, holder, isKeyHidden ? MASK : shownId(field, id)),
      name: childName(parent.name, holder, id),
      before,
      after,
    };
    if (compareEntry) compareEntry(pair);
    else compareNodes(walk, withDefaultShown(walk, parent, pair));
  };

  // On a Map, forEach is faster than for...of, and these loops visit every node.
  childrenBefore.forEach((before, id) => compareChild(id, before, childrenAfter.get(id) ?? absent(before)));
  childrenAfter.forEach((after, id) => {
    if (!childrenBefore.has(id)) compareChild(id, absent(after), after);
  });
}

/** An entry that was added to a list or removed from it is one change, not one for each of its fields. */
function entryComparer(walk: TreeWalk, lists: Difference, field: ListField): (pair: Difference) => void {
  const testForBefore = lazy(() => mayBeEntryOf(field, lists.before));
  const testForAfter = lazy(() => mayBeEntryOf(field, lists.after));
  return (pair) => {
    const { before, after } = pair;
    const isAddedOrRemoved = isUnset(before) !== isUnset(after);
    if (!isAddedOrRemoved || isUnknown(before.meaning) || isUnknown(after.meaning)) {
      compareNodes(walk, pair);
      return;
    }

    // An entry whose key is not known yet may turn out to be one of those that seem to have come or gone.
    const mayBeOnBothSides = isUnset(before) ? testForBefore()(after) : testForAfter()(before);
    if (mayBeOnBothSides) walk.unknown.push(pair);
    else walk.changes.push(pair);
  };
}

/** Shows `retries: 3 -> 8` where one side relies on the default, rather than "added 8". */
function withDefaultShown({ options }: TreeWalk, parent: Difference, pair: Difference): Difference {
  const { before, after } = pair;
  if (isUnset(before) === isUnset(after)) return pair;
  if (isUnset(before)) return { ...pair, before: withDefault(before, parent.before, options.beforeContext) };
  return { ...pair, after: withDefault(after, parent.after, options.afterContext) };
}

function withDefault(node: FieldNode, parent: FieldNode, context: FieldContext): FieldNode {
  const isSwitchedOff = isUnset(parent) && isFeatureBlock(parent);
  if (isSwitchedOff) return node;
  return { ...node, meaning: defaultOf(node.field, context, asObject(parent.written)) };
}

/** The ids of the entries that both lists have, in the order of the first. */
function sharedIds(list: FieldNode, other: FieldNode): string[] {
  const ids: string[] = [];
  list.children?.forEach((entry, id) => {
    const match = other.children?.get(id);
    if (match && !isUnset(entry) && !isUnset(match)) ids.push(id);
  });
  return ids;
}

function keysOf(list: FieldNode, ids: readonly string[]): string[] {
  return ids.map((id) => {
    const entry = list.children?.get(id);
    return entry ? keyOf(entry) : MISSING_KEY;
  });
}

function compareOrder(walk: TreeWalk, lists: Difference, field: ListField): void {
  const idsBefore = sharedIds(lists.before, lists.after);
  const idsAfter = sharedIds(lists.after, lists.before);
  if (equal(idsBefore, idsAfter)) return;

  const keysBefore = keysOf(lists.before, idsBefore);
  const keysAfter = keysOf(lists.after, idsAfter);
  const entries = [...(lists.before.children?.values() ?? []), ...(lists.after.children?.values() ?? [])];
  const hidden = new Set(entries.filter((entry) => hasSensitiveKey(field, entry, walk.options)).map(keyOf));
  const asNode = (keys: string[]): FieldNode => {
    const shown = keys.map((key) => (hidden.has(key) ? MASK : key));
    return { field, written: shown, meaning: shown };
  };
  const reordering: Difference = { ...lists, before: asNode(keysBefore), after: asNode(keysAfter) };
  if (field.orderCountsWhen && conflictingKeysSwapped(keysBefore, keysAfter, field.orderCountsWhen)) {
    walk.changes.push(reordering);
  } else {
    walk.ignored.push({ difference: reordering, why: REORDERED });
  }
}

/** The id that one list has and the other lacks, if there is exactly one. */
function onlyExtraId(entries: Children, others: Children): string | undefined {
  const extra = [...entries.keys()].filter((id) => !others.has(id));
  return extra.length === 1 ? extra[0] : undefined;
}

function isRename(field: ListField, removed: Json | undefined, added: Json | undefined): boolean {
  if (!isObject(removed) || !isObject(added)) return false;
  if (field.key?.description !== 'name') return true;
  // A name is an identity, so an entry with another name is another entry unless all the rest agrees.
  return equal({ ...removed, name: '' }, { ...added, name: '' });
}

/** By an entry's later id, its earlier one. */
type EarlierIds = ReadonlyMap<string, string>;

const NO_RENAMES: EarlierIds = new Map();

/** When one entry went and one came, they are usually one entry with a new key. */
function renamedEntry(field: ListField, lists: Difference): EarlierIds {
  if (isNameValue(field.item)) return NO_RENAMES;
  const before = lists.before.children ?? NO_CHILDREN;
  const after = lists.after.children ?? NO_CHILDREN;
  const removedId = onlyExtraId(before, after);
  const addedId = onlyExtraId(after, before);
  if (removedId === undefined || addedId === undefined) return NO_RENAMES;
  if (!isRename(field, before.get(removedId)?.meaning, after.get(addedId)?.meaning)) return NO_RENAMES;
  return new Map([[addedId, removedId]]);
}

/** The ids of the entries that the other list lacks, by their meanings. */
function extraIds(list: FieldNode, other: FieldNode): Map<Json | undefined, string> {
  const extra = [...(list.children ?? [])].filter(([id]) => !other.children?.has(id));
  return new Map(extra.map(([id, entry]) => [entry.meaning, id]));
}

function renamedContainers({ options }: TreeWalk, { path, before, after }: Difference): EarlierIds {
  const addedIds = extraIds(after, before);
  if (addedIds.size === 0) return NO_RENAMES;
  const removedIds = extraIds(before, after);
  const earlierIds = new Map<string, string>();
  for (const [later, earlier] of findRenames(before.meaning, after.meaning)) {
    const addedId = addedIds.get(later);
    const removedId = removedIds.get(earlier);
    if (addedId === undefined || removedId === undefined) continue;
    // Otherwise a container could be added unseen, under the name of one that the settings ignore.
    if (!options.isIgnored(childPath(path, before, removedId))) earlierIds.set(addedId, removedId);
  }
  return earlierIds;
}

/** Puts each renamed entry under its earlier id, so that the two are compared field by field. */
function underEarlierIds(entries: Children, earlierIds: EarlierIds): Children {
  if (earlierIds.size === 0) return entries;
  return new Map([...entries].map(([id, entry]) => [earlierIds.get(id) ?? id, entry]));
}
