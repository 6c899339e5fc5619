// Whether a planned update of an ECS service changes anything. When unsure, it does.
import { parseReference, referenceName } from '../../core/util/arn';
import type { Ignored } from '../../core/definition/diff';
import type { IgnoreReason } from '../../core/definition/field';
import { isSensitive } from '../../core/definition/redact';
import { EMPTY, REORDERED } from '../../core/definition/tree';
import { equal, isObject, type Json, own, stableJson } from '../../core/util/json';
import { fold, isPresent } from '../../core/launcher/loose';
import { holdsUnknown, isUnknown } from '../../core/util/unknown';
import type { ServiceChange } from '../parse/contents';

export interface ServiceDiff {
  changed: boolean;
  /** Its task definition is known only after apply. */
  awaitsDefinition: boolean;
  readonly unknown: string[];
  readonly ignored: Ignored[];
}

const SAME_REVISION: IgnoreReason = { cause: 'spelling', reason: 'the same revision, by name and by ARN' };
const UNORDERED = new Set(['subnets', 'securitygroups']);
const isEmpty = (value: Json | undefined): boolean => value === '' || !isPresent(value);
const sorted = (list: Json[]): string => list.map(stableJson).sort().join();

function isSameRevision(before: Json | undefined, after: Json | undefined): boolean {
  const [was, is] = [before, after].map((text) => (typeof text === 'string' ? parseReference(text) : undefined));
  return (
    was?.revision !== undefined &&
    is !== undefined &&
    referenceName(was) === referenceName(is) &&
    !(was.scope && is.scope)
  );
}

export function diffService(change: ServiceChange): ServiceDiff {
  const diff: ServiceDiff = { changed: false, awaitsDefinition: false, unknown: [], ignored: [] };

  function walk(before: Json | undefined, after: Json | undefined, path: string, name: string): void {
    const setAside = (aside: IgnoreReason): void => {
      const isHidden = isSensitive(before, change) || isSensitive(after, change);
      diff.ignored.push({ path, ...aside, ...(isHidden ? { hidden: true } : { before, after }) });
    };
    const isDefinition = fold(path) === 'taskdefinition';
    if (isUnknown(after) && isDefinition) diff.awaitsDefinition = true;
    else if (isUnknown(after) || isUnknown(before)) diff.unknown.push(path);
    else if (equal(before ?? null, after ?? null) && !holdsUnknown(after)) return;
    else if (isEmpty(before) && isEmpty(after)) setAside(EMPTY);
    else if (isDefinition && isSameRevision(before, after)) setAside(SAME_REVISION);
    else if (isObject(before) && isObject(after)) {
      for (const key of Object.keys({ ...before, ...after }))
        walk(own(before, key), own(after, key), path ? `${path}.${key}` : key, key);
    } else if (!Array.isArray(before) || !Array.isArray(after) || before.length !== after.length) diff.changed = true;
    else if (UNORDERED.has(fold(name)) && sorted(before) === sorted(after) && !holdsUnknown(after)) setAside(REORDERED);
    else
      before.forEach((item, index) => walk(item, after[index], before.length === 1 ? path : `${path}[${index}]`, ''));
  }

  walk(change.before, change.after, '', '');
  return diff;
}
