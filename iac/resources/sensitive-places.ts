// A place that a state marks as sensitive is so in every revision that is compared with it, whatever that holds there.
import type { Revision } from '../../core/revision/revision';
import { asList, asObject, isObject, type Json, leaves, own } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import type { FileDefinition } from '../model/contents';

/** Entries may have been added, renamed or reordered, so a mark in one entry of a list holds for all of them. */
function valuesAtMarks(value: Json | undefined, masked: Json | undefined): string[] {
  if (isUnknown(masked)) return leaves(value);
  if (Array.isArray(masked)) {
    return masked.flatMap((maskedEntry) => asList(value).flatMap((entry) => valuesAtMarks(entry, maskedEntry)));
  }
  if (!isObject(masked)) return [];
  return Object.entries(masked).flatMap(([key, inner]) => valuesAtMarks(own(asObject(value), key), inner));
}

/** The revision, with all that it holds at the sensitive places of the `declared` definitions marked as sensitive. */
export function withSensitivePlaces<T extends Revision>(revision: T, declared: readonly FileDefinition[]): T {
  const values = declared.flatMap(({ maskedBody }) => valuesAtMarks(revision.body, maskedBody));
  if (values.length === 0) return revision;
  return { ...revision, sensitive: new Set([...(revision.sensitive ?? []), ...values]) };
}
