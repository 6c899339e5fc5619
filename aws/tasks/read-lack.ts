// Looks for what keeps a launcher's tasks from starting, among the things that it needs.
import type { Launch, Launcher } from '../../core/launcher/launcher';
import { runsItsCount } from '../../core/launcher/service-state';
import type { Lack } from '../../core/references';
import { RESOURCE_TYPES, type ResourceType } from '../../core/references/resource';
import type { AssignedTask } from '../../core/task/assign';
import { type Failing, typicalFailure } from '../../core/task/outage';
import { failuresOf, type Health } from '../../core/task/runs';
import { type FailureType, mayHaveFailed } from '../../core/task/stopped-task';
import { neededBy, type ReferenceCheck } from '../references/reference-check';
import type { RevisionCache } from '../revisions/revision-cache';

export interface LackSource {
  readonly launch: Launch;
  readonly tasks: readonly AssignedTask[];
  /** Of its family. */
  readonly cache?: RevisionCache;
  /** With it, what tasks that cannot start need is looked at. */
  readonly references?: ReferenceCheck;
}

/** What can be missing when a task fails in this way, the likeliest first. */
const NEEDED_TO_START: Readonly<Partial<Record<FailureType, readonly ResourceType[]>>> = {
  pull: ['image', 'secret', 'role'],
  secret: ['secret', 'parameter', 'role'],
  logs: ['log group', 'role'],
  initialisation: ['secret', 'parameter', 'log group', 'role'],
  container: ['log group'],
  start: RESOURCE_TYPES,
};

/** ECS makes no task at all when one of these is missing. */
const NEEDED_TO_LAUNCH: readonly ResourceType[] = ['role', 'subnet', 'security group'];

function cannotLaunch({ state }: Launcher): boolean {
  return state !== undefined && !runsItsCount(state) && ['role', 'launch'].includes(state.obstacle?.type ?? '');
}

/** `before` stands where the look shows nothing. */
async function findLack(
  source: LackSource,
  now: number,
  types: readonly ResourceType[],
  before?: Lack,
): Promise<Lack | undefined> {
  const { launch, cache, references } = source;
  const all = neededBy(launch, cache, now) ?? [];
  const suspects = types.flatMap((type) => all.filter((needed) => needed.type === type));
  await references?.look(suspects);

  const lacks = suspects.flatMap((needed) => {
    const sighting = references?.sightingOf(needed);
    const loss = sighting ? sighting.loss : before?.needed.id === needed.id && before.loss;
    return loss ? [{ needed, loss }] : [];
  });
  return lacks[0];
}

/** What keeps its tasks from starting. It is looked for again whenever more of them have failed. */
export async function readLack(
  source: LackSource,
  { runs, now }: Health,
  failing: Failing | undefined,
): Promise<Lack | undefined> {
  const { launcher, target } = source.launch;
  if (!failing) return cannotLaunch(launcher) ? findLack(source, now, NEEDED_TO_LAUNCH, runs.lack) : undefined;

  const before = runs.background?.revision === failing.revision ? runs : undefined;
  if (before && !source.tasks.some(({ task }) => mayHaveFailed(task))) return before.lack;
  if (target.state !== 'found' || target.name !== failing.revision) return undefined;
  const type = typicalFailure(failuresOf(failing, failing.revision))?.failure.type ?? 'start';
  return findLack(source, now, NEEDED_TO_START[type] ?? [], before?.lack);
}
