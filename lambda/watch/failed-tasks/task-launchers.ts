// The launchers that may have started a failed task: reading them afresh, and what is stored of them.
import { timeAfterShare } from '../../../aws/client/scope-client';
import { concurrently } from '../../../aws/client/timing';
import type { LauncherReading } from '../../../aws/inventory/launcher-reading';
import { readKind } from '../../../aws/inventory/launcher-round';
import { watchedKinds } from '../../../aws/inventory/survey';
import { worstFirst } from '../../../core/findings/finding';
import { KINDS } from '../../../core/kinds';
import type { LauncherKind } from '../../../core/launcher/launcher';
import type { FailedTask } from '../../../core/task/failed-task';
import type { Suspect } from '../../../core/task/recent-change';
import { fitsStarter } from '../../../core/task/starter';
import { nameInArn } from '../../../core/util/arn';
import { unique } from '../../../core/util/collections';
import type { LauncherMemory } from '../../state/launcher-memory';
import type { LauncherRow } from '../../state/rows';
import type { Summary } from '../../state/summary';
import { pastEdits } from '../launcher/launcher-edits';
import { memoryIn } from '../launcher/launcher-events';
import type { WatchContext } from '../shared/context';

const MAX_LAUNCHERS_PER_TASK = 20;
const MAX_READS_PER_KIND = 50;
const SHARE_OF_TIME = 0.3;

interface KnownStarter extends NonNullable<Summary['launcher']> {
  readonly key: string;
  readonly open?: true;
}

/** Those that run its family, or that it names. Those with an open condition come first. */
function knownStarters({ state }: WatchContext, { starter, family }: FailedTask): KnownStarter[] {
  if (!starter) return [];
  const isNamed = starter.address !== undefined || starter.name !== undefined;
  const known: KnownStarter[] = [];
  for (const [key, { launcher, open }] of state.summaries) {
    if (!launcher || !fitsStarter(starter, launcher)) continue;
    if (isNamed || launcher.family === family) known.push({ ...launcher, key, open });
  }
  return known.sort((a, b) => Number(b.open ?? false) - Number(a.open ?? false));
}

function addressesFor(context: WatchContext, task: FailedTask): string[] {
  if (task.starter?.address !== undefined) return [task.starter.address];
  const known = knownStarters(context, task).slice(0, MAX_LAUNCHERS_PER_TASK);
  return known.map(({ address }) => address);
}

/** Without a trail, no event has reported a launcher's change since the last scheduled scan. */
export async function readStarters(
  context: WatchContext,
  reading: LauncherReading,
  tasks: readonly FailedTask[],
): Promise<void> {
  const { aws, config, state } = context;
  const stopAt = timeAfterShare(aws, SHARE_OF_TIME);
  await concurrently(watchedKinds(config.settings, aws.scope.region), async (kind: LauncherKind) => {
    const started = tasks.filter(({ starter }) => starter?.kind === kind);
    if (started.length === 0) return;
    // Its tasks name none, and the listing shows which are new or modified.
    if (KINDS[kind].tasks.isGuess) return readKind(context, kind, { reading, versions: state.versions, stopAt });
    const addresses = unique(started.flatMap((task) => addressesFor(context, task)));
    const resources = addresses.slice(0, MAX_READS_PER_KIND).map((address) => ({ address }));
    return reading.read(kind, resources, stopAt);
  });
}

/** One that the task names by its address may have been moved on, or rolled back, since it started the task. */
function runsRevision({ family, revision }: KnownStarter, task: FailedTask): boolean {
  if (family === undefined || task.starter?.address !== undefined) return true;
  return family === task.family && (revision ?? task.revision) === task.revision;
}

function usesCluster({ seen }: LauncherMemory, task: FailedTask): boolean {
  const cluster = seen.settings?.cluster;
  return !cluster || !('value' in cluster) || cluster.value === nameInArn(task.cluster);
}

function openZeros({ conditions }: LauncherRow): Suspect['zeros'] {
  const open = conditions.filter(({ state }) => state === 'firing').map(({ finding }) => finding);
  return open.filter(({ rule }) => rule.startsWith('override-zero-')).sort(worstFirst);
}

/** From the stored rows, which the scan has brought up to date. */
export async function loadSuspects(context: WatchContext, task: FailedTask): Promise<Suspect[]> {
  const candidates = knownStarters(context, task).filter((launcher) => runsRevision(launcher, task));
  const suspects: Suspect[] = [];
  for (const { key } of candidates.slice(0, MAX_LAUNCHERS_PER_TASK)) {
    const row = await context.state.load(key);
    if (row?.type !== 'launcher') continue;
    const memory = memoryIn(context, row);
    if (!memory || !usesCluster(memory, task)) continue;
    suspects.push({ launcher: memory.seen, edits: pastEdits(memory), zeros: openZeros(row) });
  }
  return suspects;
}
