// Finds the launcher that has taken over the work of one that stopped or went.
import { KINDS } from '../../../core/kinds';
import { pathOf } from '../../../core/kinds/shared/kind';
import type { LauncherSnapshot } from '../../../core/launcher/change';
import type { Launcher } from '../../../core/launcher/launcher';
import { nameInArn } from '../../../core/util/arn';
import { unique } from '../../../core/util/collections';
import { DAY, HOUR } from '../../../core/util/time';
import { launcherArnOfKey, launcherKey } from '../../state/keys';
import type { LauncherRow } from '../../state/rows';
import type { WatchContext } from '../shared/context';

/** A migration runs both clusters side by side for a while. */
const NEW_SERVICE_AGE = 7 * DAY;

/** A target or state is renamed in one deploy. */
const NEW_TARGET_AGE = HOUR;

interface Candidate {
  readonly launcher: LauncherSnapshot;
  /** Its cluster, if it is a service. */
  readonly cluster?: string;
  readonly createdAt?: number;
  readonly isRunning: boolean;
}

function asCandidate(
  { now }: WatchContext,
  row: LauncherRow | undefined,
  live: Launcher | undefined,
): Candidate | undefined {
  const launcher = live ?? row?.memory?.seen;
  if (!launcher) return undefined;
  const running = live ? live.state?.running : row?.runs?.short?.best;
  return {
    launcher,
    cluster: live?.state?.cluster ?? pathOf(row?.address ?? launcher.resource)[0],
    // A target or state has no date of its own.
    createdAt: launcher.kind === 'service' ? (live?.createdAt ?? row?.memory?.createdAt) : (row?.memory?.since ?? now),
    isRunning: launcher.enabled && running !== 0,
  };
}

/** Whether the launcher with this key bears a name that a successor would. */
function isNamedAlike(old: LauncherSnapshot, key: string): boolean {
  const resource = launcherArnOfKey(key);
  return old.kind === 'service' ? nameInArn(resource) === old.name : resource === old.resource;
}

/** `live` holds the launchers of its family that this scan has read. The others are taken from their rows. */
export async function findSuccessor(
  context: WatchContext,
  old: LauncherSnapshot,
  live: readonly Launcher[],
): Promise<string | undefined> {
  const { state, now } = context;
  const { kind, reference } = old;
  const isService = kind === 'service';
  if (!reference || (!isService && old.targetId === undefined)) return undefined;

  const liveByKey = new Map(live.map((launcher) => [launcherKey(launcher), launcher]));
  const stored = [...state.summaries]
    .filter(([, { launcher }]) => launcher?.family === reference.family)
    .map(([key]) => key);
  const keys = unique([...liveByKey.keys(), ...stored]).filter(
    (key) => key !== launcherKey(old) && isNamedAlike(old, key),
  );

  for (const key of keys) {
    const row = await state.loadAs('launcher', key);
    const candidate = asCandidate(context, row, liveByKey.get(key));
    if (!candidate?.isRunning) continue;
    const { launcher, cluster = '', createdAt = -Infinity } = candidate;
    if (launcher.kind !== kind || launcher.reference?.family !== reference.family) continue;

    if (isService && now - createdAt < NEW_SERVICE_AGE) return `cluster ${cluster}`;
    if (!isService && now - createdAt < NEW_TARGET_AGE) {
      return `${KINDS[kind].descriptor.targetNoun ?? 'target'} ${launcher.targetId ?? ''}`;
    }
  }
  return undefined;
}
