// An address gets nothing until someone confirms it, usually after the first scan. So the baseline is sent again then.
import { concurrently } from '../../../aws/client/timing';
import type { AlertFinding } from '../../../core/findings/alert';
import { DAY } from '../../../core/util/time';
import { makeAlert, pack } from '../../notify/alert/pack';
import { send } from '../../notify/alert/send';
import { type Condition, isOpen } from '../../state/conditions';
import { openKeys } from '../../state/summary';
import { firingId } from '../lifecycle/transitions';
import type { CountSubscribers, WatchContext } from '../shared/context';

/** SNS's counts lag behind, so they are read for a day even if none is pending. */
const MIN_WAIT = DAY;
const MAX_WAIT = 30 * DAY;

/** Called before the baseline is sent. If the count cannot be read, the next one that can leads to a repeat. */
export async function noteSubscribers({ state, now }: WatchContext, count: CountSubscribers): Promise<void> {
  const counts = await count();
  await state.own.update({ delivery: { subscribers: { confirmed: counts?.confirmed ?? 0, since: now } } });
}

/** Under the id that it was sent with. */
function asSent(stored: Condition): AlertFinding[] {
  if (!isOpen(stored) || !stored.lastAlert || stored.finding.muted) return [];
  return [{ ...stored.finding, id: firingId(stored.finding.key, stored.lastAlert.at), status: 'firing' }];
}

/** Gives false if it could not be sent. */
async function repeatBaseline(context: WatchContext, isHome: boolean): Promise<boolean> {
  const { state, publish, now } = context;
  const findings = state.own.row.conditions.flatMap(asSent);
  await concurrently(openKeys(state.summaries), async (key) => {
    const row = await state.load(key);
    findings.push(...(row?.conditions.flatMap(asSent) ?? []));
  });

  const alerts = pack('baseline', context.origin, findings, now);
  if (alerts.length === 0 && isHome) alerts.push(makeAlert('baseline', context.origin, [], now));
  for (const alert of alerts) {
    if (await send(publish, { ...alert, repeat: true })) return false;
  }
  return true;
}

/** Called at the start of a scan, so that the repeat holds only what has been sent before. */
export async function serveLateSubscribers(
  context: WatchContext,
  count: CountSubscribers,
  isHome: boolean,
): Promise<void> {
  const { state, now } = context;
  const { subscribers, baseline } = state.own.row.delivery;
  if (!subscribers || baseline !== 'released') return;

  const counts = await count();
  const hasNewSubscriber = counts !== undefined && counts.confirmed > subscribers.confirmed;
  if (hasNewSubscriber && !(await repeatBaseline(context, isHome))) return;
  const isOver = now - subscribers.since >= (counts?.pending === 0 ? MIN_WAIT : MAX_WAIT);
  const confirmed = counts?.confirmed ?? subscribers.confirmed;
  await state.own.update({ delivery: { subscribers: isOver ? undefined : { ...subscribers, confirmed } } });
}
