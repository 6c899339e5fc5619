// Reads a definition along the field table, keeping what was written beside what it means.
import { equal, isObject, type Json, type JsonObject, mapValues, setOwn, stableJson } from '../../util/json';
import { isUnknown } from '../../util/unknown';
import { canonicalOrder, ID_SEPARATOR, indexEntries, keyText } from './entries';
import {
  defaultOf,
  defaultText,
  type Field,
  type FieldContext,
  fieldOf,
  type IgnoredField,
  type IgnoreReason,
  isNameValue,
  isScalar,
  type ListField,
  type ObjectField,
  OPAQUE,
  type ScalarField,
} from './field';
import { toInteger } from './quirks';

export interface FieldNode {
  readonly field: Field;
  readonly written: Json | undefined;
  /** The canonical value. Undefined where it means the same as leaving the field out. */
  meaning: Json | undefined;
  /** Why the meaning is not what was written. */
  ignoreReason?: IgnoreReason;
  /** An object's fields, or a list's entries by id, in written order. */
  children?: Map<string, FieldNode>;
  /** A list entry's key. */
  key?: string;
}

const NO_PARENT: JsonObject = {};

export const EMPTY: IgnoreReason = { cause: 'empty', reason: 'null or empty is the same as absent' };
export const REORDERED: IgnoreReason = { cause: 'order', reason: 'order does not matter here' };
const TERRAFORM_BLANK: IgnoreReason = { cause: 'empty', reason: 'Terraform writes "" for a value that is not set' };
const RETYPED: IgnoreReason = { cause: 'spelling', reason: 'the same value, in quotes on one side' };

/** Sets every property, so that all nodes have one shape: that keeps comparisons fast. */
function makeNode(
  field: Field,
  written: Json | undefined,
  meaning: Json | undefined,
  ignoreReason?: IgnoreReason,
  children?: Map<string, FieldNode>,
): FieldNode {
  return { field, written, meaning, ignoreReason, children, key: undefined };
}

/**
 * `parent` is the object around the value, as written. `twin` is the node at the same place in a definition that was read
 * in the same context. Most of two revisions is alike, and a list that is need not be read again.
 */
export function readNode(
  field: Field,
  written: Json | undefined,
  context: FieldContext,
  parent: JsonObject,
  twin?: FieldNode,
): FieldNode {
  if (field.type === 'list' && twin?.field === field && equal(written, twin.written)) return twin;
  if (written === undefined) return makeNode(field, written, undefined);
  if (field.type === 'ignored') return makeNode(field, written, undefined, field);
  const isEmpty = written === null || (Array.isArray(written) && written.length === 0);
  if (isEmpty) return makeNode(field, written, undefined, EMPTY);
  if (isUnknown(written)) return makeNode(field, written, written);

  const node = readValue(field, written, context, parent, twin);
  if (field.default === undefined || node.meaning === undefined) return node;
  if (!equal(node.meaning, defaultOf(field, context, parent))) return node;

  node.meaning = undefined;
  // "TCP" equals the default only because of how ECS reads it, so that is the better explanation.
  if (node.ignoreReason?.cause !== 'spelling') {
    node.ignoreReason = { cause: 'default', reason: `the default is ${defaultText(field)}` };
  }
  return node;
}

function readValue(
  field: Exclude<Field, IgnoredField>,
  written: Json,
  context: FieldContext,
  parent: JsonObject,
  twin: FieldNode | undefined,
): FieldNode {
  if (isScalar(field) && typeof written !== 'object') return readScalar(field, written, context, parent);
  if (field.type === 'object' && isObject(written)) return readObject(field, written, context, parent, twin);
  if (field.type === 'list' && Array.isArray(written)) return readList(field, written, context, twin);
  // The field is not in the table, or its value has another shape than the table gives it.
  return makeNode(OPAQUE, written, withoutNulls(written), EMPTY);
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  return mapValues(value, (inner) => (inner === null ? undefined : withoutNulls(inner)));
}

function toFieldType(field: ScalarField, value: string | number | boolean): Json {
  if (field.type === 'integer') return toInteger(value);
  if (field.type === 'boolean') {
    if (value === 'true') return true;
    if (value === 'false') return false;
    return value;
  }
  // A fraction stays a number: its parser has already lost the difference between 1.10 and 1.1.
  const hasOneSpelling = typeof value === 'boolean' || Number.isSafeInteger(value);
  return hasOneSpelling ? String(value) : value;
}

function readScalar(
  field: ScalarField,
  written: string | number | boolean,
  context: FieldContext,
  parent: JsonObject,
): FieldNode {
  if (written === '' && field.blank !== 'value') {
    if (context.terraform) return makeNode(field, written, undefined, TERRAFORM_BLANK);
    if (field.blank === 'unset') return makeNode(field, written, undefined, EMPTY);
  }

  const value = toFieldType(field, written);
  if (field.ignoredWhen?.test(value, context, parent)) return makeNode(field, written, undefined, field.ignoredWhen);

  if (field.spelling && typeof value === 'string') {
    const meaning = field.spelling.normalize(value, context);
    if (meaning !== value) {
      return makeNode(field, written, meaning, { cause: 'spelling', reason: field.spelling.reason });
    }
  }
  return makeNode(field, written, value, value === written ? undefined : RETYPED);
}

function readObject(
  field: ObjectField,
  written: JsonObject,
  context: FieldContext,
  parent: JsonObject,
  twin?: FieldNode,
): FieldNode {
  const children = new Map<string, FieldNode>();
  let meaning: JsonObject | undefined;
  let hasUnlistedField = false;
  for (const name of Object.keys(written)) {
    const child = readNode(fieldOf(field, name), written[name], context, written, twin?.children?.get(name));
    children.set(name, child);
    if (child.meaning === undefined) continue;
    if (child.field === OPAQUE) hasUnlistedField = true;
    meaning ??= {};
    setOwn(meaning, name, child.meaning);
  }

  // A field that the table does not know may give the block an effect after all.
  if (meaning && !hasUnlistedField && field.ignoredWhen?.test(meaning, context, parent)) {
    const node = makeNode(field, written, undefined, field.ignoredWhen);
    node.key = keyText(meaning.name);
    return node;
  }

  meaning ??= meaningOfEmptyBlock(field, written);
  return makeNode(field, written, meaning, meaning ? undefined : EMPTY, children);
}

/** The meaning of a block in which no field means anything. */
function meaningOfEmptyBlock(field: ObjectField, written: JsonObject): JsonObject | undefined {
  if (field.countsWhenEmpty) return {};
  if (!field.whenOnlyDefaults) return undefined;
  const hasDefaults = Object.values(written).some((value) => value !== null && value !== undefined);
  return hasDefaults ? { ...field.whenOnlyDefaults } : undefined;
}

function readList(field: ListField, written: Json[], context: FieldContext, twin?: FieldNode): FieldNode {
  const twins = twin?.children?.values();
  const items = written.map((item) => readNode(field.item, item, context, NO_PARENT, twins?.next().value));
  if (field.key) {
    const { byId, meaning } = indexEntries(field, items);
    return makeNode(field, written, meaning.length > 0 ? meaning : undefined, EMPTY, byId);
  }

  let meaning = items.map((item) => item.meaning ?? item.written ?? null);
  let ignoreReason = items.find((item) => item.ignoreReason)?.ignoreReason;
  if (field.order === 'set') {
    meaning = canonicalSet(field, meaning);
    ignoreReason ??= REORDERED;
  }
  const isMalformed = items.some((item) => item.field !== field.item);
  return makeNode(isMalformed ? OPAQUE : field, written, meaning, ignoreReason);
}

const sortKey = (value: Json): string => (typeof value === 'string' ? value : stableJson(value));

function canonicalSet(field: ListField, values: Json[]): Json[] {
  if (values.length <= 1) return values;
  // Of repeats the last is kept, since among contradicting options the last wins.
  const distinct = new Map<string, Json>();
  for (const value of values) {
    const json = stableJson(value);
    distinct.delete(json);
    distinct.set(json, value);
  }
  return canonicalOrder([...distinct.values()], sortKey, field.orderCountsWhen);
}

/** The path of a node's child: `containerDefinitions[web].environment[LOG_LEVEL]`, `dockerLabels[team]`. */
export function childPath(path: string, { field }: FieldNode, id: string): string {
  const isListOrMap = field.type !== 'object' || field.others !== undefined;
  if (isListOrMap) return `${path}[${id.replace(ID_SEPARATOR, '#')}]`;
  if (isNameValue(field) && id === 'value') return path;
  return path === '' ? id : `${path}.${id}`;
}
