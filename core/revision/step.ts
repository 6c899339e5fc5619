// One step in a family's history: a revision, judged against what came before it.
import { isBeyondTrust, type PrivilegeGain, privilegeGains, redactGain } from '../definition/analysis/privilege';
import { analyse, type Analysis, type Diff, type DiffConfig, isNoop } from '../definition/diff/diff';
import { sameMeaning } from '../definition/schema/canonical';
import { IMAGE_PATH } from '../definition/schema/image';
import { isPerson } from '../util/arn';
import { remember } from '../util/collections';
import { iso } from '../util/time';
import { type PathFinder, type PersonsEdit, personsEdits, type UndoneFix, undoneFixes } from './hot-fix';
import { findRevert, type Revert, REVERT_WINDOW } from './revert';
import { type Revision, type Trace, traceOf } from './revision';

/** `ignored` is a real change that the settings set aside; `unknown` depends on a value known only after apply. */
export type ComparisonKind = 'noop' | 'deploy' | 'change' | 'revert' | 'ignored' | 'unknown';

export interface Comparison extends Diff {
  readonly account?: string;
  readonly accountName?: string;
  readonly region?: string;
  readonly family: string;
  /** Revision numbers. Null for a definition that is not registered yet. */
  readonly from: number | null;
  readonly to: number | null;
  readonly kind: ComparisonKind;
  /** The later definition's ARN, or its address in a file. */
  readonly resource: string;
  /** With `--base`: the file or Terraform root that declares it. */
  readonly file?: string;
  readonly by?: string;
  readonly at?: string;
}

/** `superseded`: nothing runs it, but something runs a later one. */
export type RunState = 'running' | 'superseded' | 'not running' | 'unknown';

export interface Step {
  readonly revision: Revision;
  readonly comparison: Comparison;
  /** Their sensitive values are already hidden. */
  readonly gains: readonly PrivilegeGain[];
  readonly revert?: Revert;
  /** The changes by people that it undoes. Absent if there is none. */
  readonly undone?: readonly UndoneFix[];
  /** The revision before it was deregistered, as Terraform, Pulumi and CloudFormation do. */
  readonly replacesPredecessor?: boolean;
  /** It is known to keep the task's roles, the sources of its images and secrets, and all its variables. */
  readonly mayBeTrusted?: boolean;
  /** Absent where the launchers are not at hand, as in a file. */
  readonly runState?: RunState;
  /** It is compared with the revision that runs, since its predecessor was rolled back. */
  readonly isAfterRollback?: boolean;
  /** The predecessor was deleted. The changes, if any are given, are against this older revision. */
  readonly detailsGone?: { readonly against?: number };
}

/** A value that either side marks as sensitive is hidden on both. */
function sensitiveValues(before: Revision, after: Revision): ReadonlySet<string> {
  return new Set([...(before.sensitive ?? []), ...(after.sensitive ?? [])]);
}

export function diffRevisions(before: Revision, after: Revision, config: DiffConfig): Analysis {
  return analyse(before.body, after.body, {
    sensitive: sensitiveValues(before, after),
    terraform: before.terraform === true || after.terraform === true,
    ...config.diffFilters(after.family),
  });
}

function kindOf(analysis: Analysis): ComparisonKind {
  const { diff } = analysis;
  if (isNoop(diff)) return 'noop';
  if (diff.verdict === 'equivalent') return 'ignored';
  if (diff.changes.length === 0) return 'unknown';
  if (!diff.unknown && diff.changes.every(({ stamp }) => stamp)) return 'deploy';
  return 'change';
}

function comparisonOf(from: number | undefined, after: Revision, diff: Diff, kind: ComparisonKind): Comparison {
  return {
    ...after.scope,
    family: after.family,
    from: from ?? null,
    to: after.number ?? null,
    kind,
    resource: after.resource,
    by: after.registeredBy,
    at: iso(after.registeredAt),
    ...diff,
  };
}

export const isChange = ({ comparison }: Step): boolean => ['deploy', 'change', 'revert'].includes(comparison.kind);

/** Compares each pair of revisions once. A new image is a deploy, and never a hot fix. */
export function pathFinder(config: DiffConfig): PathFinder {
  const known = new Map<Revision, Map<Revision, Set<string>>>();
  function find(before: Revision, after: Revision): Set<string> {
    const { changes } = diffRevisions(before, after, config).diff;
    return new Set(changes.filter(({ path, stamp }) => !stamp && !IMAGE_PATH.test(path)).map(({ path }) => path));
  }
  return (before, after) => {
    const byLater = remember(known, before, () => new Map<Revision, Set<string>>());
    return remember(byLater, after, () => find(before, after));
  };
}

/** A person who takes back a change knows of it. */
export const mayUndoFix = ({ comparison, revision }: Step): boolean =>
  ['change', 'revert'].includes(comparison.kind) &&
  revision.registeredBy !== undefined &&
  !isPerson(revision.registeredBy);

/** `before` is what the step was compared with, and `edits` lie up to that. */
export function withUndoneFixes(step: Step, before: Revision, edits: readonly PersonsEdit[], config: DiffConfig): Step {
  if (!mayUndoFix(step)) return step;
  const undone = undoneFixes(before, step.revision, edits, pathFinder(config));
  return undone.length > 0 ? { ...step, undone } : step;
}

/** How many of people's revisions are looked through for a hot fix. */
export const MAX_PERSONS_EDITS = 4;

/** A change, as a revert if the `earlier` traces show it to be one. */
export function withRevert(step: Step, earlier: readonly Trace[]): Step {
  const revert = findRevert(step.revision, earlier);
  if (!revert) return step;
  return { ...step, revert, comparison: { ...step.comparison, kind: 'revert' } };
}

/** `earlier` holds the traces of recent revisions up to `before`, oldest first. */
export function compareRevisions(
  before: Revision,
  after: Revision,
  earlier: readonly Trace[],
  config: DiffConfig,
): Step {
  const analysis = diffRevisions(before, after, config);
  const kind = kindOf(analysis);
  const comparison = comparisonOf(before.number, after, analysis.diff, kind);
  if (kind !== 'deploy' && kind !== 'change') {
    return { revision: after, comparison, gains: [], replacesPredecessor: !before.active };
  }

  const sensitive = sensitiveValues(before, after);
  const gains = privilegeGains(analysis.before(), analysis.after()).map((gain) => redactGain(gain, sensitive));
  const mayBeTrusted = !isBeyondTrust(analysis);
  return withRevert({ revision: after, comparison, gains, mayBeTrusted }, earlier);
}

const matchesTrace = (revision: Revision, trace: Trace): boolean =>
  sameMeaning(traceOf(revision).fingerprint, trace.fingerprint) === true;

/**
 * Judges a revision whose predecessor was deleted after it had been seen. Its trace gives the verdict: going by an
 * `older` revision that means something else could call a change back to that one a no-op.
 */
export function compareAfterDeletion(
  deleted: Trace,
  older: Revision | undefined,
  after: Revision,
  earlier: readonly Trace[],
  config: DiffConfig,
): Step {
  if (older && matchesTrace(older, deleted)) {
    const step = compareRevisions(older, after, earlier, config);
    return { ...step, comparison: { ...step.comparison, from: deleted.number } };
  }

  if (matchesTrace(after, deleted)) {
    const diff: Diff = { verdict: 'equivalent', changes: [], ignored: [] };
    const comparison = comparisonOf(deleted.number, after, diff, 'noop');
    return { revision: after, comparison, gains: [], detailsGone: {} };
  }

  const againstOlder = older && compareRevisions(older, after, earlier, config);
  const changes = againstOlder?.comparison.changes ?? [];
  const diff: Diff = { verdict: 'changed', changes, ignored: [] };
  const step: Step = {
    revision: after,
    comparison: comparisonOf(deleted.number, after, diff, 'change'),
    gains: againstOlder?.gains ?? [],
    detailsGone: { against: changes.length > 0 ? older?.number : undefined },
  };
  return withRevert(step, earlier);
}

/** Each revision against the one before it. */
export function compareSeries(oldestFirst: readonly Revision[], config: DiffConfig): Step[] {
  const traces = oldestFirst.map(traceOf);
  const steps: Step[] = [];
  for (const [index, after] of oldestFirst.entries()) {
    const before = oldestFirst[index - 1];
    if (!before) continue;
    const start = Math.max(0, index - REVERT_WINDOW);
    const step = compareRevisions(before, after, traces.slice(start, index), config);
    const edits = mayUndoFix(step) ? personsEdits(oldestFirst.slice(start, index)) : [];
    steps.push(withUndoneFixes(step, before, edits.slice(0, MAX_PERSONS_EDITS), config));
  }
  return steps;
}
