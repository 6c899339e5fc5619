// Decides what of a value may be shown.
import type { Matcher } from '../util/glob';
import { asList, asObject, isObject, type Json, own, someLeaf } from '../util/json';
import { isUnknown } from '../util/unknown';
import { type Field, fieldOf, OPAQUE } from './field';
import type { PrivilegeGain } from './privilege';
import type { Node } from './tree';

export interface Secrecy {
  readonly reveal: Matcher;
  /** Values that Terraform or Pulumi mark as sensitive. No `reveal` shows them. */
  readonly sensitive?: ReadonlySet<string>;
}

export const HIDDEN = Symbol('hidden');
export type Shown = Json | undefined | typeof HIDDEN;

export const isSensitive = (value: Json | undefined, { sensitive }: Pick<Secrecy, 'sensitive'>): boolean =>
  sensitive !== undefined && sensitive.size > 0 && someLeaf(value, (leaf) => sensitive.has(String(leaf)));

const holdsText = (value: Json): boolean => someLeaf(value, (leaf) => typeof leaf === 'string');
const orMask = (shown: Shown): Json => (shown === HIDDEN ? '(hidden)' : (shown ?? null));

/** A node's meaning, or its written value, as it may be shown. Hidden parts of a larger value read "(hidden)". */
export function show(node: Node, which: 'meaning' | 'written', name: string, secrecy: Secrecy): Shown {
  const value = node[which];
  if (value === undefined) return value;
  // A normalised value, such as a role's ARN, can give away the sensitive one that it came from.
  if (isSensitive(node.written, secrecy) && !node.children) return HIDDEN;
  if (node.children) return showChildren(node, node.children, name, secrecy);
  return showValue(node.field, value, name, secrecy);
}

function showChildren(node: Node, children: Map<string, Node>, name: string, secrecy: Secrecy): Shown {
  const live = [...children].filter(([, child]) => child.meaning !== undefined);
  if (node.field.type !== 'object') return live.map(([, entry]) => orMask(showEntry(entry, secrecy)));
  const value = children.get('value');
  if (node.field.pair && value && live.length === 2) return show(value, 'meaning', name, secrecy);
  return Object.fromEntries(live.map(([id, child]) => [id, orMask(show(child, 'meaning', id, secrecy))]));
}

function showEntry(entry: Node, secrecy: Secrecy): Shown {
  const shown = show(entry, 'meaning', entry.key ?? '', secrecy);
  const isPair = entry.field.type === 'object' && entry.field.pair && !isObject(shown);
  return isPair ? { name: entry.key ?? null, value: orMask(shown) } : shown;
}

function showValue(field: Field, value: Json, name: string, secrecy: Secrecy): Shown {
  if (value === null) return value;
  if (isUnknown(value)) return '(unknown)';
  if (isSensitive(value, secrecy)) return HIDDEN;
  if (field.type === 'list' && !field.hidden && Array.isArray(value)) {
    // The keys of a reordered list come this way too, as plain text.
    const item = (entry: Json): Shown =>
      field.key && typeof entry === 'string' ? entry : showValue(field.item, entry, name, secrecy);
    return asList(value).map((entry) => orMask(item(entry)));
  }
  if (field.type === 'object' && isObject(value)) {
    const inner = (key: string): Json =>
      orMask(showValue(fieldOf(field, key), own(asObject(value), key) ?? null, key, secrecy));
    return Object.fromEntries(Object.keys(value).map((key) => [key, inner(key)]));
  }
  const isPlain = ['text', 'integer', 'boolean'].includes(field.type) && typeof value !== 'object';
  const isSecret = field.hidden ?? ((field === OPAQUE || !isPlain) && holdsText(value));
  return isSecret && !secrecy.reveal(name) ? HIDDEN : value;
}

/** Hides a gain's sensitive values. The names of containers and variables stay, as they do in the path of a change. */
export function redactGain(gain: PrivilegeGain, sensitive: ReadonlySet<string>): PrivilegeGain {
  if ('hostPath' in gain && sensitive.has(gain.hostPath)) return { ...gain, hostPath: '(hidden)' };
  if ('capability' in gain && sensitive.has(gain.capability)) return { ...gain, capability: '(hidden)' };
  return gain;
}
