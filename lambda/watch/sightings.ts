// Turns a scan's results into what the lifecycle needs: what is true, and what could not be told.
import type { Scope } from '../../core/util/arn';
import { judgeChange, judgeNoops, type Judgement } from '../../core/rules/run';
import type { Observation } from '../../core/rules/rule';
import { NOOP_QUIET_PERIOD } from '../../core/rules/revision-noop';
import { type Failure, isAbout, observeFailure } from '../../core/rules/scan-incomplete';
import { MINUTE } from '../../core/util/time';
import type { FamilyResult } from '../../scan/scan';
import type { FamilyRecord, Subject } from '../state/records';
import type { Moment, Sighting } from './lifecycle';
import { shorten } from '../notify/shorten';

export const launcherSighting = ({ observations, undecided }: Judgement): Sighting => ({
  conditions: observations,
  isUndecided: ({ rule }) => undecided.includes(rule),
});

export const GONE: Sighting = { conditions: [], isUndecided: () => false };

/** Terraform leaves a family without an ACTIVE revision for a moment. */
const ABSENCE = 10 * MINUTE;

function noopOf(
  { steps, affected, caughtUp }: FamilyResult,
  earlier: FamilyRecord['noop'],
  now: number,
): FamilyRecord['noop'] {
  const open = earlier && (now - earlier.seenAt < NOOP_QUIET_PERIOD || !caughtUp) ? earlier : undefined;
  const latest = judgeNoops(steps, affected, open?.count);
  if (!latest) return open;
  const count = (open?.count ?? 0) + steps.filter(({ comparison }) => comparison.kind === 'noop').length;
  return { finding: shorten(latest.finding, 3_000), count, seenAt: now };
}

export function familySighting(
  result: FamilyResult,
  stored: Subject,
  { now, policy }: Moment,
): { family?: FamilyRecord; sighting: Sighting } {
  const { steps, affected, newest, memory } = result;
  const noop = noopOf(result, stored.family?.noop, now);
  const holdsPlaceholder = stored.conditions.some(({ finding }) => finding.rule === 'definition-unresolved-value');
  const absentSince = newest === 'none' && holdsPlaceholder ? (stored.family?.absentSince ?? now) : undefined;
  const isUnsure = newest === 'unread' || (absentSince !== undefined && now - absentSince < ABSENCE);
  return {
    family: memory.position || memory.known.length > 0 ? { ...memory, noop, absentSince } : undefined,
    sighting: {
      events: steps.flatMap((step) => judgeChange(step, affected, policy) ?? []),
      conditions: [...(noop ? [{ finding: noop.finding }] : []), ...(typeof newest === 'string' ? [] : newest)],
      isUndecided: ({ rule }) => rule === 'definition-unresolved-value' && isUnsure,
    },
  };
}

/** A scan short of time is no trouble while it is taking in new families, or if the next few make up for it. */
export function scopeSighting(scope: Scope, failures: readonly Failure[], catchingUp: boolean): Sighting {
  const observation = (failure: Failure): Observation => ({
    ...observeFailure(scope, failure),
    grace: failure.cause === 'time' ? { duration: 30 * MINUTE, about: 'time' } : undefined,
  });
  return {
    conditions: failures.filter(({ cause }) => cause !== 'time' || !catchingUp).map(observation),
    isUndecided: (finding) => failures.some(({ part }) => part === 'account' || isAbout(finding, part)),
  };
}
