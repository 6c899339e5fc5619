// The promises about outages. They follow the manual's table of when each rule opens, and ask the product nothing.
import { type Finding, rank } from '../../../core/findings/finding';
import { DAY, HOUR, MINUTE } from '../../../core/util/time';
import { NEEDY } from '../account/references';
import { isOutage, type Phase, type Workload, WORKLOADS } from '../account/workloads';
import { type Message, type Run, type Scan, scanThatFound } from '../watch/run';
import { sends, type Setup, watches } from '../watch/settings';

const RULE_OF_OUTAGE: Partial<Record<Phase['type'], string>> = {
  failing: 'revision-failing',
  short: 'service-degraded',
  refused: 'launch-refused',
};

/** A job has failed if all its runs in this time did, and a service if enough of its tasks did. */
const WINDOW = 30 * MINUTE;
/** Less than the hour for which ECS shows a task, since a scan takes time. */
const SURELY_LISTED = 50 * MINUTE;

export const isOutageFinding = ({ rule }: Finding): boolean => Object.values(RULE_OF_OUTAGE).includes(rule);

export const isOfWorkload = ({ family }: Finding): boolean =>
  family === NEEDY || WORKLOADS.some(({ slot }) => slot.name === family);

const isOutageOf = (finding: Finding, { slot }: Workload): boolean =>
  isOutageFinding(finding) && finding.family === slot.name;

/** Its listings were wrong in a way that no reader could notice. */
export const wasLiedTo = ({ weather }: Scan): boolean => weather.stale !== undefined || weather.emptied !== undefined;

function couldRead(scan: Scan, { slot }: Workload): boolean {
  const { hasFinished, faults, hasTwin, weather, setup } = scan;
  const isClear = hasFinished && faults === 0 && !hasTwin && weather.latency === 0 && !wasLiedTo(scan);
  const isDenied = weather.denied?.match(slot.kind === 'service' ? /^(ecs|sts):/ : /^(?!states:)/);
  return isClear && !isDenied && watches(setup, slot.name, slot.kind);
}

/** Whether the tasks that had stopped by then are enough for revision-failing. */
function hasFailedEnough({ world, setups }: Run, workload: Workload, phase: Phase, now: number): boolean {
  const tasks = world.tasks.filter(({ slot, at }) => slot === workload.slot && at < now && at > now - SURELY_LISTED);
  // Tasks that stopped while their launcher was out of the settings do not count.
  const wasWatchedSince = (at: number): boolean =>
    setups.between(at, now).every((setup) => watches(setup, workload.slot.name, workload.slot.kind));
  const failed = tasks.filter(({ at }) => at > phase.since && wasWatchedSince(at));
  if (workload.slot.kind === 'service') {
    return failed.filter(({ at }) => at > now - WINDOW + MINUTE).length >= Math.max(3, workload.desired / 2);
  }
  const lastRun = failed.at(-1)?.at ?? now;
  return failed.length >= 2 && tasks.every(({ at }) => at > phase.since || at < lastRun - WINDOW);
}

/** Only its event shows a refusal, and the watch keeps an event for an hour. */
function hasHeardOfRefusal({ arrived, setups }: Run, { role, slot }: Workload, phase: Phase, now: number): boolean {
  const recent = arrived.filter(({ hint, at }) => at < now && hint.at > Math.max(phase.since, now - SURELY_LISTED));
  // A refusal that came while its launcher was out of the settings is nobody's.
  const watched = recent.filter(({ at }) => setups.between(at, now).every((one) => watches(one, slot.name, slot.kind)));
  return watched.some(({ hint: { subject } }) => subject.type === 'refusal' && subject.role === role);
}

/** The scans that could read the outage, from the one at which it had become bad enough to be told. */
function scansThatKnew(run: Run, workload: Workload, phase: Phase, until: number): Scan[] {
  const scans = run.scans.filter(
    (scan) => scan.startedAt > phase.since && scan.endedAt <= until && couldRead(scan, workload),
  );
  if (phase.type !== 'short') {
    const isEvident = phase.type === 'failing' ? hasFailedEnough : hasHeardOfRefusal;
    return scans.filter(({ startedAt }) => isEvident(run, workload, phase, startedAt));
  }
  // The wait starts again after the service has been out of the settings.
  const isWatched = (setup: Setup): boolean => watches(setup, workload.slot.name, workload.slot.kind);
  const first = scans.find(({ startedAt }) => run.setups.between(startedAt, until).every(isWatched));
  const firstSeen = first?.endedAt ?? Infinity;
  return scans.filter(({ startedAt }) => startedAt >= firstSeen + (phase.isDeploy ? WINDOW : 15 * MINUTE));
}

export function outagesAreOpen(run: Run): string[] {
  return run.workloads.flatMap((workload) => {
    const { slot, phases } = workload;
    const phase = phases.current;
    if (!isOutage(phase) || run.open.some((finding) => isOutageOf(finding, workload))) return [];
    const secondLast = scansThatKnew(run, workload, phase, Infinity).at(-2);
    if (!secondLast) return [];
    const isWanted = (setup: Setup): boolean =>
      watches(setup, slot.name, slot.kind) && sends(setup, 'revision-failing', 'warning');
    if (!run.setups.between(secondLast.startedAt).every(isWanted)) return [];
    return [`${slot.name} is ${phase.type} since ${phase.since}, and status lacks that at ${run.world.now()}`];
  });
}

const messagesOf = ({ sent }: Run, workload: Workload): Message[] =>
  sent.filter(({ finding }) => isOutageOf(finding, workload));

/** The outage began with a service's deploy, and an alert has named that revision. An earlier one's resolution is then false too. */
function wasToldOfNewRevision(run: Run, workload: Workload, { revision, isDeploy }: Phase, until: number): boolean {
  const { kind, name } = workload.slot;
  const alerts = messagesOf(run, workload).filter(({ at, finding }) => at <= until && finding.status === 'firing');
  return (
    kind === 'service' &&
    isDeploy === true &&
    alerts.some(({ finding }) => finding.resource.endsWith(`/${name}:${revision}`))
  );
}

/** The outage had been told, or was bad enough to be, when the resolution was sent. */
function isFalseResolution(run: Run, workload: Workload, { finding, scan, at }: Message): boolean {
  const [phase, ...later] = workload.phases.between(scan.startedAt, at);
  if (!phase || !isOutage(phase) || later.length > 0) return false;
  if (finding.rule !== RULE_OF_OUTAGE[phase.type]) return false;
  if (run.scans.some((one) => wasLiedTo(one) && one.endedAt >= scan.startedAt && one.startedAt <= at)) return false;

  if (wasToldOfNewRevision(run, workload, phase, at)) return true;

  const alert = messagesOf(run, workload).findLast(
    (one) => one.at <= at && one.finding.key === finding.key && one.finding.status === 'firing',
  );
  const foundAt = alert ? scanThatFound(run, alert).startedAt : -Infinity;

  const earlier = workload.phases.between(foundAt - HOUR, phase.since - 1);
  const wasTold = foundAt > phase.since && !earlier.some(isOutage);
  return wasTold || scansThatKnew(run, workload, phase, at).length > 0;
}

export function noOutageResolved(run: Run): string[] {
  return run.workloads.flatMap((workload) => {
    const resolutions = messagesOf(run, workload).filter(({ finding }) => finding.status === 'resolved');
    const untrue = resolutions.filter((resolution) => isFalseResolution(run, workload, resolution));
    return untrue.map(({ finding, at }) => `${finding.key} was resolved while it lasted, at ${at}`);
  });
}

/** Another message about the same outage must say that it is worse, or be the reminder of the next day. */
function isRepeat(run: Run, workload: Workload, alert: Message, previous: Message): boolean {
  // A job may still have the finding of an earlier outage, if no run has succeeded since.
  if (workload.slot.kind !== 'service' && alert.finding.rule !== previous.finding.rule) return false;
  // A scan that could not read the tasks tells only of the count. The next may say why.
  const wasBlind = [...scanThatFound(run, previous).failedActions].some((action) => action.endsWith('Tasks'));
  if (wasBlind && previous.finding.rule === 'service-degraded' && alert.finding.rule === 'revision-failing') {
    return false;
  }
  const from = scanThatFound(run, previous).startedAt;
  const to = scanThatFound(run, alert).endedAt;
  const outages = workload.phases.between(from - HOUR, to).filter(isOutage);
  if (outages.length !== 1 || alert.finding.id === previous.finding.id) return false;
  if (rank(alert.finding.severity) > rank(previous.finding.severity) || to - from >= DAY) return false;
  const wasMisled = run.scans.some((scan) => wasLiedTo(scan) && scan.endedAt >= from && scan.startedAt <= to);
  // A change of settings may let out a milder finding that was open already, in the same scan as a worse one.
  const isSameScan = scanThatFound(run, previous) === scanThatFound(run, alert);
  return !wasMisled && run.setups.between(isSameScan ? from - HOUR : from, to).length === 1;
}

export function oneMessageAnOutage(run: Run): string[] {
  return run.workloads.flatMap((workload) => {
    // Alerts that have waited together are sent worst first, whichever was found first.
    const alerts = messagesOf(run, workload)
      .filter(({ finding }) => finding.status === 'firing')
      .sort((a, b) => scanThatFound(run, a).startedAt - scanThatFound(run, b).startedAt);
    const isReminder = (alert: Message): boolean =>
      alerts.some(({ at, finding }) => finding.key === alert.finding.key && at <= alert.at - DAY);
    const repeats = alerts.filter((alert, index) => {
      const previous = alerts[index - 1];
      if (!previous) return false;
      // Two findings that are both open are reminded of together.
      if (isReminder(alert) && previous.at === alert.at) return false;
      // A reminder of an earlier revision's outage has not told of this one.
      if (isReminder(previous) && previous.finding.resource !== alert.finding.resource) return false;
      return isRepeat(run, workload, alert, previous);
    });
    return repeats.map(({ finding, at }) => `${finding.key} told an outage again, at ${at}`);
  });
}

function hasCause(run: Run, alert: Message): boolean {
  const { rule, resource, family } = alert.finding;
  const scan = scanThatFound(run, alert);
  const workload = run.workloads.find(({ slot }) => slot.name === family);
  // The other launchers always run their count, and only now and then have failed tasks.
  if (!workload) {
    const failed = run.world.tasks.filter(({ slot, ending, at }) => slot && ending !== 'spot' && at <= scan.endedAt);
    const revisions = failed.map((task) => run.world.scope.revisionArn(task.family, task.number));
    return rule === 'revision-failing' && revisions.includes(resource);
  }
  // A listing that lags can hide a busy Pipe's successes, while events tell of its failures.
  const hadFailures = workload.phases
    .between(scan.startedAt - HOUR, scan.endedAt)
    .some(({ endings }) => endings.includes('crash'));
  if (rule === 'revision-failing' && hadFailures && wasLiedTo(scan)) return true;
  // A scan that can read knows that an outage is over, once a service runs its count. Any other may go by what is stored.
  const isGrowing = ({ startedAt, endedAt }: Scan): boolean =>
    workload.phases.between(startedAt, endedAt).some(({ type }) => type === 'growing');
  const lastToKnow = run.scans.findLast(
    (one) => one.startedAt <= scan.startedAt && couldRead(one, workload) && !isGrowing(one),
  );
  const from = lastToKnow && couldRead(scan, workload) ? lastToKnow.startedAt - HOUR : -Infinity;
  if (!workload.phases.between(from, scan.endedAt).some(isOutage)) return false;
  if (rule === 'service-degraded') return true;
  // A finding stays until the launcher works again, so it may last into an outage of another type.
  const causes = workload.phases.between(-Infinity, scan.endedAt).filter(({ type }) => RULE_OF_OUTAGE[type] === rule);
  return causes.some(({ revision }) => rule === 'launch-refused' || resource.endsWith(`/${family}:${revision}`));
}

export function lookAlikesRaiseNothing(run: Run): string[] {
  const alerts = run.sent.filter(({ finding }) => isOutageFinding(finding) && finding.status === 'firing');
  const baseless = alerts.filter((alert) => !hasCause(run, alert));
  return baseless.map(({ finding, at }) => `${finding.key} was sent with no outage, at ${at}`);
}

/** At the end of a timeline, a workload that is healthy has been so for over a week. */
export function isOutageOver({ workloads, setups }: Run, { family }: Finding, since: number): boolean {
  const workload = workloads.find(({ slot }) => slot.name === family);
  if (!workload || isOutage(workload.phases.current)) return false;
  const { name, kind } = workload.slot;
  return setups.between(since).every((setup) => setup === 'removed' || watches(setup, name, kind));
}
