// Reads a service's counts, and what its events say is in the way.
import { dig, knownText, pick, referenceAt } from '../../launcher/loose';
import type { Deployment, Obstacle, ServiceState } from '../../launcher/service-state';
import { nameInArn } from '../../util/arn';
import { asNumber, asObjects, type Json, type JsonObject } from '../../util/json';
import { latest, MINUTE, parseTime } from '../../util/time';

/** The first that matches counts. */
const OBSTACLES: readonly (readonly [RegExp, Obstacle])[] = [
  [/is unhealthy in|failed container health checks/, 'unhealthy'],
  [/unable to consistently start/, 'impaired'],
  [/unable to stop or start tasks/, 'deadlock'],
  [/number of protected tasks/, 'protected tasks'],
  [/unable to assume the role|IAM (permissions policies|trust relationship)/, 'role'],
  [/failed to launch a task/, 'launch'],
  [/unable to place a task.*(reached the limit|limit exceeded|quota)/i, 'quota'],
  [/unable to place a task.*(insufficient memory|RESOURCE:MEMORY)/, 'memory'],
  [/unable to place a task.*(insufficient CPU|RESOURCE:CPU)/, 'cpu'],
  [/unable to place a task.*(already using a port|RESOURCE:PORTS)/, 'ports'],
  [/unable to place a task.*(RESOURCE:ENI|free addresses|InsufficientFreeAddresses)/, 'addresses'],
  [/unable to place a task.*No Container Instances/i, 'no instances'],
  [/unable to place a task.*(attribute|constraint|MemberOf)/i, 'no match'],
  [/unable to place a task/, 'capacity'],
];

/** ECS goes on starting tasks in spite of these. Any other is out of the way once it has started one. */
const RECURRING: readonly Obstacle[] = ['unhealthy', 'impaired'];

interface ServiceEvent {
  readonly message: string;
  readonly at?: number;
}

const countIn = (holder: Json | undefined, name: string): number | undefined => asNumber(pick(holder, name));

export const textIn = (holder: Json | undefined, name: string): string => knownText(pick(holder, name)) ?? '';

/** Of a service, a deployment or an event. */
export const createdAt = (holder: Json | undefined): number | undefined => parseTime(pick(holder, 'createdAt'));

export const newestFirstIn = (list: Json | undefined): JsonObject[] =>
  asObjects(list).toSorted((a, b) => (createdAt(b) ?? 0) - (createdAt(a) ?? 0));

function readDeployment(deployment: Json, wanted: number, running: number): Deployment {
  const rollout = pick(deployment, 'rolloutState');
  return {
    reference: referenceAt(deployment, ['taskDefinition']),
    // A rolling deployment's own desired count grows step by step, so it cannot show that it is stuck.
    wanted: countIn(deployment, 'computedDesiredCount') ?? wanted,
    running: countIn(deployment, 'runningCount') ?? running,
    failedTasks: countIn(deployment, 'failedTasks') ?? 0,
    rollout: rollout === 'IN_PROGRESS' || rollout === 'COMPLETED' || rollout === 'FAILED' ? rollout : undefined,
    createdAt: createdAt(deployment),
  };
}

function obstacleIn({ message }: ServiceEvent): Obstacle | undefined {
  return OBSTACLES.find(([pattern]) => pattern.test(message))?.[1];
}

function standingObstacle(newestFirst: readonly ServiceEvent[]): ServiceState['obstacle'] {
  const startedAt = newestFirst.find(({ message }) => message.includes('has started'))?.at ?? -Infinity;
  const standing = newestFirst.flatMap((event) => {
    const type = obstacleIn(event);
    // When ECS can place only some of its tasks, it writes both events at once.
    const isOvercome = (event.at ?? Infinity) < startedAt - MINUTE;
    return type && (RECURRING.includes(type) || !isOvercome) ? [{ type, at: event.at }] : [];
  });
  const [newest] = standing;
  return newest && { type: newest.type, since: standing.at(-1)?.at };
}

/** `live` holds its task sets or its deployments, the primary one first. Undefined unless ECS has described it. */
export function readServiceState(service: Json, live: readonly Json[], hasTaskSets: boolean): ServiceState | undefined {
  const wanted = countIn(service, 'desiredCount');
  const running = countIn(service, 'runningCount');
  if (wanted === undefined || running === undefined) return undefined;

  const [first = service, ...rest] = live;
  const primary = readDeployment(first, wanted, running);

  // ECS gives them newest first.
  const events = asObjects(pick(service, 'events'));
  const steadyIndex = events.findIndex((event) => textIn(event, 'message').includes('has reached a steady state'));
  const sinceSteady = steadyIndex === -1 ? events : events.slice(0, steadyIndex);
  const current = sinceSteady
    .map((event) => ({ message: textIn(event, 'message'), at: createdAt(event) }))
    .filter(({ at = Infinity }) => at >= (primary.createdAt ?? -Infinity));
  const activity = [createdAt(events[0]), primary.createdAt, parseTime(pick(first, 'updatedAt'))];
  const breaker = dig(service, 'deploymentConfiguration', 'deploymentCircuitBreaker');

  return {
    cluster: nameInArn(knownText(pick(service, 'clusterArn')) ?? 'default'),
    wanted,
    running,
    pending: countIn(service, 'pendingCount') ?? 0,
    primary,
    others: rest.map((other) => readDeployment(other, wanted, 0)),
    hasTaskSets,
    rollsBack: pick(breaker, 'enable') === true && pick(breaker, 'rollback') === true,
    steadyAt: createdAt(events[steadyIndex]),
    lastActivityAt: latest(activity),
    obstacle: standingObstacle(current),
    unhealthyAt: current.filter((event) => obstacleIn(event) === 'unhealthy').flatMap(({ at }) => at ?? []),
  };
}
