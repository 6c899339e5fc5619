// No more messages than causes allow: each one needs a cause of its own.
import type { AlertFinding } from '../../../core/findings/alert';
import { rank } from '../../../core/findings/finding';
import { groupBy } from '../../../core/util/collections';
import { DAY, HOUR } from '../../../core/util/time';
import { FAMILIES, type Revision } from '../account/definitions';
import { type Message, type Run, type Scan, scanThatFound } from '../watch/run';
import { conditionOf } from './conditions';
import { hasOwnCause, isLauncherEvent } from './launchers';
import { isOfWorkload, isOutageFinding } from './outages';
import { isReferenceFinding, referenceTruths } from './references';
import { allRevisions, isChange } from './revisions';

const knowsFrom = ({ startedAt, weather }: Scan): number => weather.stale?.at ?? startedAt;

/** Delivery is at least once: a scan that could not note what it had sent leaves it to be sent again. */
function isRedelivery(previous: Message): boolean {
  return previous.scan.wasInterrupted || previous.scan.hasTwin;
}

const wasSlow = ({ weather, faults }: Scan): boolean => weather.latency > 0 || faults > 0;

/** References are read once a round, so a denial stands until a whole round has gone without it. */
function wasDeniedLately({ scans }: Run, { title }: AlertFinding, scan: Scan): boolean {
  const recent = scans.filter(({ endedAt }) => endedAt <= scan.startedAt && endedAt > scan.startedAt - 2 * HOUR);
  return recent.some(({ failedActions }) => [...failedActions].some((action) => title.includes(action)));
}

function hadTrouble(run: Run, finding: AlertFinding, scan: Scan): boolean {
  const { key } = finding;
  if (key.endsWith('/optional') && wasDeniedLately(run, finding, scan)) return true;
  if (key.endsWith('/time')) {
    // A round that an earlier scan began may end in this one.
    const lastFinished = run.scans.findLastIndex(
      ({ hasFinished, endedAt }) => hasFinished && endedAt <= scan.startedAt,
    );
    return run.scans.slice(Math.max(0, lastFinished), run.scans.indexOf(scan) + 1).some(wasSlow);
  }
  // A revision may be deleted between its listing and its description.
  if (FAMILIES.some((name) => run.world.family(name).between(scan.startedAt, scan.endedAt).length > 1)) return true;
  const { stale, emptied, hidden } = scan.weather;
  return scan.faults + scan.failedActions.size + hidden.length > 0 || (stale ?? emptied) !== undefined;
}

/** A revision whose predecessor could not be read is compared with an older one, and its alert says which. */
function differsFromNamed({ world }: Run, { evidence }: AlertFinding, revision: Revision): boolean {
  const named = /^(?:Compared with )?\w+:(\d+)(?:[:,]| was deleted)/m.exec(evidence.join('\n'))?.[1];
  const older = world.family(revision.family).current.find(({ number }) => String(number) === named);
  return older !== undefined && older.meaning !== revision.meaning;
}

/** A revision that ECS does not know yet cannot be told from one that has still not been registered. */
const seemedMissing = ({ rule, title }: AlertFinding, { weather }: Scan): boolean =>
  rule === 'target-missing-revision' &&
  weather.hidden.some((name) => [name, name.replace(/:\d+$/, '')].some((pin) => title.includes(`runs ${pin},`)));

/** It may have been on for a moment since, between two scans. */
function wasOffADayAgo(run: Run, finding: AlertFinding, { endedAt }: Scan): boolean {
  return (
    conditionOf(finding)
      ?.truths(run, -Infinity, endedAt - DAY)
      .includes(true) ?? false
  );
}

function isTrue(run: Run, alert: Message): boolean {
  const { finding, scan } = run.stored.get(alert.finding.id) ?? alert;
  if (finding.rule === 'scan-incomplete') return hadTrouble(run, finding, scan);
  if (seemedMissing(finding, scan)) return true;
  if (isReferenceFinding(finding)) return referenceTruths(run, finding, scan.startedAt, scan.endedAt).includes(true);
  // Outages have promises of their own.
  if (isOutageFinding(finding) || isOfWorkload(finding)) return true;
  if (finding.rule === 'launcher-left-off' && !wasOffADayAgo(run, finding, scan)) return false;
  if (isLauncherEvent(alert)) return hasOwnCause(run, alert);
  const condition = conditionOf(finding);
  if (condition) return condition.truths(run, knowsFrom(scan), scan.endedAt).includes(true);
  const revision = allRevisions(run).find(({ arn }) => arn === finding.resource);
  if (!revision) return false;
  if (finding.rule === 'family-created') return revision.number === 1;
  if (finding.rule === 'revision-noop') return isChange(run, revision) !== true;
  return isChange(run, revision) !== false || differsFromNamed(run, finding, revision);
}

/** Why an alert may follow another with no resolution between them. */
function mayRepeat(run: Run, alert: Message, previous: Message): boolean {
  const { finding } = alert;
  const since = scanThatFound(run, previous);
  const found = scanThatFound(run, alert);
  if (rank(finding.severity) > rank(previous.finding.severity)) return true;
  if (finding.severity === 'critical' && found.startedAt - since.startedAt >= DAY) return true;
  if (run.setups.between(since.startedAt, found.startedAt).length > 1) return true;

  // It may have been over for a while, with nobody able to tell whether its resolution was sent.
  const scans = run.scans.filter(({ startedAt }) => startedAt >= since.startedAt && startedAt <= found.startedAt);
  const truths = conditionOf(finding)?.truths(run, knowsFrom(since), found.endedAt) ?? [false];
  return truths.some((truth) => truth !== true) && scans.some(({ wasInterrupted }) => wasInterrupted);
}

/** An alert, its resolution and its return are sent. Then it stays open until it has been clear for an hour. */
function isFlap(run: Run, resolution: Message, earlier: readonly Message[]): boolean {
  const last = earlier.findLast(({ finding }) => finding.status === 'resolved');
  if (!last || resolution.scan.startedAt - last.scan.startedAt >= HOUR) return false;
  return run.setups.between(last.scan.startedAt, resolution.at).length === 1;
}

/** `earlier` holds the messages with the same key. */
function problemWith(run: Run, message: Message, earlier: readonly Message[]): string | undefined {
  const { id, status } = message.finding;
  const copy = earlier.findLast(({ finding }) => finding.id === id);
  if (copy) return isRedelivery(copy) ? undefined : 'was sent again, although its delivery had been noted';

  const previous = earlier.at(-1);
  if (status === 'resolved') {
    if (previous?.finding.status !== 'firing') return 'was resolved without an alert';
    return isFlap(run, message, earlier) ? 'was resolved twice in an hour' : undefined;
  }
  if (!isTrue(run, message)) return 'was sent, and was not true';
  if (previous?.finding.status === 'firing' && !mayRepeat(run, message, previous)) return 'was repeated for no reason';
  return undefined;
}

export function noMoreThanCauses(run: Run): string[] {
  return [...groupBy(run.sent, ({ finding }) => finding.key)].flatMap(([key, messages]) =>
    messages.flatMap((message, index) => {
      const problem = problemWith(run, message, messages.slice(0, index));
      return problem ? [`${key} ${problem}, at ${message.at}`] : [];
    }),
  );
}
