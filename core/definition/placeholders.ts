// Finds text that an infrastructure tool leaves behind when a value is used before it is resolved.
import { isObject, type Json } from '../util/json';
import { childPath } from './path';
import type { Node } from './tree';

export type PlaceholderKind = 'Pulumi Output' | 'CDK token' | 'JavaScript object';

export interface Placeholder {
  readonly path: string;
  readonly kind: PlaceholderKind;
}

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

/** Each placeholder, at the deepest path that holds it. */
export function findPlaceholders(node: Node, path = ''): Placeholder[] {
  const isMetadata = node.field.type === 'ignored' && node.field.cause !== 'discarded';
  if (isMetadata) return [];
  const kind = placeholderIn(node.written);
  if (!kind) return [];

  const children = [...(node.children ?? [])];
  const deeper = children.flatMap(([id, child]) => findPlaceholders(child, childPath(path, node, id)));
  if (deeper.length > 0 || path === '') return deeper;
  return [{ path, kind }];
}
