// Decides what of a value may be shown. Even text that is shown may hold a secret: credentials in an image, or a value
// written into a name.
import type { Matcher } from '../../util/glob';
import { equal, isObject, type Json, type JsonObject, mapValues, someLeaf } from '../../util/json';
import { isWhollyUnknown, SHOWN_UNKNOWN, shownText } from '../../util/unknown';
import { type Field, fieldOf, isNameValue, isScalar, type ListField, type ObjectField } from './field';
import type { FieldNode } from './tree';

/** Stands for a hidden part of something that is shown. */
export const MASK = '(hidden)';

const DIGEST = /@sha(256|384|512):[^@/]*$/i;

/** `KEY=value` written as a name. Either side may be the secret: base64 text ends in `=`. */
export const isSecretName = (name: string): boolean => name.includes('=');

export const maskName = (name: string): string => (isSecretName(name) ? MASK : name);

/** The `user:password` before an image's registry, or `""`. A password may hold any character, `@` and `/` included. */
export function credentialsIn(image: Json | undefined): string {
  if (typeof image !== 'string') return '';
  const end = image.replace(DIGEST, '').lastIndexOf('@');
  return end < 0 ? '' : image.slice(0, end);
}

export function maskImage(image: string): string {
  const credentials = credentialsIn(image);
  return credentials === '' ? image : MASK + image.slice(credentials.length);
}

/** Masks the images and names in the value of a field, whatever shape it was given. */
function maskWithin(value: Json, fieldName: string): Json {
  if (Array.isArray(value)) return value.map((item) => maskWithin(item, fieldName));
  if (isObject(value)) {
    const entries = Object.entries(value).map(
      ([key, inner]) => [maskName(key), maskWithin(inner ?? null, key)] as const,
    );
    return Object.fromEntries(entries);
  }
  if (isSecretName(fieldName)) return MASK;
  if (typeof value !== 'string') return value;
  const text = shownText(value);
  if (fieldName === 'image') return maskImage(text);
  return fieldName === 'name' ? maskName(text) : text;
}

export interface SensitiveValues {
  /** Values that Terraform or Pulumi mark as sensitive. No `reveal` shows them. */
  readonly sensitive?: ReadonlySet<string>;
}

export interface Redaction extends SensitiveValues {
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
export function redactNode(node: FieldNode, which: 'meaning' | 'written', name: string, redaction: Redaction): Shown {
  const value = node[which];
  if (value === undefined) return undefined;
  if (node.children) return showChildren(node.field, node.children, name, redaction);
  // A normalised value, such as a role's ARN, can give away the sensitive one that it came from.
  if (isSensitive(node.written, redaction)) return HIDDEN;
  return showValue(node.field, value, name, redaction);
}

function showChildren(field: Field, children: Map<string, FieldNode>, name: string, redaction: Redaction): Shown {
  const meaningful = [...children].filter(([, child]) => child.meaning !== undefined);
  if (field.type !== 'object') return meaningful.map(([, entry]) => showEntry(entry, redaction));

  const value = children.get('value');
  const isJustNameAndValue = isNameValue(field) && meaningful.length === 2;
  if (value && isJustNameAndValue) return redactNode(value, 'meaning', name, redaction);

  const shown = meaningful.map(
    ([id, child]) => [maskName(id), orMask(redactNode(child, 'meaning', id, redaction))] as const,
  );
  return Object.fromEntries(shown);
}

function showEntry(entry: FieldNode, redaction: Redaction): Json {
  const shown = orMask(redactNode(entry, 'meaning', entry.key ?? '', redaction));
  // In a whole list no path names the entry, so a bare value gets its name back.
  if (isNameValue(entry.field) && !isObject(shown)) {
    return { name: maskWithin(entry.key ?? null, 'name'), value: shown };
  }
  return shown;
}

function showValue(field: Field, value: Json, name: string, redaction: Redaction): Shown {
  if (value === null) return null;
  if (isWhollyUnknown(value)) return SHOWN_UNKNOWN;
  if (isSensitive(value, redaction)) return HIDDEN;
  if (field.type === 'list' && !field.hidden && Array.isArray(value)) return showList(field, value, name, redaction);
  if (field.type === 'object' && isObject(value)) return showObject(field, value, redaction);
  if (isSecretName(name)) return HIDDEN;
  if (mayHoldSecret(field, value) && !redaction.reveal(name)) return HIDDEN;
  return maskWithin(value, name);
}

function showList(field: ListField, items: Json[], name: string, redaction: Redaction): Json[] {
  return items.map((item) => {
    // A reordered list is given as its keys.
    if (field.key && typeof item === 'string') return maskWithin(item, field.key.description);
    return orMask(showValue(field.item, item, name, redaction));
  });
}

function showObject(field: ObjectField, object: JsonObject, redaction: Redaction): JsonObject {
  const shown = Object.entries(object).map(
    ([key, value]) => [maskName(key), orMask(showValue(fieldOf(field, key), value ?? null, key, redaction))] as const,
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
export function hasSensitiveKey(list: Field, { meaning }: FieldNode, redaction: SensitiveValues): boolean {
  if (list.type !== 'list' || !list.key?.isValue || !redaction.sensitive?.size || !isObject(meaning)) return false;
  const withoutSensitive = mapValues(meaning, (value) => (isSensitive(value, redaction) ? MASK : value));
  return !equal(list.key.of(meaning), list.key.of(withoutSensitive));
}

/** The id of a child of `parent`, as a path may show it. */
export function shownId(parent: Field, id: string): string {
  return parent.type !== 'list' || parent.key?.description === 'name' ? maskName(id) : id;
}
