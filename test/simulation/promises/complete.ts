// "Complete" means caught up: all from before the status's lastCompleteScan has been sent, or is in an outbox.
import type { AlertFinding } from '../../../core/findings/alert';
import type { Revision } from '../account/definitions';
import type { Run, Scan } from '../watch/run';
import { CONDITIONS, firingConditions, isOwed } from './conditions';
import { allRevisions, isChangeEvent, isInSight, isOwedChange, nameOf, wasMisled } from './revisions';

/** A revision that is neither listed nor describable looks just like one that was deleted. */
function seeminglyDeleted(run: Run, scans: readonly Scan[]): Revision[] {
  const hidden = scans.flatMap(({ weather }) => weather.hidden);
  return allRevisions(run).filter((revision) => revision.status !== 'ACTIVE' && hidden.includes(nameOf(revision)));
}

function missingChanges(run: Run, known: readonly AlertFinding[], since: number, scans: readonly Scan[]): string[] {
  if (scans.some(wasMisled)) return [];
  const unseen = seeminglyDeleted(run, scans);
  const arns = new Set(known.filter(isChangeEvent).map(({ resource }) => resource));
  const missing = allRevisions(run).filter((revision) => {
    if (arns.has(revision.arn) || revision.at >= since || !isInSight(run, revision, since)) return false;
    const followsGap = unseen.some(({ family, number }) => family === revision.family && number <= revision.number);
    return !followsGap && isOwedChange(run, revision);
  });
  return missing.map(nameOf);
}

/** A listing that leaves out what the watch has never seen cannot be told from a true one. */
function missingConditions(run: Run, known: readonly AlertFinding[], since: number, scans: readonly Scan[]): string[] {
  if (scans.some(({ weather }) => weather.stale ?? weather.emptied)) return [];
  const firing = firingConditions(known);
  // Reading state machines is optional: a scan that cannot reach them is complete, and has a note.
  const lacksMachines = scans.some(({ failedActions }) => failedActions.has('states:ListStateMachines'));
  const readable = CONDITIONS.filter(({ name }) => !lacksMachines || !name.includes('state-machine/'));
  const missing = readable.filter((one) => !one.hasGrace && !firing.has(one) && isOwed(run, one, since));
  const unseen = seeminglyDeleted(run, scans).map(nameOf);
  return missing.filter((one) => !one.pins(run, since).some((pin) => unseen.includes(pin))).map(({ name }) => name);
}

export function completeMeansCaughtUp(run: Run): string[] {
  const since = run.lastCompleteScan;
  if (since === undefined) return [];
  const scans = run.scans.filter(({ endedAt }) => endedAt >= since);
  const known = [...run.sent.map(({ finding }) => finding), ...run.waiting()];
  const missing = [...missingChanges(run, known, since, scans), ...missingConditions(run, known, since, scans)];
  return missing.map((name) => `${name} is missing, although the scan at ${since} is called complete`);
}
