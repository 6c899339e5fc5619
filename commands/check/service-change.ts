// Whether a planned update of an ECS service changes anything. When unsure, it does.
import type { Ignored } from '../../core/definition/diff/diff';
import type { IgnoreReason } from '../../core/definition/schema/field';
import { isSensitive } from '../../core/definition/schema/redact';
import { EMPTY, REORDERED } from '../../core/definition/schema/tree';
import { fold, isPresent } from '../../core/launcher/loose';
import { parseReference, referenceName } from '../../core/util/arn';
import { equal, isObject, type Json, type JsonObject, own, stableJson } from '../../core/util/json';
import { holdsUnknown, isUnknown } from '../../core/util/unknown';
import type { ServiceChange } from '../../iac/model/contents';

interface ServiceDiff {
  readonly changed: boolean;
  /** Its task definition is known only after apply. */
  readonly awaitsDefinition: boolean;
  /** The paths of the other values that are known only after apply. */
  readonly unknown: readonly string[];
  readonly ignored: readonly Ignored[];
}

/** One attribute, before and after the update. */
interface Attribute {
  readonly path: string;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
}

type Difference =
  | { readonly kind: 'changed' | 'unknown' | 'unknown-definition'; readonly attribute: Attribute }
  | { readonly kind: 'ignored'; readonly attribute: Attribute; readonly reason: IgnoreReason };

const SAME_REVISION: IgnoreReason = { cause: 'spelling', reason: 'the same revision, by name and by ARN' };
const UNORDERED_LISTS = /(^|\.)(subnets|securitygroups)$/;

const isEmpty = (value: Json | undefined): boolean => value === '' || !isPresent(value);

function hasSameItems(before: Json[], after: Json[]): boolean {
  return equal(before.map(stableJson).sort(), after.map(stableJson).sort());
}

/** Whether one is `family:revision` and the other is that revision's ARN. */
function isSameRevision(before: Json | undefined, after: Json | undefined): boolean {
  if (typeof before !== 'string' || typeof after !== 'string') return false;
  const oldReference = parseReference(before);
  const newReference = parseReference(after);
  if (oldReference?.revision === undefined || !newReference) return false;
  // Two different ARNs of one name are in different accounts or regions.
  if (oldReference.scope && newReference.scope) return false;
  return referenceName(oldReference) === referenceName(newReference);
}

function compareObjects(path: string, before: JsonObject, after: JsonObject): Difference[] {
  const keys = Object.keys({ ...before, ...after });
  return keys.flatMap((key) => {
    const keyPath = path ? `${path}.${key}` : key;
    return compare({ path: keyPath, before: own(before, key), after: own(after, key) });
  });
}

function compareLists(path: string, before: Json[], after: Json[]): Difference[] {
  const attribute = { path, before, after };
  if (before.length !== after.length) return [{ kind: 'changed', attribute }];
  if (UNORDERED_LISTS.test(fold(path)) && hasSameItems(before, after) && !holdsUnknown(after)) {
    return [{ kind: 'ignored', attribute, reason: REORDERED }];
  }
  // Terraform wraps each block in a list of one, which its configuration does not show.
  const isBlock = before.length === 1;
  return before.flatMap((item, index) => {
    const itemPath = isBlock ? path : `${path}[${index}]`;
    return compare({ path: itemPath, before: item, after: after[index] });
  });
}

function compare(attribute: Attribute): Difference[] {
  const { path, before, after } = attribute;
  const isDefinition = fold(path) === 'taskdefinition';
  if (isDefinition && isUnknown(after)) return [{ kind: 'unknown-definition', attribute }];
  if (isUnknown(before) || isUnknown(after)) return [{ kind: 'unknown', attribute }];
  if (equal(before ?? null, after ?? null) && !holdsUnknown(after)) return [];
  if (isEmpty(before) && isEmpty(after)) return [{ kind: 'ignored', attribute, reason: EMPTY }];
  if (isDefinition && isSameRevision(before, after)) return [{ kind: 'ignored', attribute, reason: SAME_REVISION }];
  if (isObject(before) && isObject(after)) return compareObjects(path, before, after);
  if (Array.isArray(before) && Array.isArray(after)) return compareLists(path, before, after);
  return [{ kind: 'changed', attribute }];
}

function toIgnored({ path, before, after }: Attribute, reason: IgnoreReason, change: ServiceChange): Ignored {
  if (isSensitive(before, change) || isSensitive(after, change)) return { path, ...reason, hidden: true };
  return { path, ...reason, before, after };
}

export function diffService(change: ServiceChange): ServiceDiff {
  const differences = compare({ path: '', before: change.before, after: change.after });
  const unknown = differences.filter(({ kind }) => kind === 'unknown');
  const ignored = differences.filter((difference) => difference.kind === 'ignored');
  return {
    changed: differences.some(({ kind }) => kind === 'changed'),
    awaitsDefinition: differences.some(({ kind }) => kind === 'unknown-definition'),
    unknown: unknown.map(({ attribute }) => attribute.path),
    ignored: ignored.map(({ attribute, reason }) => toIgnored(attribute, reason, change)),
  };
}
