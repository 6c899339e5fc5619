// What the watch takes from a stopped task. Its reasons and overrides may quote secrets, so none of their text is kept.
import { literalName } from '../definition/analysis/facts';
import type { Overrides } from '../launcher/launcher';
import { readOverrides } from '../launcher/overrides';
import { parseReference, sameScope, type Scope } from '../util/arn';
import { asObjects, asText, type Json, type JsonObject } from '../util/json';
import { parseTime } from '../util/time';
import { readStarter, type Starter } from './starter';

/** Out of memory, or else the stage at which the task failed to start. `start` is any other, or an unknown one. */
export type FailureType = 'memory' | 'pull' | 'initialisation' | 'container' | 'start';

export interface TaskFailure {
  readonly type: FailureType;
  /** The class of ECS's error, if it is a known one. */
  readonly error?: string;
  /** The containers that have this error. Empty where ECS gives it for the task alone. */
  readonly containers: readonly string[];
}

export interface FailedTask {
  /** ARNs. */
  readonly task: string;
  readonly cluster: string;
  readonly definition: string;
  readonly family: string;
  readonly revision: number;
  readonly createdAt?: number;
  readonly failure: TaskFailure;
  /** Absent for a task that a person or a program of their own started. */
  readonly starter?: Starter;
  /** The sizes with which it was started. */
  readonly overrides: Overrides;
}

const OUT_OF_MEMORY = 'OutOfMemoryError';

/** Only these are ever shown: any other word of a reason could be part of a secret. */
const START_ERRORS: Readonly<Record<string, FailureType>> = {
  CannotPullContainerError: 'pull',
  CannotPullECRContainerError: 'pull',
  ResourceInitializationError: 'initialisation',
  ResourceNotFoundException: 'initialisation',
  CannotCreateVolumeError: 'initialisation',
  CannotCreateContainerError: 'container',
  CannotStartContainerError: 'container',
  ContainerRuntimeError: 'container',
  CannotInspectContainerError: 'start',
  ContainerRuntimeTimeoutError: 'start',
  DockerTimeoutError: 'start',
  InternalError: 'start',
};

/** One error may wrap another. The first says at which stage it happened. */
function errorIn(reason: Json | undefined): string | undefined {
  const words = (asText(reason) ?? '').split(/\W+/);
  return words.find((word) => Object.hasOwn(START_ERRORS, word));
}

const namesOf = (containers: readonly JsonObject[]): string[] =>
  containers.flatMap(({ name }) => literalName(name) ?? []).sort();

/** ECS gives this reason also when only a child process was killed, and the container went on to succeed. */
const ranOutOfMemory = ({ reason, exitCode }: JsonObject): boolean =>
  asText(reason)?.startsWith(OUT_OF_MEMORY) === true && exitCode !== 0;

function failureOf(task: JsonObject): TaskFailure | undefined {
  const failedToStart = task.stopCode === 'TaskFailedToStart';
  if (!failedToStart && task.stopCode !== 'EssentialContainerExited') return undefined;
  const containers = asObjects(task.containers);
  const killed = containers.filter(ranOutOfMemory);
  if (killed.length > 0) return { type: 'memory', error: OUT_OF_MEMORY, containers: namesOf(killed) };
  if (!failedToStart) return undefined;

  const reasons = [task.stoppedReason, ...containers.map(({ reason }) => reason)];
  const [error] = reasons.flatMap((reason) => errorIn(reason) ?? []);
  if (error === undefined) return { type: 'start', containers: [] };
  const failed = containers.filter(({ reason }) => errorIn(reason) === error);
  return { type: START_ERRORS[error] ?? 'start', error, containers: namesOf(failed) };
}

/** Reads an entry of DescribeTasks. Undefined unless it ran a definition of `scope`, and failed to start or ran out of memory. */
export function readFailedTask(described: JsonObject, scope: Scope): FailedTask | undefined {
  const task = asText(described.taskArn);
  const cluster = asText(described.clusterArn);
  const definition = asText(described.taskDefinitionArn) ?? '';
  const reference = parseReference(definition);
  if (!task || !cluster || reference?.revision === undefined) return undefined;
  if (!reference.scope || !sameScope(reference.scope, scope)) return undefined;

  const failure = failureOf(described);
  if (!failure) return undefined;
  const { family, revision } = reference;
  const overrides = readOverrides(described.overrides);
  const starter = readStarter(described, cluster, overrides);
  const createdAt = parseTime(described.createdAt);
  return { task, cluster, definition, family, revision, createdAt, failure, starter, overrides };
}
