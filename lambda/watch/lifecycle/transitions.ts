// How one condition moves from state to state, and when that sends an alert. Pure.
import type { AlertFinding } from '../../../core/findings/alert';
import type { GracePeriod } from '../../../core/findings/draft';
import { type Finding, rank, shouldAlert } from '../../../core/findings/finding';
import type { Config } from '../../../core/settings/config';
import { muteEnd } from '../../../core/settings/mute';
import { isOutage } from '../../../core/task/outage';
import { digest } from '../../../core/util/json';
import { DAY, earliest, HOUR } from '../../../core/util/time';
import { brief } from '../../notify/alert/shorten';
import { type Condition, type ConditionIn, isOpen, type OpenCondition } from '../../state/conditions';

/** A condition that comes back within this time of resolving must then stay clear for as long. */
const FLAP_PERIOD = HOUR;
const CRITICAL_REPEAT = DAY;

export interface TransitionContext {
  readonly now: number;
  readonly config: Config;
}

/** Without a condition, it is forgotten. */
export interface Transition {
  readonly condition?: Condition;
  readonly alert?: AlertFinding;
}

type Firing = ConditionIn<'firing'>;

export const firingId = (key: string, sentAt: number): string => digest([key, sentAt]);

function needsAlert(finding: Finding, lastAlert: Firing['lastAlert'], { now, config }: TransitionContext): boolean {
  if (!shouldAlert(finding, config.minSeverity)) return false;
  if (!lastAlert || rank(finding.severity) > rank(lastAlert.severity)) return true;
  return finding.severity === 'critical' && now - lastAlert.at >= CRITICAL_REPEAT;
}

/** When an alert may be due although nothing has changed. */
function nextAlertAt({ muted, severity }: Finding, lastAlert: Firing['lastAlert']): number | undefined {
  if (muted) return earliest([muteEnd(muted.until)]);
  return severity === 'critical' && lastAlert ? lastAlert.at + CRITICAL_REPEAT : undefined;
}

function isFlapping(stored: Condition | undefined, now: number): true | undefined {
  if (stored?.state === 'resolving') return true;
  if (stored?.state === 'resolved') return now < stored.dueAt ? true : undefined;
  return stored?.flapping;
}

function graceStart(grace: GracePeriod, stored: Condition | undefined, now: number): number {
  if (grace.since !== undefined) return grace.since;
  return stored?.state === 'pending' && stored.about === grace.about ? Math.min(stored.since, now) : now;
}

/** One that was resolving keeps its last alert, since it may still be owed a resolution. */
function openingOf(stored: Condition | undefined): Pick<Firing, 'openedAt' | 'lastAlert'> | undefined {
  if (!stored || isOpen(stored)) return stored;
  if (stored.state !== 'resolving') return undefined;
  return { openedAt: stored.openedAt, lastAlert: stored.lastAlert && { ...stored.lastAlert, mayBeResolved: true } };
}

/** The next state of a condition that is true now. */
export function updateFiring(
  finding: Finding,
  grace: GracePeriod | undefined,
  stored: Condition | undefined,
  context: TransitionContext,
): Transition {
  const { now } = context;
  // `status` names the launcher that is down.
  const kept = isOutage(finding) ? { ...brief(finding), affected: finding.affected?.slice(0, 1) } : brief(finding);
  const common = { finding: kept, flapping: isFlapping(stored, now) };
  const open = openingOf(stored);
  if (grace && !open) {
    const since = graceStart(grace, stored, now);
    const dueAt = since + grace.duration;
    if (now < dueAt) return { condition: { state: 'pending', ...common, about: grace.about, since, dueAt } };
  }

  // Where nobody knows whether its resolution was sent, it starts afresh with the next alert.
  const known = open?.lastAlert?.mayBeResolved ? undefined : open;
  // When a mute ends, what is still wrong is sent, even if it was sent before the mute.
  const wasMuted = stored?.finding.muted !== undefined;
  const isAlertDue = needsAlert(finding, wasMuted ? undefined : known?.lastAlert, context);
  const lastAlert = isAlertDue ? { at: now, severity: finding.severity, tags: open?.lastAlert?.tags } : open?.lastAlert;
  const openedAt = (isAlertDue ? known : open)?.openedAt ?? now;
  const condition: Firing = { state: 'firing', ...common, openedAt, lastAlert, dueAt: nextAlertAt(finding, lastAlert) };
  if (!isAlertDue) return { condition };
  return { condition, alert: { ...finding, id: firingId(finding.key, now), status: 'firing' } };
}

function holdResolution(stored: OpenCondition, notBefore: number, now: number): Condition | undefined {
  const clearSince = stored.state === 'clearing' ? Math.min(stored.clearSince, now) : now;
  const dueAt = Math.max(notBefore, stored.flapping ? clearSince + FLAP_PERIOD : 0);
  return now < dueAt ? { ...stored, state: 'clearing', clearSince, dueAt } : undefined;
}

/** The next state of a condition that is over. Only one that was sent gets a resolution, and none before `notBefore`. */
export function updateCleared(finding: Finding, stored: Condition, notBefore: number, now: number): Transition {
  if (stored.state === 'resolved') return now < stored.dueAt ? { condition: stored } : {};
  // It came back too briefly to be sent, and is still flapping.
  if (stored.state === 'pending' && stored.flapping) return { condition: markResolved(stored, now) };
  if (stored.state === 'pending' || !stored.lastAlert || finding.muted) return {};
  const held = isOpen(stored) ? holdResolution(stored, notBefore, now) : undefined;
  if (held) return { condition: held };

  const { openedAt, lastAlert } = stored;
  const id = digest([finding.key, openedAt, 'resolved']);
  return {
    condition: { state: 'resolving', finding: stored.finding, openedAt, lastAlert, dueAt: 0 },
    alert: { ...finding, severity: lastAlert.severity, id, status: 'resolved' },
  };
}

/** The state of a condition whose resolution has to wait for something other than time. */
export function withheld(stored: Condition, now: number): Condition {
  if (!isOpen(stored)) return stored;
  const clearSince = stored.state === 'clearing' ? stored.clearSince : now;
  return { ...stored, state: 'clearing', clearSince, dueAt: undefined };
}

/** The state of a condition once SNS has taken its resolution. */
export const markResolved = ({ finding }: Condition, now: number): Condition => ({
  state: 'resolved',
  finding,
  dueAt: now + FLAP_PERIOD,
});
