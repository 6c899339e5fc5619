// Which of the recent changes fits the way in which a task failed.
import type { Facts } from '../definition/analysis/facts';
import type { Change } from '../definition/diff/diff';
import type { Values } from '../findings/signature';
import { unique } from '../util/collections';
import type { FailedTask, FailureType, TaskFailure } from './failed-task';
import { findMemoryCut } from './memory-cut';
import type { RecentChange } from './recent-change';

export interface LikelyCause {
  readonly source: RecentChange;
  /** What it did, to follow its name: `cut memory from 2048 to 256`. */
  readonly summary: string;
  /** The values that the summary states. */
  readonly values: Values;
  /** Those of its changes that fit. */
  readonly changes: readonly Change[];
}

interface Setting {
  /** Matches a path within the task or a container, be it in a definition or in an override. */
  readonly field: RegExp;
  readonly summary: string;
}

const IMAGE = { field: /^image$/, summary: 'changed the image' };
const REGISTRY_LOGIN = { field: /^repositoryCredentials\b/, summary: "changed the registry's credentials" };
const SECRETS = { field: /^(secrets|logConfiguration\.secretOptions)\b/, summary: 'changed the secrets' };
const EXECUTION_ROLE = { field: /^executionRoleArn$/, summary: 'changed the execution role' };
const TASK_ROLE = { field: /^taskRoleArn$/, summary: 'changed the task role' };
const VARIABLE_FILES = { field: /^environmentFiles\b/, summary: 'changed the environment files' };
const LOGGING = { field: /^(log|firelens)Configuration\b/, summary: 'changed the logging' };
const VOLUMES = { field: /^(volumes|mountPoints|volumesFrom)\b/, summary: 'changed the volumes' };
const NETWORK = { field: /^(network\.|networkMode$)/, summary: 'changed the network' };
const PLATFORM = { field: /^(runtimePlatform|platformVersion)\b/, summary: 'changed the platform' };
const COMMAND = { field: /^(command|entryPoint|workingDirectory|user)\b/, summary: 'changed how a container is run' };
const NEW_CONTAINER = { field: /^$/, summary: 'added a container' };

/** For each way of failing to start, the settings that can cause it, the likeliest first. */
const CAUSES: Readonly<Record<Exclude<FailureType, 'memory'>, readonly Setting[]>> = {
  pull: [IMAGE, NEW_CONTAINER, REGISTRY_LOGIN, EXECUTION_ROLE, NETWORK, PLATFORM],
  initialisation: [
    SECRETS,
    EXECUTION_ROLE,
    REGISTRY_LOGIN,
    VARIABLE_FILES,
    NETWORK,
    LOGGING,
    VOLUMES,
    TASK_ROLE,
    NEW_CONTAINER,
  ],
  container: [COMMAND, NEW_CONTAINER, VOLUMES, LOGGING, PLATFORM, IMAGE],
  start: [],
};

const CONTAINER_PATH = /^(?:containerDefinitions|overrides\.containerOverrides)\[([^\]]*)\]\.?(.*)$/s;

function fits({ path, kind }: Change, setting: Setting, { containers }: TaskFailure): boolean {
  const [, container, field = path.replace(/^overrides\./, '')] = CONTAINER_PATH.exec(path) ?? [];
  if (container !== undefined && containers.length > 0 && !containers.includes(container)) return false;
  if (setting === NEW_CONTAINER && kind !== 'added') return false;
  return setting.field.test(field);
}

function memoryCause(task: FailedTask, facts: Facts, recent: readonly RecentChange[]): LikelyCause | undefined {
  const cut = findMemoryCut(task, facts, recent);
  if (!cut) return undefined;
  const { source, change, before, after } = cut;
  const summary = before === Infinity ? `limited memory to ${after} MiB` : `cut memory from ${before} to ${after}`;
  return { source, summary, values: [before, after], changes: [change] };
}

/** Undefined if no change fits. `recent` is newest first. */
export function likelyCause(task: FailedTask, facts: Facts, recent: readonly RecentChange[]): LikelyCause | undefined {
  const { failure } = task;
  if (failure.type === 'memory') return memoryCause(task, facts, recent);
  const settings = CAUSES[failure.type];
  for (const setting of settings) {
    const source = recent.find(({ changes }) => changes.some((change) => fits(change, setting, failure)));
    if (!source) continue;
    const fitting = settings.flatMap((one) => source.changes.filter((change) => fits(change, one, failure)));
    return { source, summary: setting.summary, values: [setting.field.source], changes: unique(fitting) };
  }
  return undefined;
}
