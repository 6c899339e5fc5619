// Finds text that an infrastructure tool has yet to fill in, and tells it from values that ECS will get as they are written.
import { leadingWithin } from '../../util/collections';
import { isObject, type Json, type JsonObject } from '../../util/json';
import { isUnknown } from '../../util/unknown';
import { clip } from '../../util/words';
import { shownId } from './redact';
import { childPath, type FieldNode } from './tree';

export type PlaceholderKind = 'Pulumi Output' | 'CDK token' | 'JavaScript object';

export interface Placeholder {
  readonly path: string;
  readonly kind: PlaceholderKind;
}

const MAX_PLACEHOLDERS = 20;
const MAX_PATH_LENGTH = 600;
const MAX_BYTES = 5000;

const PATTERNS: readonly (readonly [PlaceholderKind, RegExp])[] = [
  [
    'Pulumi Output',
    /Calling (\[to(String|JSON)\]|__str__) on an \[?Output[<[]T|pulumi\.output\.Output object at|Pulumi\.Output`1|^__pulumiOutput$/i,
  ],
  ['CDK token', /[$#]\{(Tf)?Token\[[^\]]{1,200}\]\}|-1\.888154\d+e\+289/],
  ['JavaScript object', /\[object (Object|Promise)\]/],
];

/** That of `${Token[x]}`. Most keys and values are shorter, and need no search. */
const MIN_LENGTH = 11;
/** One search clears nearly every text. */
const ANY_PATTERN = new RegExp(PATTERNS.map(([, { source }]) => source).join('|'), 'i');

function placeholderInText(text: string): PlaceholderKind | undefined {
  if (text.length < MIN_LENGTH || !ANY_PATTERN.test(text)) return undefined;
  for (const [kind, pattern] of PATTERNS) {
    if (pattern.test(text)) return kind;
  }
  return undefined;
}

/** It looks at an object's keys too. */
export function placeholderIn(value: Json | undefined): PlaceholderKind | undefined {
  if (typeof value === 'string') return placeholderInText(value);
  // The CDK's token for a number is a huge negative one.
  if (typeof value === 'number') return value < 0 ? placeholderInText(String(value)) : undefined;
  let kind: PlaceholderKind | undefined;
  if (Array.isArray(value)) {
    for (const item of value) kind ??= placeholderIn(item);
  } else if (isObject(value)) {
    for (const key in value) kind ??= placeholderInText(key) ?? placeholderIn(value[key]);
  }
  return kind;
}

/** As many as may be stored, which is always at least one. */
export function limitPlaceholders(placeholders: readonly Placeholder[]): Placeholder[] {
  const first = placeholders.slice(0, MAX_PLACEHOLDERS);
  const clipped = first.map(({ path, kind }) => ({ path: clip(path, MAX_PATH_LENGTH), kind }));
  return leadingWithin(clipped, MAX_BYTES);
}

/** Each placeholder, at the deepest path that holds it. */
export function findPlaceholders(node: FieldNode, path = ''): Placeholder[] {
  const isMetadata = node.field.type === 'ignored' && node.field.cause !== 'discarded';
  if (isMetadata) return [];
  const kind = placeholderIn(node.written);
  if (!kind) return [];

  const children = [...(node.children ?? [])];
  const deeper = children.flatMap(([id, child]) =>
    findPlaceholders(child, childPath(path, node, shownId(node.field, id))),
  );
  if (deeper.length > 0 || path === '') return deeper;
  return [{ path, kind }];
}

/** `${X}`, `$X`, `{{ x }}`, `<X>`, `%X%`, `@X@` and `__X__`. */
const PLACEHOLDER_MARK = /[$<{%]|@\w+@|__\w+__/;

/** A scalar as text, unless it is unknown or holds a placeholder. */
export function literalText(value: Json | undefined): string | undefined {
  if (value === undefined || typeof value === 'object' || isUnknown(value)) return undefined;
  const text = String(value);
  return PLACEHOLDER_MARK.test(text) || placeholderIn(text) ? undefined : text;
}

export const isAbsent = (value: Json | undefined): boolean => value === undefined || value === null || value === '';

/** A CloudFormation macro, such as Fn::Transform, may add any key to the object that holds it. So may an unknown key. */
export function isWhole(value: Json): value is JsonObject {
  if (!isObject(value)) return false;
  for (const key in value) {
    if (key.startsWith('Fn::') || isUnknown(key)) return false;
  }
  return true;
}

/** A list's entries, unless the list or one of them is not known. */
export function allEntries(list: Json | undefined): JsonObject[] | undefined {
  if (isAbsent(list)) return [];
  if (!Array.isArray(list)) return undefined;
  const entries = list.filter((entry) => entry !== null);
  return entries.every(isWhole) ? entries : undefined;
}

/** The names of the entries, unless one is not known, and so could be any. */
export function allNames(entries: readonly JsonObject[] | undefined): string[] | undefined {
  const names = entries?.map(({ name }) => literalText(name));
  return names?.every((name) => name !== undefined) ? names : undefined;
}
