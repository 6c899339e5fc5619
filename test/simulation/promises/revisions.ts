// What the watch owes of each revision.
import type { AlertFinding } from '../../../core/findings/alert';
import { DAY } from '../../../core/util/time';
import { FAMILIES, type Revision } from '../account/definitions';
import type { Run, Scan } from '../watch/run';
import { sends, watches } from '../watch/settings';

export const isChangeEvent = ({ rule }: AlertFinding): boolean =>
  rule === 'revision-changed' || rule === 'revision-reverted';

export const allRevisions = ({ world }: Run): Revision[] => FAMILIES.flatMap((name) => world.family(name).current);

export const nameOf = ({ family, number }: Revision): string => `${family}:${number}`;

/** Whether its listings of definitions were wrong in a way that no reader could notice. */
export const wasMisled = ({ weather }: Scan): boolean =>
  weather.stale !== undefined || weather.emptied?.startsWith('ecs:ListTaskDefinition') === true;

/**
 * Whether a revision differs from the one before it. Where that was deleted, the watch may or may not have seen it:
 * then there is an answer only if every revision, back to one that it surely saw, leads to the same.
 * What it saw before the family left the settings does not count, since history starts afresh when it comes back.
 */
export function isChange({ world, stored, setups }: Run, revision: Revision): boolean | undefined {
  const earlier = world.family(revision.family).current.slice(0, revision.number - 1);
  const remembered = [...stored.values()].filter(
    ({ finding, scan }) =>
      isChangeEvent(finding) && setups.between(scan.startedAt).every((setup) => watches(setup, revision.family)),
  );
  const wasSeen = ({ status, arn }: Revision): boolean =>
    status !== 'DELETED' || remembered.some(({ finding }) => finding.resource === arn);
  const surelySeen = earlier.findLastIndex(wasSeen);
  const outcomes = new Set(earlier.slice(Math.max(0, surelySeen)).map(({ meaning }) => meaning !== revision.meaning));
  if (surelySeen === -1) outcomes.add(false);
  return outcomes.size === 1 ? outcomes.has(true) : undefined;
}

/** Whether it had been watched, without a break, since a scan that read the definitions before it was registered. */
function isNews({ scans, setups }: Run, { family, at }: Revision): boolean {
  const start = scans.findLast((scan) => scan.hasReadDefinitions && scan.startedAt < at);
  return start !== undefined && setups.between(start.startedAt).every((setup) => watches(setup, family));
}

/** Polling finds a revision through a listing that shows it, or a later one, as ACTIVE. */
export function isInSight({ world }: Run, { family, number }: Revision, start: number, end?: number): boolean {
  const states = world.family(family).between(start, end);
  return states.every((state) => state.some((one) => one.number >= number && one.status === 'ACTIVE'));
}

/** A family without a cursor is followed back only a day, so a revision that stayed out of sight for longer may go unsent. */
function wasOutOfSightForADay(run: Run, revision: Revision): boolean {
  const later = run.scans.filter(({ startedAt }) => startedAt > revision.at);
  const isBlind = (scan: Scan): boolean => wasMisled(scan) || !isInSight(run, revision, scan.startedAt, scan.endedAt);
  const firstClearView = later.find((scan) => scan.hasReadDefinitions && !isBlind(scan))?.startedAt ?? Infinity;
  return later.some((scan) => scan.startedAt < firstClearView && scan.startedAt >= revision.at + DAY && isBlind(scan));
}

/** Whether the watch has to judge it, sooner or later. */
export const mustBeJudged = (run: Run, revision: Revision): boolean =>
  revision.status !== 'DELETED' && isNews(run, revision) && !wasOutOfSightForADay(run, revision);

/** After a rollback, a revision is held against the one that runs, and may equal that. */
function mayEqualRunning({ world, journal }: Run, { family, number, meaning }: Revision): boolean {
  const earlier = world.family(family).current.slice(0, number - 1);
  const targets = earlier.filter((one) => one.meaning === meaning).map(nameOf);
  const rollbacks = journal.filter(({ entry }) => entry.kind === 'rollback').map(({ entry }) => entry.title);
  const ending = (target: string): string => `from ${family}:${number - 1} to ${target}`;
  return targets.some((target) => rollbacks.some((title) => title.endsWith(ending(target))));
}

export function isOwedChange(run: Run, revision: Revision): boolean {
  if (mayEqualRunning(run, revision)) return false;
  const isWanted = run.setups.between(revision.at).every((setup) => sends(setup, 'revision-changed', 'warning'));
  return isWanted && isChange(run, revision) === true && mustBeJudged(run, revision);
}
