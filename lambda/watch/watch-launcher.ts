// One launcher's part of a scheduled scan.
import { hasEnded, type Launch } from '../../core/launcher/launcher';
import { NOTHING_FOUND } from '../../core/rules/observation';
import { judgeLaunch } from '../../core/rules/run/launcher';
import { launchOf } from '../../scan/evaluate';
import type { ReadLauncher } from '../../scan/launchers/source';
import type { RevisionCache } from '../../scan/revision-cache';
import { familyRunBy } from '../../scan/survey';
import { launcherKey } from '../state/keys';
import { NO_ALERTS } from '../state/rows';
import { alertStateAfter, type WatchContext } from './context';
import { DELETED, launcherChecked } from './plan';

/** Whether the listing of ACTIVE revisions would show any change to the launcher's target. */
function listingTellsAll({ launcher, target }: Launch, active: readonly number[] | undefined): boolean {
  if (target.state === 'unresolvable') return true;
  if (target.state === 'unread' || !active) return false;
  const pin = launcher.reference?.revision;
  if (pin === undefined) return target.state === 'missing' || active.length > 0;
  if (target.state !== 'found') return false;
  // An INACTIVE revision may yet be deleted, but not while a service runs it.
  return target.active ? active.includes(pin) : launcher.kind === 'service';
}

/** When to judge it again although nothing has changed: in every scan, when its schedule ends, or never. */
function recheckTime(launch: Launch, active: readonly number[] | undefined, now: number): number | undefined {
  if (hasEnded(launch.launcher, now)) return undefined;
  return listingTellsAll(launch, active) ? launch.launcher.endsAt : 0;
}

export async function watchLauncher(context: WatchContext, read: ReadLauncher, cache?: RevisionCache): Promise<void> {
  const { account, state, policy } = context;
  const { launcher, address } = read;
  const key = launcherKey(launcher);
  const stored = await state.load(key);
  const launch = await launchOf(context, launcher, cache);
  // Read after the target, so that a schedule whose target was not read for having ended is judged as ended.
  const now = account.clock.now();
  const active = cache?.reader.listed;

  await state.save(key, {
    type: 'launcher',
    kind: launcher.kind,
    address,
    family: familyRunBy(launcher, state.scope),
    revision: launcher.reference?.revision,
    checked: launcherChecked(context, launcher, active),
    recheckAt: recheckTime(launch, active, now),
    ...alertStateAfter(context, key, stored ?? NO_ALERTS, judgeLaunch(launch, policy, now)),
  });
  state.release(key);
}

/** Its conditions resolve. Its row goes once nothing is left to send or to remember. */
export async function watchDeletedLauncher(context: WatchContext, key: string): Promise<void> {
  const { state, version } = context;
  const row = await state.load(key);
  const alerts = alertStateAfter(context, key, row ?? NO_ALERTS, NOTHING_FOUND);
  if (row?.type !== 'launcher' || alerts.conditions.length + alerts.outbox.length === 0) return state.remove(key);

  const { kind, address } = row;
  const recheckAt = alerts.conditions.length === 0 ? 0 : undefined;
  await state.save(key, {
    type: 'launcher',
    kind,
    address,
    checked: { version, launcher: DELETED },
    recheckAt,
    ...alerts,
  });
}
