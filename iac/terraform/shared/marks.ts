// Terraform marks unknown and sensitive values in a second tree of the same shape, with `true` at each.
import type { Path } from '../../../core/launcher/loose';
import { asObject, childOf, isObject, type Json, type JsonObject, mapValues, own } from '../../../core/util/json';
import { UNKNOWN } from '../../../core/util/unknown';
import { sensitiveParts } from '../../model/resource';

export function sensitiveIn(value: Json | undefined, marks: Json | undefined): string[] {
  if (marks === true) return sensitiveParts(value);
  if (typeof marks !== 'object' || marks === null) return [];
  return Object.entries(marks).flatMap(([step, inner]) => sensitiveIn(childOf(value, step), inner));
}

/** A value is as secret on the side where it happens not to be marked. */
export function sensitiveValues(change: JsonObject): Set<string> {
  const values = [change.before, change.after].flatMap((side) => [
    ...sensitiveIn(side, change.before_sensitive),
    ...sensitiveIn(side, change.after_sensitive),
  ]);
  return new Set(values);
}

/** Puts what `fill` gives at each marked place. */
export function fillMarked(
  value: Json | undefined,
  marks: Json | undefined,
  fill: (path: Path) => Json,
  path: Path = [],
): Json | undefined {
  if (marks === true) return fill(path);
  if (Array.isArray(marks) && Array.isArray(value)) {
    const longer = marks.length > value.length ? marks : value;
    return longer.map((_, index) => fillMarked(value[index], marks[index], fill, [...path, index]) ?? null);
  }
  if (!isObject(marks) || !isObject(value)) return value;
  if (Object.keys(marks).length === 0) return value;
  const filled = mapValues(marks, (inner, key) => fillMarked(own(value, key), inner, fill, [...path, key]));
  return { ...value, ...filled };
}

/** The value with an unknown one at each marked place. */
export const unknownAtMarks = (value: Json | undefined, marks: Json | undefined): JsonObject =>
  asObject(fillMarked(value, marks, () => UNKNOWN));
