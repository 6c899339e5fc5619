// Finds text that an infrastructure tool leaves behind when a value is used before it is resolved.
import { clip } from '../format/words';
import { leadingWithin } from '../util/fit';
import { isObject, type Json } from '../util/json';
import { childPath } from './path';
import { shownId } from './redact';
import type { Node } from './tree';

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

/** A list's items, or an object's keys and values. */
function partsOf(value: Json | undefined): (Json | undefined)[] {
  if (Array.isArray(value)) return value;
  if (isObject(value)) return Object.entries(value).flat();
  return [];
}

export function placeholderIn(value: Json | undefined): PlaceholderKind | undefined {
  if (typeof value === 'string' || typeof value === 'number') {
    const [kind] = PATTERNS.find(([, pattern]) => pattern.test(String(value))) ?? [];
    return kind;
  }
  for (const part of partsOf(value)) {
    const kind = placeholderIn(part);
    if (kind) return kind;
  }
  return undefined;
}

/** As many as may be stored, which is always at least one. */
export function limitPlaceholders(placeholders: readonly Placeholder[]): Placeholder[] {
  const first = placeholders.slice(0, MAX_PLACEHOLDERS);
  const clipped = first.map(({ path, kind }) => ({ path: clip(path, MAX_PATH_LENGTH), kind }));
  return leadingWithin(clipped, MAX_BYTES);
}

/** Each placeholder, at the deepest path that holds it. */
export function findPlaceholders(node: Node, path = ''): Placeholder[] {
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
