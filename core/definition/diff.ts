import { homeOf } from '../util/arn';
import { globs, type Matcher } from '../util/glob';
import { asObject, type Json, type JsonObject } from '../util/json';
import { contextOf, readTree } from './canonical';
import { compareTrees, type Difference } from './compare';
import type { Aside, Cause } from './field';
import { HIDDEN, type Secrecy, show } from './redact';

export interface Change {
  readonly path: string;
  readonly kind: 'added' | 'removed' | 'modified';
  readonly before?: Json;
  readonly after?: Json;
  /** The value may be a secret, so `before` and `after` are left out. */
  readonly hidden?: true;
  readonly note?: string;
}

/** A difference that was set aside. `before` and `after` are the values as written, where they are safe to show. */
export interface Ignored {
  readonly path: string;
  readonly reason: string;
  readonly cause: Cause;
  readonly before?: Json;
  readonly after?: Json;
  readonly hidden?: true;
}

export interface Diff {
  /** `changed` also when it cannot be told: see `unknown`. */
  readonly verdict: 'equivalent' | 'changed';
  readonly changes: readonly Change[];
  readonly ignored: readonly Ignored[];
  /** Paths whose values are known only after apply. */
  readonly unknown?: readonly string[];
}

export interface DiffPolicy extends Secrecy {
  readonly ignore: Matcher;
  readonly terraform?: boolean;
}

/** A diff, with the unredacted material that the rules judge it by. */
export interface Analysis {
  readonly diff: Diff;
  readonly differences: readonly Difference[];
  readonly before: JsonObject;
  readonly after: JsonObject;
}

const BY_SETTING: Aside = { cause: 'setting', reason: 'a real change, ignored by the "ignore" setting' };

function values(
  { name, before, after }: Difference,
  which: 'meaning' | 'written',
  secrecy: Secrecy,
): Pick<Change, 'before' | 'after' | 'hidden'> {
  const was = show(before, which, name, secrecy);
  const is = show(after, which, name, secrecy);
  if (was === HIDDEN || is === HIDDEN) return { hidden: true };
  return { ...(was !== undefined && { before: was }), ...(is !== undefined && { after: is }) };
}

function toChange(difference: Difference, secrecy: Secrecy): Change {
  const { path, before, after } = difference;
  const kind = before.meaning === undefined ? 'added' : after.meaning === undefined ? 'removed' : 'modified';
  const note = kind === 'modified' ? undefined : after.field.note;
  return { path, kind, ...values(difference, 'meaning', secrecy), ...(note !== undefined && { note }) };
}

function toIgnored(difference: Difference & Aside, secrecy: Secrecy): Ignored {
  const { path, reason, cause } = difference;
  if (cause === 'setting') return { path, reason, cause, ...values(difference, 'meaning', secrecy) };
  if (cause === 'metadata' || cause === 'tags' || cause === 'discarded') return { path, reason, cause };
  // A default or an empty value is the same for everyone, so it gives nothing away even in a sensitive attribute.
  const isPublic = cause === 'default' || cause === 'empty';
  return {
    path,
    reason,
    cause,
    ...values(difference, 'written', isPublic && !difference.after.field.hidden ? { reveal: secrecy.reveal } : secrecy),
  };
}

/** An ignored path covers everything below it. */
function covers(ignore: Matcher, path: string): boolean {
  return ignore(path) || [...path.matchAll(/[.[]/g)].some(({ index }) => ignore(path.slice(0, index)));
}

export function analyse(before: JsonObject, after: JsonObject, policy: DiffPolicy): Analysis {
  // A file that is about to be registered has no ARN. It goes where the other side is, or where its roles are.
  const arns = (['taskDefinitionArn', 'executionRoleArn', 'taskRoleArn'] as const).flatMap((name) => [
    before[name],
    after[name],
  ]);
  const reading = { terraform: policy.terraform, home: homeOf(arns.find(homeOf)) };
  const contexts = [contextOf(before, reading), contextOf(after, reading)] as const;
  const [was, is] = [readTree(before, contexts[0]), readTree(after, contexts[1])];
  const { changes, asides, unknown } = compareTrees(was, is, contexts);

  const differences: Difference[] = [];
  for (const change of changes) {
    if (covers(policy.ignore, change.path)) asides.push({ ...change, ...BY_SETTING });
    else differences.push(change);
  }
  const diff: Diff = {
    verdict: differences.length + unknown.length > 0 ? 'changed' : 'equivalent',
    changes: differences.map((difference) => toChange(difference, policy)),
    ignored: asides.map((aside) => toIgnored(aside, policy)),
    ...(unknown.length > 0 && { unknown }),
  };
  return { diff, differences, before: asObject(was.meaning), after: asObject(is.meaning) };
}

export interface DiffOptions {
  /** Globs of names whose values may be shown. */
  readonly reveal?: readonly string[];
  /** Globs of paths whose changes are set aside. */
  readonly ignore?: readonly string[];
}

/** Compares two task definitions, in the ECS API's shape, by meaning. */
export function diffDefinitions(before: JsonObject, after: JsonObject, options: DiffOptions = {}): Diff {
  return analyse(before, after, { reveal: globs(options.reveal ?? []), ignore: globs(options.ignore ?? []) }).diff;
}

/** The real changes that the "ignore" setting set aside. */
export const ignoredBySetting = (diff: Diff): Ignored[] => diff.ignored.filter(({ cause }) => cause === 'setting');

/** Nothing changed at all, not even something that the settings ignore. */
export const isNoop = (diff: Diff): boolean => diff.verdict === 'equivalent' && ignoredBySetting(diff).length === 0;

/** The differences worth telling a person: every pair of revisions differs in its metadata. */
export const noise = (diff: Diff): Ignored[] => diff.ignored.filter(({ cause }) => cause !== 'metadata');
