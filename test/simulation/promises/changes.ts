// The promises about revisions.
import type { AlertFinding } from '../../../core/findings/alert';
import { groupBy, unique } from '../../../core/util/collections';
import type { Revision } from '../account/definitions';
import type { Run } from '../watch/run';
import { watches } from '../watch/settings';
import { allRevisions, isChange, isChangeEvent, isOwedChange, nameOf } from './revisions';

const sentChanges = ({ sent }: Run): Map<string, AlertFinding[]> =>
  groupBy(sent.map(({ finding }) => finding).filter(isChangeEvent), ({ resource }) => resource);

export function noChangeLost(run: Run): string[] {
  const sent = sentChanges(run);
  const stored = [...run.stored.values()].map(({ finding }) => finding).filter(isChangeEvent);
  const wasStored = ({ arn }: Revision): boolean => stored.some(({ resource }) => resource === arn);
  const unsent = allRevisions(run).filter(({ arn }) => !sent.has(arn));
  const lost = unsent.filter((revision) => wasStored(revision) || isOwedChange(run, revision));
  return lost.map((revision) => `${nameOf(revision)} changed, and was never sent`);
}

/** A change that later turns out to be a revert is sent as that too, which is another finding. */
export function oneIdForAChange(run: Run): string[] {
  const repeated = [...sentChanges(run)].filter(([, findings]) => {
    const rules = unique(findings.map(({ rule }) => rule));
    return unique(findings.map(({ id }) => id)).length > rules.length;
  });
  return repeated.map(([arn]) => `${arn} was sent under several ids`);
}

export function noChangeCalledNoop(run: Run): string[] {
  const noops = run.sent
    .filter(({ finding }) => finding.rule === 'revision-noop')
    .map(({ finding }) => finding.resource);
  const wrong = allRevisions(run).filter((revision) => noops.includes(revision.arn) && isChange(run, revision));
  return wrong.map((revision) => `${nameOf(revision)} changed, and was called a no-op`);
}

/** It came before the first scan, before the role that lets the watch in, or in a break that a scan has noted. */
function isHistory({ scans, setups }: Run, { family, at }: Revision): boolean {
  const firstInside = scans.find(({ weather }) => weather.denied !== 'sts:AssumeRole')?.startedAt ?? Infinity;
  const lastRefused = scans.findLast(({ startedAt, hasFinished }) => startedAt < firstInside && hasFinished);
  if (at < ((lastRefused ?? scans[0])?.startedAt ?? Infinity)) return true;
  return scans.some(({ hasFinished, startedAt }) => {
    const between = setups.between(Math.min(at, startedAt), Math.max(at, startedAt));
    return hasFinished && between.every((setup) => !watches(setup, family));
  });
}

export function noHistoryReplayed(run: Run): string[] {
  const findings = run.sent.map(({ finding }) => finding);
  const judged = findings.filter(
    (finding) => isChangeEvent(finding) || ['revision-noop', 'family-created'].includes(finding.rule),
  );
  const sent = allRevisions(run).filter(({ arn }) => judged.some(({ resource }) => resource === arn));
  return sent.filter((revision) => isHistory(run, revision)).map((one) => `${nameOf(one)} is history, and was sent`);
}
