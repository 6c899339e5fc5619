// Decides what of a value may be shown.
import type { Matcher } from '../util/glob';
import { equal, isObject, type Json, type JsonObject, mapValues, someLeaf } from '../util/json';
import { isWhollyUnknown, SHOWN_UNKNOWN } from '../util/unknown';
import { type Field, fieldOf, isNameValue, isScalar, type ListField, type ObjectField } from './field';
import { isSecretName, MASK, maskName, maskWithin } from './mask';
import type { PrivilegeGain } from './privilege';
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
export function redactNode(node: Node, which: 'meaning' | 'written', name: string, policy: RedactionPolicy): Shown {
  const value = node[which];
  if (value === undefined) return undefined;
  if (node.children) return showChildren(node.field, node.children, name, policy);
  // A normalised value, such as a role's ARN, can give away the sensitive one that it came from.
  if (isSensitive(node.written, policy)) return HIDDEN;
  return showValue(node.field, value, name, policy);
}

function showChildren(field: Field, children: Map<string, Node>, name: string, policy: RedactionPolicy): Shown {
  const meaningful = [...children].filter(([, child]) => child.meaning !== undefined);
  if (field.type !== 'object') return meaningful.map(([, entry]) => showEntry(entry, policy));

  const value = children.get('value');
  const isJustNameAndValue = isNameValue(field) && meaningful.length === 2;
  if (value && isJustNameAndValue) return redactNode(value, 'meaning', name, policy);

  const shown = meaningful.map(
    ([id, child]) => [maskName(id), orMask(redactNode(child, 'meaning', id, policy))] as const,
  );
  return Object.fromEntries(shown);
}

function showEntry(entry: Node, policy: RedactionPolicy): Json {
  const shown = orMask(redactNode(entry, 'meaning', entry.key ?? '', policy));
  // In a whole list no path names the entry, so a bare value gets its name back.
  if (isNameValue(entry.field) && !isObject(shown)) {
    return { name: maskWithin(entry.key ?? null, 'name'), value: shown };
  }
  return shown;
}

function showValue(field: Field, value: Json, name: string, policy: RedactionPolicy): Shown {
  if (value === null) return null;
  if (isWhollyUnknown(value)) return SHOWN_UNKNOWN;
  if (isSensitive(value, policy)) return HIDDEN;
  if (field.type === 'list' && !field.hidden && Array.isArray(value)) return showList(field, value, name, policy);
  if (field.type === 'object' && isObject(value)) return showObject(field, value, policy);
  if (isSecretName(name)) return HIDDEN;
  if (mayHoldSecret(field, value) && !policy.reveal(name)) return HIDDEN;
  return maskWithin(value, name);
}

function showList(field: ListField, items: Json[], name: string, policy: RedactionPolicy): Json[] {
  return items.map((item) => {
    // A reordered list is given as its keys.
    if (field.key && typeof item === 'string') return maskWithin(item, field.key.description);
    return orMask(showValue(field.item, item, name, policy));
  });
}

function showObject(field: ObjectField, object: JsonObject, policy: RedactionPolicy): JsonObject {
  const shown = Object.entries(object).map(
    ([key, value]) => [maskName(key), orMask(showValue(fieldOf(field, key), value ?? null, key, policy))] as const,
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
export function hasSensitiveKey(list: Field, { meaning }: Node, policy: SensitiveValues): boolean {
  if (list.type !== 'list' || !list.key?.isValue || !policy.sensitive?.size || !isObject(meaning)) return false;
  const withoutSensitive = mapValues(meaning, (value) => (isSensitive(value, policy) ? MASK : value));
  return !equal(list.key.of(meaning), list.key.of(withoutSensitive));
}

/** The id of a child of `parent`, as a path may show it. */
export function shownId(parent: Field, id: string): string {
  return parent.type !== 'list' || parent.key?.description === 'name' ? maskName(id) : id;
}

/** Hides a gain's sensitive values. The names of containers and variables stay, as they do in the path of a change. */
export function redactGain(gain: PrivilegeGain, sensitive: ReadonlySet<string>): PrivilegeGain {
  if ('hostPath' in gain && sensitive.has(gain.hostPath)) return { ...gain, hostPath: MASK };
  if ('capability' in gain && sensitive.has(gain.capability)) return { ...gain, capability: MASK };
  return gain;
}
