// Decides what of a value may be shown.
import type { Matcher } from '../../util/glob';
import { equal, isObject, type Json, type JsonObject, mapValues, someLeaf } from '../../util/json';
import { isWhollyUnknown, SHOWN_UNKNOWN } from '../../util/unknown';
import { type Field, fieldOf, isNameValue, isScalar, type ListField, type ObjectField } from './field';
import { isSecretName, MASK, maskName, maskWithin } from './mask';
import type { Node } from './tree';

export interface SensitiveValues {
  /** Values that Terraform or Pulumi mark as sensitive. No `reveal` shows them. */
  readonly sensitive?: ReadonlySet<string>;
}

export interface RedactionPolicy extends SensitiveValues {
  readonly reveal: Matcher;
}

/** Returned in place of a value that is hidden as a whole. */
export const HIDDEN = Symbol('hidden');
export type Shown = Json | undefined | typeof HIDDEN;

export function isSensitive(value: Json | undefined, { sensitive }: SensitiveValues): boolean {
  if (!sensitive || sensitive.size === 0) return false;
  return someLeaf(value, (leaf) => sensitive.has(String(leaf)));
}

function orMask(shown: Shown): Json {
  if (shown === HIDDEN) return MASK;
  return shown ?? null;
}

/** A node's meaning, or its written value, as it may be shown. `name` is what `reveal` is matched against. */
export function redactNode(node: Node, which: 'meaning' | 'written', name: string, config: RedactionPolicy): Shown {
  const value = node[which];
  if (value === undefined) return undefined;
  if (node.children) return showChildren(node.field, node.children, name, config);
  // A normalised value, such as a role's ARN, can give away the sensitive one that it came from.
  if (isSensitive(node.written, config)) return HIDDEN;
  return showValue(node.field, value, name, config);
}

function showChildren(field: Field, children: Map<string, Node>, name: string, config: RedactionPolicy): Shown {
  const meaningful = [...children].filter(([, child]) => child.meaning !== undefined);
  if (field.type !== 'object') return meaningful.map(([, entry]) => showEntry(entry, config));

  const value = children.get('value');
  const isJustNameAndValue = isNameValue(field) && meaningful.length === 2;
  if (value && isJustNameAndValue) return redactNode(value, 'meaning', name, config);

  const shown = meaningful.map(
    ([id, child]) => [maskName(id), orMask(redactNode(child, 'meaning', id, config))] as const,
  );
  return Object.fromEntries(shown);
}

function showEntry(entry: Node, config: RedactionPolicy): Json {
  const shown = orMask(redactNode(entry, 'meaning', entry.key ?? '', config));
  // In a whole list no path names the entry, so a bare value gets its name back.
  if (isNameValue(entry.field) && !isObject(shown)) {
    return { name: maskWithin(entry.key ?? null, 'name'), value: shown };
  }
  return shown;
}

function showValue(field: Field, value: Json, name: string, config: RedactionPolicy): Shown {
  if (value === null) return null;
  if (isWhollyUnknown(value)) return SHOWN_UNKNOWN;
  if (isSensitive(value, config)) return HIDDEN;
  if (field.type === 'list' && !field.hidden && Array.isArray(value)) return showList(field, value, name, config);
  if (field.type === 'object' && isObject(value)) return showObject(field, value, config);
  if (isSecretName(name)) return HIDDEN;
  if (mayHoldSecret(field, value) && !config.reveal(name)) return HIDDEN;
  return maskWithin(value, name);
}

function showList(field: ListField, items: Json[], name: string, config: RedactionPolicy): Json[] {
  return items.map((item) => {
    // A reordered list is given as its keys.
    if (field.key && typeof item === 'string') return maskWithin(item, field.key.description);
    return orMask(showValue(field.item, item, name, config));
  });
}

function showObject(field: ObjectField, object: JsonObject, config: RedactionPolicy): JsonObject {
  const shown = Object.entries(object).map(
    ([key, value]) => [maskName(key), orMask(showValue(fieldOf(field, key), value ?? null, key, config))] as const,
  );
  return Object.fromEntries(shown);
}

/** Any text may be a secret where the table does not know the field, or the value has an unexpected shape. */
function mayHoldSecret(field: Field, value: Json): boolean {
  if (field.hidden) return true;
  if (isScalar(field) && typeof value !== 'object') return false;
  return someLeaf(value, (leaf) => typeof leaf === 'string');
}

/** Whether a list's entry has a key that is no name, such as a path or a port, and is made from a sensitive value. */
export function hasSensitiveKey(list: Field, { meaning }: Node, config: SensitiveValues): boolean {
  if (list.type !== 'list' || !list.key?.isValue || !config.sensitive?.size || !isObject(meaning)) return false;
  const withoutSensitive = mapValues(meaning, (value) => (isSensitive(value, config) ? MASK : value));
  return !equal(list.key.of(meaning), list.key.of(withoutSensitive));
}

/** The id of a child of `parent`, as a path may show it. */
export function shownId(parent: Field, id: string): string {
  return parent.type !== 'list' || parent.key?.description === 'name' ? maskName(id) : id;
}
