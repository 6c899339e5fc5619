// The promises about conditions: an all-clear is true, what is wrong is known to be, and what is over is resolved.
import { RULES } from '../../../core/rules';
import { DAY } from '../../../core/util/time';
import { newestActive } from '../account/definitions';
import { type Message, type Run, scanThatFound } from '../watch/run';
import { type Condition, conditionOf, CONDITIONS, firingConditions, isOwed, wasFamilyDropped } from './conditions';
import { isOfWorkload, isOutageFinding, isOutageOver } from './outages';
import { isReferenceFinding, referenceTruths, wasAlwaysWatched } from './references';
import { allRevisions } from './revisions';

const EVENT_RULES = RULES.filter(({ kind }) => kind === 'event').map(({ id }) => id);

const NOOP_PERIOD = 7 * DAY;

/** A stale listing may truly show it as over, but only in a state from after the alert. */
function knowledgeStart(run: Run, resolution: Message): number {
  const { scan, finding, at } = resolution;
  const alert = run.sent.findLast(
    (one) => one.at <= at && one.finding.key === finding.key && one.finding.status === 'firing',
  );
  const foundAt = alert ? scanThatFound(run, alert).startedAt : -Infinity;
  return Math.min(scan.startedAt, Math.max(scan.weather.stale?.at ?? Infinity, foundAt));
}

/** A resolution names the last no-op that the watch knows of. */
function isNoopRecent(run: Run, { finding, at }: Message): boolean {
  const named = allRevisions(run).find(({ arn }) => arn === finding.resource);
  return named !== undefined && at < named.at + NOOP_PERIOD;
}

const READS_OF_PART = {
  account: /^sts:/,
  definitions: /TaskDefinition/,
  service: /^ecs:\w+(Services|Clusters)$/,
  pipe: /^pipes:/,
  rule: /^events:/,
  schedule: /^scheduler:/,
  'state-machine': /^states:/,
};

/** While a service was rolled back from the newest revision, an older pin is only info, and for a service no finding. */
function pinsBeforeAbandoned(run: Run, condition: Condition, now: number): boolean {
  const family = condition.pins(run, now)[0]?.replace(/:\d+$/, '');
  if (family === undefined || !condition.name.startsWith('target-stale-revision')) return false;
  const newest = newestActive(run.world.family(family).between(now, now)[0] ?? []);
  const rollback = `rolled back from ${family}:${newest?.number ?? 0} `;
  return run.journal.some(({ entry, at }) => at <= now && entry.title.includes(rollback));
}

function isStillTrue(run: Run, resolution: Message): boolean {
  const { finding, scan, at } = resolution;
  if (isReferenceFinding(finding)) return !referenceTruths(run, finding, scan.startedAt, at).includes(false);
  // Outages have promises of their own.
  if (isOutageFinding(finding) || isOfWorkload(finding)) return false;
  if (finding.rule === 'revision-noop') return isNoopRecent(run, resolution);
  if (finding.rule === 'scan-incomplete') {
    // A denial of these optional reads has a warning of its own.
    if (finding.part === 'references') return scan.hasFailedLook;
    // Skipping a kind is the way to do without it. Stopped tasks still need the list of clusters.
    if (scan.setup !== 'removed' && scan.setup.skipLaunchers?.some(({ kind }) => kind === finding.part)) return false;
    return [...scan.failedActions].some((one) => READS_OF_PART[finding.part]?.test(one));
  }
  const condition = conditionOf(finding);
  if (!condition) throw new Error(`The simulation knows no truth about ${finding.key}.`);
  if (finding.resource.includes(':service/') && pinsBeforeAbandoned(run, condition, at)) return false;
  return condition.truths(run, knowledgeStart(run, resolution), at).every((truth) => truth === true);
}

export function noFalseAllClear(run: Run): string[] {
  const resolutions = run.sent.filter(
    ({ finding }) => finding.status === 'resolved' && !EVENT_RULES.includes(finding.rule),
  );
  const untrue = resolutions.filter((resolution) => isStillTrue(run, resolution));
  return untrue.map(({ finding, at }) => `${finding.key} was resolved while true, at ${at}`);
}

export function wrongIsLastWord(run: Run): string[] {
  const firing = firingConditions(run.sent.map(({ finding }) => finding));
  const now = run.scans.at(-1)?.startedAt ?? 0;
  const untold = CONDITIONS.filter((condition) => !firing.has(condition) && isOwed(run, condition, now));
  return untold
    .filter((condition) => !pinsBeforeAbandoned(run, condition, run.world.now()))
    .map(({ name }) => `${name} is true, and that is not the last word on it`);
}

/** A timeline ends with a calm week, after which no no-op is recent and no read fails. */
function needsResolution(run: Run, alert: Message): boolean {
  const { rule, family } = alert.finding;
  const since = scanThatFound(run, alert).startedAt;
  if (isOutageFinding(alert.finding)) return isOutageOver(run, alert.finding, since);
  if (isReferenceFinding(alert.finding)) {
    return wasAlwaysWatched(run, since) && !referenceTruths(run, alert.finding, run.world.now()).includes(true);
  }
  if (isOfWorkload(alert.finding)) return false;
  const condition = conditionOf(alert.finding);
  if (!condition) return !wasFamilyDropped(run, rule, family, since);
  const now = run.scans.at(-1)?.startedAt ?? 0;
  return !condition.wasDropped(run, since) && condition.truths(run, now).every((truth) => truth === false);
}

export function firingGetsResolved(run: Run): string[] {
  const lastWords = new Map(run.sent.map((message) => [message.finding.key, message]));
  const open = [...lastWords.values()].filter(
    ({ finding }) => finding.status === 'firing' && !EVENT_RULES.includes(finding.rule),
  );
  // A launcher's failed state resolves together with its failing tasks.
  const failing = open.filter(({ finding }) => finding.rule === 'revision-failing');
  const waits = ({ finding: { rule, resource } }: Message): boolean =>
    rule === 'launcher-failed-state' && failing.some(({ finding }) => finding.key.endsWith(resource));
  const unresolved = open.filter((alert) => needsResolution(run, alert) && !waits(alert));
  return unresolved.map(({ finding }) => `${finding.key} is over, and was never resolved`);
}
