// Sends what a scan of hints found, or holds it back while a burst lasts.
import type { HintSubject } from '../../../core/events/hint';
import { familyOfKey } from '../../state/keys';
import type { Burst } from '../../state/scope-subjects';
import type { WatchContext } from '../shared/context';
import { burstAfter, cannotWait } from './burst';
import { hasWaiting, sendAll, sendOnly } from './outbox';

/** The rest are left to the scheduled scan. */
const MAX_HELD_RESOLUTIONS = 100;

/** The families and launchers with a resolution that waits for the end of the hold. */
function waitingForHold({ state }: WatchContext): HintSubject[] {
  const { burst } = state.own.row.delivery;
  const subjects: HintSubject[] = [];
  for (const [key, { open, recheckAt, launcher }] of state.summaries) {
    if (!burst || !open || recheckAt !== burst.holdUntil) continue;
    if (launcher) subjects.push({ type: 'launcher', kind: launcher.kind, address: launcher.address });
    else subjects.push({ type: 'family', family: familyOfKey(key) });
  }
  return subjects;
}

/** An all-clear is never sent on old knowledge, so what it is about is read again when the hold has ended. */
export function heldResolutions(context: WatchContext): HintSubject[] {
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
