// Keeps a burst of events to a few messages. The first alert goes at once, and those that follow it are gathered.
import type { AlertFinding } from '../../../core/findings/alert';
import { groupKeyOf } from '../../../core/findings/signature';
import { unique } from '../../../core/util/collections';
import { MINUTE } from '../../../core/util/time';
import type { Burst } from '../../state/scope-subjects';
import { openKeys } from '../../state/summary';
import type { WatchContext } from '../shared/context';
import { hasWaiting, sendAll, sendOnly } from './outbox';

/** Each hold of a burst is twice as long as the one before it, up to the longest. */
const FIRST_HOLD = 45_000;
const LONGEST_HOLD = 3 * MINUTE;
/** A burst is over when nothing was sent for this long after its last hold. */
const QUIET_PERIOD = MINUTE;
const MAX_CRITICAL_GROUPS = 20;

/** A hold that ends later than any can was set by a wrong clock. */
export function isHolding(burst: Burst | undefined, now: number): boolean {
  return burst !== undefined && now < burst.holdUntil && burst.holdUntil - now <= LONGEST_HOLD;
}

const isCritical = ({ severity, status }: AlertFinding): boolean => severity === 'critical' && status === 'firing';

/** A critical does not wait, unless it says of one more subject what this burst has said already. */
function cannotWait(finding: AlertFinding, burst: Burst): boolean {
  return isCritical(finding) && !burst.criticalGroups.includes(groupKeyOf(finding));
}

/** The burst after these findings were sent. */
function burstAfter(before: Burst | undefined, sent: readonly AlertFinding[], now: number): Burst | undefined {
  if (sent.length === 0) return before;
  const groups = sent.filter(isCritical).map(groupKeyOf);
  const newestGroups = (earlier: readonly string[]): string[] =>
    unique([...groups, ...earlier]).slice(0, MAX_CRITICAL_GROUPS);
  if (before && isHolding(before, now)) return { ...before, criticalGroups: newestGroups(before.criticalGroups) };

  const isGoingOn = before !== undefined && Math.abs(now - before.holdUntil) < QUIET_PERIOD;
  const criticalGroups = newestGroups(isGoingOn ? before.criticalGroups : []);
  const holdLength = isGoingOn ? Math.min(2 * before.holdLength, LONGEST_HOLD) : FIRST_HOLD;
  return { holdUntil: now + holdLength, holdLength, criticalGroups, hasHeldAlerts: false };
}

/** The rest are left to the scheduled scan. */
const MAX_HELD_RESOLUTIONS = 100;

/** The keys of the rows with a resolution that waits for the end of the hold. */
function waitingForHold({ state }: WatchContext): string[] {
  const { burst } = state.own.row.delivery;
  if (!burst) return [];
  return openKeys(state.summaries).filter((key) => state.summaries.get(key)?.recheckAt === burst.holdUntil);
}

/** An all-clear is never sent on old knowledge, so these rows are evaluated again when the hold has ended. */
export function heldResolutions(context: WatchContext): string[] {
  return context.holdUntil === undefined ? waitingForHold(context).slice(0, MAX_HELD_RESOLUTIONS) : [];
}

export interface Sending {
  /** Why alerts could not be sent. */
  readonly problem?: string;
  /** To be stored. */
  readonly burst?: Burst;
}

export async function sendOrHold(context: WatchContext): Promise<Sending> {
  const { aws, state, delivered, holdUntil, now } = context;
  const before = state.own.row.delivery.burst;
  const isHeld = before !== undefined && holdUntil !== undefined;
  const problem = isHeld ? await sendOnly(context, (finding) => cannotWait(finding, before)) : await sendAll(context);

  const sent = delivered.map(({ finding }) => finding);
  const burst = burstAfter(before, sent, isHeld ? now : aws.clock.now());
  const hasHeldAlerts = isHeld && (hasWaiting(context) || waitingForHold(context).length > 0);
  return { problem, burst: burst && { ...burst, hasHeldAlerts } };
}
