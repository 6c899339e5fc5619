// Whether a plan updates a service without changing it.
import type { Ignored } from '../../core/definition/diff/diff';
import type { NoopPlan, Snapshot } from '../../core/engine/snapshot';
import { serviceReference } from '../../core/kinds/service/launcher';
import type { Comparison } from '../../core/revision/step';
import { clip } from '../../core/util/words';
import type { ServiceChange } from '../../iac/model/contents';
import { type DefinitionsOf, type PerpetualDiff, perpetualDiffs, withoutPerpetualDiffs } from './perpetual-diffs';
import type { CheckResult } from './result';
import { diffService } from './service-change';

const MAX_UNKNOWN_LIST_LENGTH = 300;

/** What the replacement of its definition means to a service. */
function effectOfReplacement(change: ServiceChange, comparison: Comparison | undefined): 'change' | 'noop' | 'unknown' {
  if (!comparison || comparison.kind === 'unknown') return 'unknown';
  if (comparison.kind !== 'noop') return 'change';
  // A no-op is none to a service that runs some other revision now.
  const running = serviceReference(change.before);
  const runsReplaced = running?.family === comparison.family && running.revision === comparison.from;
  return runsReplaced ? 'noop' : 'unknown';
}

function cannotTell({ launcher }: ServiceChange, unknown: readonly string[]): Partial<CheckResult> {
  const list = clip(unknown.join(', '), MAX_UNKNOWN_LIST_LENGTH);
  const { resource, file = '' } = launcher;
  return { unjudged: [{ resource, file, reason: `cannot tell whether it changes; known only after apply: ${list}` }] };
}

function followsNoop({ definition }: ServiceChange): ServiceChange['cause'] {
  const address = definition?.resource ?? '';
  return {
    says: `It follows ${address}, which is replaced with no real change, so its tasks restart.`,
    fix: `fix ${address}`,
  };
}

function joinCauses(cause: ServiceChange['cause'], updates: readonly PerpetualDiff[]): ServiceChange['cause'] {
  const all = cause ? [cause, ...updates] : updates;
  if (all.length === 0) return undefined;
  return { says: all.map(({ says }) => says).join(' '), fix: all.map(({ fix }) => fix).join('\n') };
}

function noopSnapshot(change: ServiceChange, ignored: readonly Ignored[]): Snapshot {
  const { launcher, definition, verb, unset, cause, isHcl } = change;
  const { resource, file, scope, reference } = launcher;
  const plan: NoopPlan = {
    address: resource,
    verb,
    diff: { verdict: 'equivalent', changes: [], ignored },
    spell: (_, name) => name,
    isHcl,
    blames: () => true,
    unset,
    cause,
  };
  const family = reference?.family ?? definition?.family;
  return { noopPlan: { about: { id: resource, resource, file, scope, family }, plan } };
}

/** `comparison` is that of the service's definition, if the plan replaces it. */
export function judgeService(
  change: ServiceChange,
  comparison: Comparison | undefined,
  definitionsOf: DefinitionsOf,
): Partial<CheckResult> {
  const perpetual = perpetualDiffs(change, definitionsOf);
  const { changed, unknown, ignored, awaitsDefinition } = diffService(withoutPerpetualDiffs(change, perpetual));
  if (changed) return {};

  let cause = change.cause;
  if (awaitsDefinition) {
    const effect = effectOfReplacement(change, comparison);
    if (effect === 'change') return {};
    if (effect === 'unknown') return cannotTell(change, [...unknown, 'its task definition']);
    cause ??= followsNoop(change);
  }
  if (unknown.length > 0) return cannotTell(change, unknown);
  cause = joinCauses(cause, perpetual);

  // Attributes that are left unset are named only when nothing else explains the update.
  if (ignored.length > 0 || cause) return { snapshots: [noopSnapshot({ ...change, cause, unset: [] }, ignored)] };
  if (change.unset.length > 0) return { snapshots: [noopSnapshot(change, [])] };
  // With no difference in sight, the tool may know of one that the file does not show.
  return {};
}
