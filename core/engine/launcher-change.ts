// Runs the rules that judge what happened to a launcher.
import { abandonedNumber, findAbandoned } from '../launcher/abandoned';
import { type LauncherChange, sizedRevision, successionOf } from '../launcher/change';
import { hasEnded, type Launch } from '../launcher/launcher';
import { overridesSize } from '../launcher/merge';
import { factsOfRevision, type Revision, revisionName } from '../revision/revision';
import type { Config } from '../settings/config';
import { iso } from '../util/time';
import { judgeLaunch, launcherSubject } from './launcher';
import { type EventObservation, type Observation, observeEvent, type Subject } from './observation';

export function judgeLauncherChange(change: LauncherChange, subject: Subject, config: Config): EventObservation[] {
  const events: EventObservation[] = [];
  for (const rule of config.rules) {
    for (const draft of rule.checkLauncherChange?.(change) ?? []) events.push(observeEvent(rule, subject, draft));
  }
  return events;
}

/** A launch, with the revisions of its family that are at hand. */
export interface LaunchInFamily extends Launch {
  /** Those before the one that it runs, oldest first. */
  readonly earlier?: readonly Revision[];
  /** Those that a rollback may have been between. */
  readonly aroundRollback?: readonly Revision[];
}

/** What can be inferred about a launcher's past without any stored state. */
function evidentChange(launch: LaunchInFamily, config: Config): LauncherChange {
  const { launcher, earlier = [], aroundRollback = [] } = launch;
  const rollback = launcher.rollback?.superseded ? undefined : launcher.rollback;
  const abandoned = launcher.rollback && findAbandoned(launcher.rollback, launcher.reference, aroundRollback, config);
  const sized = overridesSize(launcher)
    ? earlier.map((one) => sizedRevision(revisionName(one), factsOfRevision(one)))
    : [];
  return { launcher, rollback, abandoned, succession: successionOf(launch, sized) };
}

/** All that the launcher rules find, for a scan or check that keeps no state. */
export function judgeLaunches(launches: readonly LaunchInFamily[], config: Config, now: number): Observation[] {
  const current = launches.filter(({ launcher }) => !hasEnded(launcher, now));
  const judged = current.map((launch) => ({ launch, change: evidentChange(launch, config) }));
  const abandoned = new Map<string | undefined, number[]>();
  for (const { launch, change } of judged) {
    const { reference } = launch.launcher;
    const number = abandonedNumber(change.abandoned?.reference, reference);
    if (number !== undefined) abandoned.set(reference?.family, [...(abandoned.get(reference?.family) ?? []), number]);
  }

  return judged.flatMap(({ launch, change }) => {
    const { launcher } = launch;
    const numbers = abandoned.get(launcher.reference?.family);
    const { conditions } = judgeLaunch(numbers ? { ...launch, abandoned: numbers } : launch, config, now);
    const subject = Object.assign(launcherSubject(launcher), { at: iso(change.rollback?.at) });
    return [...conditions, ...judgeLauncherChange(change, subject, config)];
  });
}
