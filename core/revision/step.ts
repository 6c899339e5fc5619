// One step in a family's history: a revision, judged against what came before it.
import { sameMeaning } from '../definition/canonical';
import { analyse, type Analysis, type Diff, isNoop } from '../definition/diff';
import { isPlainDeploy } from '../definition/plain-deploy';
import { privilegeGains } from '../definition/privilege';
import type { Policy } from '../settings/policy';
import type { Comparison, ComparisonKind } from '../findings/report';
import { type Revision, type Trace, traceOf } from './revision';
import { iso } from '../util/time';

export interface Revert {
  readonly what: 'definition' | 'image';
  readonly backTo: number;
  readonly undone: Trace;
}

export interface Step {
  readonly revision: Revision;
  readonly comparison: Comparison;
  readonly gains: readonly string[];
  readonly revert?: Revert;
  /** The predecessor was deleted. The changes, if any are given, are against this older revision. */
  readonly detailsGone?: { readonly against?: number };
}

export function analyseRevisions(before: Revision, after: Revision, policy: Policy): Analysis {
  const sensitive =
    before.sensitive && after.sensitive
      ? new Set([...before.sensitive, ...after.sensitive])
      : (before.sensitive ?? after.sensitive);
  return analyse(before.body, after.body, {
    ...policy.diffPolicy(after.family),
    sensitive,
    terraform: before.terraform === true || after.terraform,
  });
}

/** The revision that brought in what the newest of `earlier` has: later no-ops only carried it along. */
function origin(earlier: readonly Trace[], has: (trace: Trace) => boolean): Trace | undefined {
  return earlier[earlier.findLastIndex((trace) => !has(trace)) + 1];
}

function findRevert(revision: Revision, earlier: readonly Trace[]): Revert | undefined {
  const last = earlier.at(-1);
  if (!last) return undefined;
  const now = traceOf(revision);
  const returned = now.images.filter((image) => !last.images.includes(image));
  const displaced = last.images.filter((image) => !now.images.includes(image));
  const whole = earlier.findLast((trace) => sameMeaning(trace.fingerprint, now.fingerprint));
  const byImage =
    displaced.length > 0
      ? earlier.findLast((trace) => returned.some((image) => trace.images.includes(image)))
      : undefined;
  const backTo = whole ?? byImage;
  const undone = origin(earlier, (trace) =>
    byImage ? displaced.every((image) => trace.images.includes(image)) : trace.fingerprint === last.fingerprint,
  );
  if (!backTo || !undone?.role || !now.role || undone.role === now.role) return undefined;
  return { what: whole ? 'definition' : 'image', backTo: backTo.number, undone };
}

/** Gains of privilege name paths and devices, which a tool may have marked as sensitive. */
function gainsOf(analysis: Analysis, { sensitive = new Set() }: Revision): string[] {
  const mask = (gain: string): string =>
    gain.replace(/(?<=(?:host path|device) ).+$/s, (value) => (sensitive.has(value) ? '(hidden)' : value));
  return privilegeGains(analysis.before, analysis.after).map(mask);
}

function kindOf(analysis: Analysis): ComparisonKind {
  const { diff } = analysis;
  if (diff.verdict === 'equivalent') return isNoop(diff) ? 'noop' : 'ignored';
  if (diff.changes.length === 0) return 'unknown';
  return !diff.unknown && isPlainDeploy(analysis) ? 'deploy' : 'change';
}

function comparisonOf(from: number | undefined, after: Revision, diff: Diff, kind: ComparisonKind): Comparison {
  const { scope, family, number, resource, registeredBy, registeredAt } = after;
  return {
    ...scope,
    family,
    from: from ?? null,
    to: number ?? null,
    kind,
    resource,
    by: registeredBy,
    at: iso(registeredAt),
    ...diff,
  };
}

/** `earlier` holds the traces of recent revisions up to `before`, oldest first. */
export function judgeStep(before: Revision, after: Revision, earlier: readonly Trace[], policy: Policy): Step {
  const analysis = analyseRevisions(before, after, policy);
  const kind = kindOf(analysis);
  const isChange = kind === 'deploy' || kind === 'change';
  const revert = isChange ? findRevert(after, earlier) : undefined;
  return {
    revision: after,
    comparison: comparisonOf(before.number, after, analysis.diff, revert ? 'revert' : kind),
    gains: isChange ? gainsOf(analysis, after) : [],
    revert,
  };
}

/**
 * Judges a revision whose predecessor was deleted after it had been seen. Its trace gives the verdict: going by an
 * `older` revision that means something else could call a change back to that one a no-op.
 */
export function judgeAfterDeletion(
  last: Trace,
  older: Revision | undefined,
  after: Revision,
  earlier: readonly Trace[],
  policy: Policy,
): Step {
  const against = older && judgeStep(older, after, earlier, policy);
  if (against && sameMeaning(traceOf(older).fingerprint, last.fingerprint))
    return { ...against, comparison: { ...against.comparison, from: last.number } };
  if (sameMeaning(last.fingerprint, traceOf(after).fingerprint)) {
    return {
      revision: after,
      comparison: comparisonOf(last.number, after, { verdict: 'equivalent', changes: [], ignored: [] }, 'noop'),
      gains: [],
      detailsGone: {},
    };
  }
  const revert = findRevert(after, earlier);
  const diff: Diff = { verdict: 'changed', changes: against?.comparison.changes ?? [], ignored: [] };
  return {
    revision: after,
    comparison: comparisonOf(last.number, after, diff, revert ? 'revert' : 'change'),
    gains: against?.gains ?? [],
    revert,
    detailsGone: { against: diff.changes.length > 0 ? older?.number : undefined },
  };
}

/** Each revision against the one before it. */
export function judgeSeries(oldestFirst: readonly Revision[], policy: Policy): Step[] {
  const traces = oldestFirst.map(traceOf);
  return oldestFirst.flatMap((after, index) => {
    const before = oldestFirst[index - 1];
    return before ? [judgeStep(before, after, traces.slice(Math.max(0, index - RECENT), index), policy)] : [];
  });
}

/** How many revisions back a revert is recognised. */
export const RECENT = 10;
