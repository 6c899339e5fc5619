// The promises about what launchers need. They follow the manual, and ask the product nothing.
import type { Finding } from '../../../core/findings/finding';
import { DAY, HOUR, MINUTE } from '../../../core/util/time';
import { IMAGE, NEEDY, REFERENCE_READS } from '../account/references';
import type { Run, Scan } from '../watch/run';
import { watches } from '../watch/settings';
import { wasLiedTo } from './outages';

export const isReferenceFinding = ({ subject }: Finding): boolean => subject.type === 'reference';

/** Whether its finding was true, in each state that the thing has had in that time. */
export function referenceTruths(
  { references }: Run,
  { rule, subject }: Finding,
  start: number,
  end?: number,
): boolean[] {
  const history = references?.troubles.get(subject.name);
  if (!history || rule !== (subject.name === IMAGE ? 'image-expiring' : 'reference-missing')) return [false];
  return history.between(start, end).map((since) => since !== undefined);
}

const watchesBoth = (setup): boolean => watches(setup, NEEDY, 'service') && watches(setup, NEEDY, 'schedule');

export const wasAlwaysWatched = ({ setups }: Run, since: number): boolean =>
  setups.between(since).every((setup) => setup === 'removed' || watchesBoth(setup));

function isClear(scan: Scan): boolean {
  const { hasFinished, faults, hasTwin, weather } = scan;
  return hasFinished && faults === 0 && !hasTwin && weather.latency === 0 && !weather.denied && !wasLiedTo(scan);
}

/** After a scan that ran out of time, the next one reads only the rest of a listing. */
function mayContinueListing({ scans }: Run, scan: Scan): boolean {
  const before = scans.findLast(({ hasFinished, startedAt }) => hasFinished && startedAt < scan.startedAt);
  return before !== undefined && before.weather.latency > 0;
}

/** A denied read is not tried again before its turn comes round. */
const lastRefusal = ({ scans }: Run): number =>
  scans.findLast(({ failedActions }) => [...failedActions].some((one) => REFERENCE_READS.test(one)))?.endedAt ?? 0;

/** A look comes every hour, or for lifecycle rules every day. The next scan takes the second. */
export function lossesAreOpen(run: Run): string[] {
  return [...(run.references?.troubles ?? [])].flatMap(([name, { current: since }]) => {
    if (since === undefined || run.open.some(({ subject }) => subject.name === name)) return [];
    // A launcher that was first seen by a scan that then died waits for the next round.
    const firstSeenBy = run.scans.find(isClear)?.startedAt ?? Infinity;
    const dueAt = Math.max(since, firstSeenBy, lastRefusal(run)) + (name === IMAGE ? DAY + HOUR : HOUR);
    const clear = run.scans.filter((scan) => scan.startedAt >= dueAt && isClear(scan));
    const first = clear.find((scan) => !mayContinueListing(run, scan));
    if (!first || !clear.some(({ startedAt }) => startedAt >= first.endedAt + 4 * MINUTE)) return [];
    if (!run.setups.between(first.startedAt).every(watchesBoth)) return [];
    return [`${name} has been in trouble since ${since}, and status lacks that at ${run.world.now()}`];
  });
}
