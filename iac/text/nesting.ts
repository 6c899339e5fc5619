// The limit on nesting, which keeps the recursive readers from overflowing the stack.
import type { Json } from '../../core/util/json';

export const MAX_LEVELS = 200;
export const TOO_DEEP = `nested more than ${MAX_LEVELS} levels deep, far deeper than any task definition or plan; check that this is the right file`;

export function isTooDeep(value: Json | undefined, levels = MAX_LEVELS): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  for (const inner of Array.isArray(value) ? value : Object.values(value)) {
    if (isTooDeep(inner, levels - 1)) return true;
  }
  return false;
}
