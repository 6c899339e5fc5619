// Finds text that an infrastructure tool leaves behind when a value is used before it is resolved.
import { isObject, type Json } from '../util/json';
import { childPath } from './path';
import type { Node } from './tree';

export type PlaceholderKind = 'Pulumi Output' | 'CDK token' | 'JavaScript object';

export interface Placeholder {
  readonly path: string;
  readonly kind: PlaceholderKind;
}

const MARKS: readonly (readonly [PlaceholderKind, RegExp])[] = [
  [
    'Pulumi Output',
    /Calling (\[to(String|JSON)\]|__str__) on an \[?Output[<[]T|pulumi\.output\.Output object at|Pulumi\.Output`1|^__pulumiOutput$/i,
  ],
  ['CDK token', /[$#]\{(Tf)?Token\[[^\]]{1,200}\]\}|-1\.888154\d+e\+289/],
  ['JavaScript object', /\[object (Object|Promise)\]/],
];

export function placeholderIn(value: Json | undefined): PlaceholderKind | undefined {
  if (typeof value === 'string' || typeof value === 'number')
    return MARKS.find(([, mark]) => mark.test(String(value)))?.[0];
  const parts = isObject(value) ? Object.entries(value).flat() : Array.isArray(value) ? value : [];
  for (const part of parts) {
    const kind = placeholderIn(part);
    if (kind) return kind;
  }
  return undefined;
}

export function findPlaceholders(node: Node, path = ''): Placeholder[] {
  const isMetadata = node.field.type === 'aside' && node.field.cause !== 'discarded';
  const kind = isMetadata ? undefined : placeholderIn(node.written);
  if (!kind) return [];
  const inner = [...(node.children ?? [])].flatMap(([id, child]) => findPlaceholders(child, childPath(path, node, id)));
  return inner.length > 0 || path === '' ? inner : [{ path, kind }];
}
