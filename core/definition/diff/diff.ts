import { type ArnLocation, parseArn } from '../../util/arn';
import { lazy } from '../../util/collections';
import { globs, type Matcher } from '../../util/glob';
import { asList, asObject, asText, equal, type Json, type JsonObject } from '../../util/json';
import { comparableText, holdsUnknown, isUnknown } from '../../util/unknown';
import { contextOf, type DefinitionInput, readTree, toJson } from '../schema/canonical';
import type { IgnoreCause, IgnoreReason } from '../schema/field';
import { credentialsIn, HIDDEN, type Redaction, redactNode } from '../schema/redact';
import { compareTrees, type Difference, type IgnoredDifference } from './compare';
import { findStamps } from './plain-deploy';

export interface Change {
  readonly path: string;
  readonly kind: 'added' | 'removed' | 'modified';
  readonly before?: Json;
  readonly after?: Json;
  /** The value may be a secret, so `before` and `after` are left out. */
  readonly hidden?: true;
  readonly note?: string;
  /** Part of a plain deploy: an image's new tag or digest, a stamp of the build, or a launcher's move to a later revision. */
  readonly stamp?: true;
}

/** A difference that does not count as a change. `before` and `after` are the values as written, where they are safe to show. */
export interface Ignored {
  readonly path: string;
  readonly reason: string;
  readonly cause: IgnoreCause;
  readonly before?: Json;
  readonly after?: Json;
  readonly hidden?: true;
}

export interface Diff {
  /** `changed` also when the result is undecided: see `unknown`. */
  readonly verdict: 'equivalent' | 'changed';
  readonly changes: readonly Change[];
  readonly ignored: readonly Ignored[];
  /** Paths whose values are known only after apply. */
  readonly unknown?: readonly string[];
}

export interface DiffFilters extends Redaction {
  readonly ignore: Matcher;
  /** Names that stamp a build, beside the usual ones. */
  readonly deployStamps?: Matcher;
  readonly terraform?: boolean;
}

/** A diff, with the unredacted material that the rules judge it by. */
export interface Analysis {
  readonly diff: Diff;
  readonly differences: readonly Difference[];
  /** The whole canonical forms, which only a real change needs. */
  readonly before: () => JsonObject;
  readonly after: () => JsonObject;
}

export const BY_SETTING: IgnoreReason = { cause: 'setting', reason: 'a real change, ignored by the "ignore" setting' };

type ShownValues = Pick<Change, 'before' | 'after' | 'hidden'>;

function shownValues(difference: Difference, which: 'meaning' | 'written', redaction: Redaction): ShownValues {
  const before = redactNode(difference.before, which, difference.name, redaction);
  const after = redactNode(difference.after, which, difference.name, redaction);
  if (before === HIDDEN || after === HIDDEN) return { hidden: true };

  const values: { before?: Json; after?: Json } = {};
  if (before !== undefined) values.before = before;
  if (after !== undefined) values.after = after;
  return values;
}

function changeKind({ before, after }: Difference): Change['kind'] {
  if (before.meaning === undefined) return 'added';
  if (after.meaning === undefined) return 'removed';
  return 'modified';
}

/** An image's credentials are masked on both sides, so its values do not show that they changed. */
function changesCredentials({ name, before, after }: Difference): boolean {
  if (name !== 'image' || after.field.hidden) return false;
  return credentialsIn(comparableText(before.meaning)) !== credentialsIn(comparableText(after.meaning));
}

function toChange(difference: Difference, redaction: Redaction): Change {
  const kind = changeKind(difference);
  const change = { path: difference.shownPath, kind, ...shownValues(difference, 'meaning', redaction) };
  if (changesCredentials(difference)) return { ...change, note: 'its credentials changed' };
  // A note says what leaving the field out means.
  const { note } = difference.after.field;
  if (note === undefined || kind === 'modified') return change;
  return { ...change, note };
}

function toChanges(differences: readonly Difference[], filters: DiffFilters): Change[] {
  const stamps = findStamps(differences, filters.deployStamps);
  return differences.map((difference) => {
    const change = toChange(difference, filters);
    return stamps.has(difference) ? { ...change, stamp: true } : change;
  });
}

function ignoredValues({ difference, why }: IgnoredDifference, redaction: Redaction): ShownValues {
  switch (why.cause) {
    case 'metadata':
    case 'tags':
    case 'discarded':
      return {};
    case 'setting':
      return shownValues(difference, 'meaning', redaction);
    case 'order':
    case 'spelling':
      return shownValues(difference, 'written', redaction);
    case 'default':
    case 'empty':
      if (difference.after.field.hidden) return shownValues(difference, 'written', redaction);
      // Such a value is the same for everyone, so it gives nothing away even in a sensitive attribute.
      return shownValues(difference, 'written', { reveal: redaction.reveal });
  }
}

function toIgnored(ignored: IgnoredDifference, redaction: Redaction): Ignored {
  const { reason, cause } = ignored.why;
  return { path: ignored.difference.shownPath, reason, cause, ...ignoredValues(ignored, redaction) };
}

/** An ignored path covers everything below it. */
export function isIgnoredPath(ignore: Matcher, path: string): boolean {
  const ancestors = [...path.matchAll(/[.[]/g)].map(({ index }) => path.slice(0, index));
  return ignore(path) || ancestors.some(ignore);
}

/** A file that is about to be registered has no ARN. It goes where the other side is, or where its roles are. */
function locationOf(before: JsonObject, after: JsonObject): ArnLocation | undefined {
  for (const name of ['taskDefinitionArn', 'executionRoleArn', 'taskRoleArn']) {
    const location = parseArn(before[name]) ?? parseArn(after[name]);
    if (location) return location;
  }
  return undefined;
}

/** A container's fields whose meaning depends on no other field, and on which no other field's meaning depends. */
const SELF_CONTAINED_FIELDS = ['environment', 'secrets', 'dockerLabels', 'logConfiguration'];

/** Whether each container is certain to be compared with the one in the same place. */
function haveSameNames(before: readonly Json[], after: readonly Json[]): boolean {
  const names = before.map((container) => asText(asObject(container).name));
  if (before.length !== after.length || new Set(names).size < names.length) return false;
  return names.every((name, index) => name !== undefined && !isUnknown(name) && name === asObject(after[index]).name);
}

const isUnchanged = (before: Json | undefined, after: Json | undefined): boolean =>
  equal(before, after) && !holdsUnknown(before);

function withoutUnchangedFields(before: JsonObject, after: JsonObject): [JsonObject, JsonObject] {
  if (isUnchanged(before, after)) return [{ name: before.name }, { name: after.name }];
  const [earlier, later] = [{ ...before }, { ...after }];
  for (const name of SELF_CONTAINED_FIELDS) {
    if (before[name] === undefined || !isUnchanged(before[name], after[name])) continue;
    earlier[name] = undefined;
    later[name] = undefined;
  }
  return [earlier, later];
}

/** Both definitions, without the parts of their containers that cannot differ. Those are the bulk of the work. */
function withoutUnchangedParts(before: JsonObject, after: JsonObject): [JsonObject, JsonObject] {
  const containersBefore = asList(before.containerDefinitions);
  const containersAfter = asList(after.containerDefinitions);
  if (containersBefore.length === 0 || !haveSameNames(containersBefore, containersAfter)) return [before, after];
  const pairs = containersBefore.map((container, index) =>
    withoutUnchangedFields(asObject(container), asObject(containersAfter[index])),
  );
  return [
    { ...before, containerDefinitions: pairs.map(([earlier]) => earlier) },
    { ...after, containerDefinitions: pairs.map(([, later]) => later) },
  ];
}

export function analyse(before: JsonObject, after: JsonObject, filters: DiffFilters): Analysis {
  const readOptions = { terraform: filters.terraform, location: locationOf(before, after) };
  const beforeContext = contextOf(before, readOptions);
  const afterContext = contextOf(after, readOptions);
  const isSameContext = JSON.stringify(beforeContext) === JSON.stringify(afterContext);
  const [slimBefore, slimAfter] = isSameContext ? withoutUnchangedParts(before, after) : [before, after];
  const beforeTree = readTree(slimBefore, beforeContext);
  const afterTree = readTree(slimAfter, afterContext, isSameContext ? beforeTree : undefined);
  const { changes, ignored, unknown } = compareTrees(beforeTree, afterTree, {
    beforeContext,
    afterContext,
    sensitive: filters.sensitive,
    isIgnored: (path) => isIgnoredPath(filters.ignore, path),
  });

  const differences: Difference[] = [];
  for (const change of changes) {
    if (isIgnoredPath(filters.ignore, change.path)) ignored.push({ difference: change, why: BY_SETTING });
    else differences.push(change);
  }

  let diff: Diff = {
    verdict: differences.length + unknown.length > 0 ? 'changed' : 'equivalent',
    changes: toChanges(differences, filters),
    ignored: ignored.map((entry) => toIgnored(entry, filters)),
  };
  if (unknown.length > 0) diff = { ...diff, unknown: unknown.map(({ shownPath }) => shownPath) };
  return {
    diff,
    differences,
    before: lazy(() => asObject(readTree(before, beforeContext).meaning)),
    after: lazy(() => asObject(readTree(after, afterContext).meaning)),
  };
}

export interface DiffOptions {
  /** Globs of names whose values may be shown. */
  readonly reveal?: readonly string[];
  /** Globs of paths whose changes are set aside. */
  readonly ignore?: readonly string[];
}

/** Compares two task definitions, in the ECS API's shape, by meaning. */
export function diffDefinitions(before: DefinitionInput, after: DefinitionInput, options: DiffOptions = {}): Diff {
  const { reveal = [], ignore = [] } = options;
  return analyse(toJson(before), toJson(after), { reveal: globs(reveal), ignore: globs(ignore) }).diff;
}

/** The real changes that the "ignore" setting set aside. */
export const ignoredBySetting = (diff: Diff): Ignored[] => diff.ignored.filter(({ cause }) => cause === 'setting');

/** Nothing changed at all, not even something that the settings ignore. */
export const isNoop = (diff: Diff): boolean => diff.verdict === 'equivalent' && ignoredBySetting(diff).length === 0;

/** The differences worth showing: every pair of revisions differs in its metadata. */
export const noise = (diff: Diff): Ignored[] => diff.ignored.filter(({ cause }) => cause !== 'metadata');

/** What a comparison asks of the settings. */
export interface DiffConfig {
  diffFilters(family: string): DiffFilters;
}
