// Walks two trees side by side and sorts their differences. Nothing here is redacted yet: see diff.ts.
import { equal, isObject, type Json, type JsonObject, someLeaf, asObject } from '../util/json';
import { holdsUnknown, isUnknown, UNKNOWN } from '../util/unknown';
import { type Aside, type Context, defaultOf, type ListField } from './field';
import { clashSwapped } from './ordering';
import { childName, childPath } from './path';
import { type Node, REORDERED } from './tree';

export interface Difference {
  readonly path: string;
  readonly name: string;
  readonly before: Node;
  readonly after: Node;
}

export interface Differences {
  readonly changes: Difference[];
  readonly asides: (Difference & Aside)[];
  /** Paths at which a value is not known yet. */
  readonly unknown: string[];
}

interface Walk extends Differences {
  readonly contexts: readonly [Context, Context];
}

const REWRITTEN: Aside = { cause: 'spelling', reason: 'the same meaning, written another way' };

const absent = ({ field }: Node): Node => ({ field, written: undefined, meaning: undefined });
const isVoid = (node: Node): boolean => node.meaning === undefined;
const count = (walk: Walk): number => walk.changes.length + walk.unknown.length;

export function compareTrees(before: Node, after: Node, contexts: readonly [Context, Context]): Differences {
  const walk: Walk = { changes: [], asides: [], unknown: [], contexts };
  compareChildren(walk, { path: '', name: '', before, after });
  return walk;
}

const isNeverEqual = (value: Json | undefined): boolean => someLeaf(value, (leaf) => leaf === UNKNOWN);

/** A quick way past the bulk of a definition. Defaults depend on context, so the meanings must agree too. */
const isUntouched = (before: Node, after: Node): boolean =>
  equal(before.written, after.written) && equal(before.meaning, after.meaning) && !isNeverEqual(before.meaning);

/** A block such as a health check, whose defaults apply only while it is there. */
const isSwitch = ({ field }: Node): boolean =>
  field.type === 'object' && Boolean(field.bare ?? field.countsWhenEmpty ?? field.voidWhen);

function compare(walk: Walk, pair: Difference): void {
  const { before, after } = pair;
  const areBothVoid = isVoid(before) && isVoid(after);
  const opens = (node: Node): boolean =>
    node.children !== undefined || (isVoid(node) && !(areBothVoid && isSwitch(node)));
  if (!(before.children ?? after.children) || !opens(before) || !opens(after)) return compareWhole(walk, pair);

  const [found, asides] = [count(walk), walk.asides.length];
  compareChildren(walk, pair);
  const cameOrWent = isVoid(before) !== isVoid(after);
  if (cameOrWent && isSwitch(before)) walk.asides.length = asides;
  // What no child shows: a block that counts by being there, and an empty one against none.
  const isUnexplained =
    count(walk) === found && (cameOrWent ? isSwitch(before) : areBothVoid && walk.asides.length === asides);
  if (isUnexplained) compareWhole(walk, pair);
}

function compareWhole(walk: Walk, pair: Difference): void {
  const { before, after } = pair;
  if (equal(before.meaning, after.meaning) && !isNeverEqual(before.meaning)) {
    if (equal(before.written, after.written)) return;
    const { cause, reason } =
      [before.aside, after.aside].find((aside) => aside && aside.cause !== 'empty') ??
      before.aside ??
      after.aside ??
      REWRITTEN;
    walk.asides.push({ ...pair, cause, reason });
  } else if (holdsUnknown(before.meaning) || holdsUnknown(after.meaning)) {
    walk.unknown.push(pair.path);
  } else {
    walk.changes.push(pair);
  }
}

function compareChildren(walk: Walk, parent: Difference): void {
  const holder = parent.before.children ? parent.before : parent.after;
  const before = parent.before.children ?? new Map<string, Node>();
  let after = parent.after.children ?? new Map<string, Node>();
  const { field } = holder;
  if (field.type === 'list') {
    compareOrder(walk, parent, field);
    after = followRename(field, before, after);
  }
  const visit = (id: string, a: Node, b: Node): void => {
    if (isUntouched(a, b)) return;
    const pair = {
      path: childPath(parent.path, holder, id),
      name: childName(parent.name, holder, id),
      before: a,
      after: b,
    };
    if (field.type === 'object') compare(walk, withDefaults(walk, parent, pair));
    else if (isVoid(a) === isVoid(b) || isUnknown(a.meaning ?? b.meaning)) compare(walk, pair);
    else if (mayBeUnnamed(isVoid(a) ? before : after) || id === '(unknown)') walk.unknown.push(pair.path);
    else walk.changes.push(pair);
  };
  before.forEach((node, id) => visit(id, node, after.get(id) ?? absent(node)));
  for (const [id, node] of after) if (!before.has(id)) visit(id, absent(node), node);
}

/** An entry whose key is not known yet may turn out to be any of those that seem to have gone. */
const mayBeUnnamed = (entries: Map<string, Node>): boolean =>
  entries.has('(unknown)') || isUnknown(entries.get('?')?.meaning);

/** Shows `retries: 3 -> 8` where one side relies on the default, rather than "added 8". */
function withDefaults(walk: Walk, parent: Difference, pair: Difference): Difference {
  if (isVoid(pair.before) === isVoid(pair.after)) return pair;
  const side = isVoid(pair.before) ? 'before' : 'after';
  const [node, holder] = [pair[side], parent[side]];
  if (isVoid(holder) && isSwitch(holder)) return pair;
  const meaning = defaultOf(node.field, walk.contexts[side === 'before' ? 0 : 1], asObject(holder.written));
  return { ...pair, [side]: { ...node, meaning } };
}

/** The ids of the entries that both lists have, in the order of the first. */
function sharedIds(mine: Node, other: Node): string[] {
  const ids: string[] = [];
  mine.children?.forEach((entry, id) => {
    if (!isVoid(entry) && other.children?.get(id)?.meaning !== undefined) ids.push(id);
  });
  return ids;
}

function compareOrder(walk: Walk, { path, name, before, after }: Difference, field: ListField): void {
  const [idsBefore, idsAfter] = [sharedIds(before, after), sharedIds(after, before)];
  if (equal(idsBefore, idsAfter)) return;
  const keysOf = (ids: string[], list: Node): string[] => ids.map((id) => list.children?.get(id)?.key ?? '?');
  const [was, is] = [keysOf(idsBefore, before), keysOf(idsAfter, after)];
  const asList = (keys: string[]): Node => ({ field, written: keys, meaning: keys });
  if (field.clash && clashSwapped(was, is, field.clash.test))
    walk.changes.push({ path, name, before: asList(was), after: asList(is) });
  else walk.asides.push({ path, name, before: asList(was), after: asList(is), ...REORDERED });
}

/** When one entry went and one came, they are usually one entry with a new key: compare them field by field. */
function followRename(field: ListField, before: Map<string, Node>, after: Map<string, Node>): Map<string, Node> {
  if (field.item.type === 'object' && field.item.pair) return after;
  const only = (mine: Map<string, Node>, other: Map<string, Node>): [string, Node] | undefined => {
    const extra = [...mine].filter(([id]) => !other.has(id));
    return extra.length === 1 ? extra[0] : undefined;
  };
  const [gone, come] = [only(before, after), only(after, before)];
  const [old, fresh] = [gone?.[1].meaning, come?.[1].meaning];
  if (!gone || !come || !isObject(old) || !isObject(fresh)) return after;
  const unnamed = (entry: JsonObject): JsonObject => ({ ...entry, name: '' });
  if (field.key?.says === 'name' && !equal(unnamed(old), unnamed(fresh))) return after;
  return new Map([...after].map(([id, entry]) => [id === come[0] ? gone[0] : id, entry]));
}
