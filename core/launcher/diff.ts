// Compares two launchers by meaning. The watch, `check`, `drift` and `diff` all come through here.
import { REWRITTEN } from '../definition/diff/compare';
import {
  BY_SETTING,
  type Change,
  type Diff,
  type DiffConfig,
  type DiffFilters,
  type Ignored,
  ignoredBySetting,
  isIgnoredPath,
} from '../definition/diff/diff';
import type { IgnoreReason } from '../definition/schema/field';
import { isSensitive } from '../definition/schema/redact';
import { EMPTY, REORDERED } from '../definition/schema/tree';
import { parseReference, type Reference, referenceName, sameScope, type Scope, scopeName } from '../util/arn';
import type { Matcher } from '../util/glob';
import { asText, childOf, equal, type Json, someLeaf, stableJson } from '../util/json';
import { holdsUnknown, isUnknown, UNKNOWN } from '../util/unknown';
import type { LauncherSnapshot } from './change';
import {
  containerSettingAt,
  COUNT_SETTING,
  DEFINITION_SETTING,
  ENABLED_SETTING,
  fieldAt,
  isContainerSize,
  LAUNCHER_FIELDS,
  mayHoldSecret,
} from './fields';
import type { Launcher } from './launcher';
import { isPresent, knownText } from './loose';
import { type HasSettings, mayShow, REVEALS_NOTHING, type Setting, settingsOf, type SettingValues } from './settings';
import { size } from './values';

/** Both sides are launchers that have just been read, or both are snapshots. */
type Side = LauncherSnapshot & Pick<Launcher, 'scope' | 'values' | 'declaration'>;

/** One setting on both sides. */
interface SettingPair {
  readonly path: string;
  readonly before: Setting;
  readonly after: Setting;
}

const ABSENT: Setting = {};

const SAME_REVISION: IgnoreReason = { cause: 'spelling', reason: 'the same revision, by name and by ARN' };
const LEFT_TO_AWS: IgnoreReason = { cause: 'default', reason: 'the file leaves it to AWS' };
const PROVIDERS_ZERO: IgnoreReason = { cause: 'default', reason: 'the provider writes 0 for a size that is left out' };

/** The definition's name, with its scope if that is not the launcher's `own`. */
function definitionText(reference: Reference | undefined, own: Scope | undefined): string {
  if (!reference) return '(chosen at run time)';
  const isElsewhere = reference.scope && own && !sameScope(reference.scope, own);
  return isElsewhere ? `${scopeName(reference.scope)}/${referenceName(reference)}` : referenceName(reference);
}

function definitionPair(before: Side, after: Side): SettingPair {
  const own = after.scope ?? before.scope ?? before.reference?.scope;
  function settingOf({ kind, reference, values }: Side): Setting {
    const written = values?.get(DEFINITION_SETTING)?.written;
    if (reference) return { value: definitionText(reference, own), written: knownText(written) };
    // A service names no definition while it has no task set, and nor does a deploy tool's file.
    const namesNone = kind === 'service' && written === undefined;
    return namesNone ? ABSENT : { value: definitionText(reference, own), written };
  }
  const pair = { path: DEFINITION_SETTING, before: settingOf(before), after: settingOf(after) };
  return pair.before === ABSENT || pair.after === ABSENT ? { ...pair, before: ABSENT, after: ABSENT } : pair;
}

/** In AWS a service's count follows autoscaling, so there it only counts whether that is zero. */
function statePair(before: Side, after: Side): SettingPair {
  const [earlier, later] = [before, after].map(({ values }) => values?.get(ENABLED_SETTING)?.written);
  if (before.kind === 'service' && before.declaration && after.declaration) {
    const count = (written: Json | undefined): Setting => ({ value: written && size(written), written });
    return { path: COUNT_SETTING, before: count(earlier), after: count(later) };
  }
  const state = ({ enabled }: Side, written: Json | undefined): Setting => ({
    value: enabled,
    written: isUnknown(written) ? written : enabled,
  });
  return { path: ENABLED_SETTING, before: state(before, earlier), after: state(after, later) };
}

function settingPairs(before: SettingValues, after: SettingValues): SettingPair[] {
  const listed = LAUNCHER_FIELDS.map(({ path }) => path).filter((path) => before.has(path) || after.has(path));
  const paths = new Set([...listed, ...after.keys(), ...before.keys()]);
  paths.delete(DEFINITION_SETTING);
  paths.delete(ENABLED_SETTING);
  return [...paths].map((path) => ({ path, before: before.get(path) ?? ABSENT, after: after.get(path) ?? ABSENT }));
}

function haveSameMeaning({ path, before, after }: SettingPair): boolean {
  if (before.hash !== undefined || after.hash !== undefined) return before.hash === after.hash;
  const comparedAs = fieldAt(path)?.comparedAs;
  if (!comparedAs || !before.value || !after.value) return equal(before.value, after.value);
  return equal(comparedAs(before.value), comparedAs(after.value));
}

/** An override, or a list in one, that a file leaves open stands for all that the other side has inside it. */
function openHolders({ values, declaration }: Side): string[] {
  const paths = [...(values?.keys() ?? [])].filter((path) => path === 'overrides' || path.includes('[?]'));
  return paths.map((path) => path.split('[?]')[0] ?? path).filter((holder) => declaration?.isOpen(holder));
}

/** Gives a test of whether the file leaves a setting open. What each event fills in is known as well as it ever will be. */
function openTest(side: Side): (path: string, setting: Setting) => boolean {
  const holders = openHolders(side);
  return (path, { written }) =>
    holders.some((holder) => path.startsWith(holder)) ||
    (holdsUnknown(written) && side.declaration?.isOpen(path) === true);
}

export function isReordered(before: Json | undefined, after: Json | undefined): boolean {
  if (!Array.isArray(before) || !Array.isArray(after)) return false;
  return equal(before.map(stableJson).sort(), after.map(stableJson).sort());
}

/** Why two settings mean the same. Undefined if they are written alike too. */
function whyAlike({ path, before, after }: SettingPair): IgnoreReason | undefined {
  if (equal(before.written, after.written)) return undefined;
  if (path === DEFINITION_SETTING) return parseReference(asText(before.written) ?? '') && SAME_REVISION;
  if (!isPresent(before.written) && !isPresent(after.written)) return EMPTY;
  if (isReordered(before.written, after.written)) return REORDERED;
  const fallback = fieldAt(path)?.default;
  const isDefault = [before, after].every(({ written }) => written === undefined || equal(written, fallback));
  return isDefault ? { cause: 'default', reason: `the default is ${JSON.stringify(fallback)}` } : REWRITTEN;
}

/** Only where a file is compared with what AWS describes. */
function isLeftToAws(pair: SettingPair, before: Side, after: Side): boolean | 'in part' {
  if (before.declaration && after.declaration) return false;
  const { path } = pair;
  return (
    before.declaration?.leavesToAws(path, pair.after.value) ??
    after.declaration?.leavesToAws(path, pair.before.value) ??
    false
  );
}

function isProvidersZero({ path, before, after }: SettingPair, sides: readonly Side[]): boolean {
  if (!sides.some(({ declaration }) => declaration?.zeroIsAbsent) || !isContainerSize(path)) return false;
  return (before.value ?? 0) === (after.value ?? 0);
}

function isMarkedSensitive({ path, before, after }: SettingPair, sides: readonly Side[]): boolean {
  const all = [before.value, before.written, after.value, after.written].map((value) => value ?? null);
  return sides.some(
    ({ declaration }) => declaration && (declaration.isSensitive(path) || isSensitive(all, declaration)),
  );
}

const isSet = ({ value, hash }: Setting): boolean => value !== undefined || hash !== undefined;

/** A phrase such as a load balancer's may have an unknown part in the middle. */
const hasGap = (value: Json | undefined): boolean => someLeaf(value, (leaf) => String(leaf).includes(UNKNOWN));

function mustHide(pair: SettingPair, sides: readonly Side[], reveal: Matcher): boolean {
  const isHidden = (setting: Setting): boolean =>
    isSet(setting) && (!mayShow(pair.path, setting, reveal) || hasGap(setting.value));
  return isHidden(pair.before) || isHidden(pair.after) || isMarkedSensitive(pair, sides);
}

function toChange(pair: SettingPair, sides: readonly Side[], reveal: Matcher): Change {
  const { path, before, after } = pair;
  const fallback = fieldAt(path)?.default;
  let kind: Change['kind'] = 'modified';
  if (fallback === undefined && !isSet(before)) kind = 'added';
  if (fallback === undefined && !isSet(after)) kind = 'removed';
  if (mustHide(pair, sides, reveal)) return { path, kind, hidden: true };

  // A variable's form is its whole name and its value.
  const isVariable = containerSettingAt(path)?.variable !== undefined;
  const shown = ({ value = fallback }: Setting): Json | undefined => (isVariable ? childOf(value, 1) : value);
  return { path, kind, before: shown(before), after: shown(after) };
}

function toIgnored(pair: SettingPair, why: IgnoreReason, sides: readonly Side[], reveal: Matcher): Ignored {
  const { path, before, after } = pair;
  const isHidden = mayHoldSecret(path) || hasGap(before.written) || hasGap(after.written);
  if (isHidden || mustHide(pair, sides, reveal)) return { path, ...why, hidden: true };
  return { path, ...why, before: before.written, after: after.written };
}

/** The settings of the family that it ran before apply. */
export const filtersFor = ({ reference }: Pick<Launcher, 'reference'>, config: DiffConfig): DiffFilters =>
  config.diffFilters(reference?.family ?? '');

export function diffLauncher(before: Side, after: Side, config: DiffConfig): Diff {
  const { ignore, reveal } = filtersFor(before.reference ? before : after, config);
  const sides = [before, after];
  const [isOpenBefore, isOpenAfter] = [openTest(before), openTest(after)];
  const changes: Change[] = [];
  const ignored: Ignored[] = [];
  const unknown: string[] = [];

  function sort(pair: SettingPair): void {
    const { path } = pair;
    const setAside = (why: IgnoreReason | undefined): void => {
      if (why) ignored.push(toIgnored(pair, why, sides, reveal));
    };
    const isOpen = isOpenBefore(path, pair.before) || isOpenAfter(path, pair.after);
    // One expression has one value, but two that are merely unknown may differ.
    const isOneExpression =
      equal(pair.before.written, pair.after.written) && !someLeaf(pair.after.written, (leaf) => leaf === UNKNOWN);
    if (haveSameMeaning(pair) && (!isOpen || isOneExpression)) return setAside(whyAlike(pair));
    if (isProvidersZero(pair, sides) && !isOpen) return setAside(PROVIDERS_ZERO);
    const leftToAws = isLeftToAws(pair, before, after);
    if (leftToAws === true) return setAside(LEFT_TO_AWS);

    const change = toChange(pair, sides, reveal);
    const { hidden, before: from, after: to } = change;
    if (isOpen) unknown.push(path);
    else if (isIgnoredPath(ignore, path)) ignored.push({ path, ...BY_SETTING, hidden, before: from, after: to });
    else if (leftToAws === 'in part') unknown.push(path);
    else changes.push(change);
  }

  sort(definitionPair(before, after));
  sort(statePair(before, after));
  for (const pair of settingPairs(settingsOf(before), settingsOf(after))) sort(pair);

  const verdict = changes.length + unknown.length > 0 ? 'changed' : 'equivalent';
  return unknown.length > 0 ? { verdict, changes, ignored, unknown } : { verdict, changes, ignored };
}

/** The settings of a new launcher, as changes from none. */
export function settingsAsChanges(launcher: HasSettings): Change[] {
  const pairs = settingPairs(new Map(), settingsOf(launcher)).filter(({ after }) => isSet(after));
  return pairs.map((pair) => toChange(pair, [], REVEALS_NOTHING));
}

/** A report's note on the changes that the `ignore` setting set aside, if there are any. */
export function ignoredNotes(address: string, diff: Diff): string[] {
  const paths = ignoredBySetting(diff).map(({ path }) => path);
  return paths.length === 0 ? [] : [`${address} has changes that the settings ignore: ${paths.join(', ')}.`];
}
