// Reads each kind of launcher, as the AWS APIs, CloudFormation, Terraform or Pulumi spell it, into the one shape.
import { parseReference } from '../util/arn';
import { sizeOf } from '../definition/facts';
import { asObjects, type Json, leaves } from '../util/json';
import { parseTime } from '../util/time';
import { isUnknown, UNKNOWN } from '../util/unknown';
import type { Launcher } from './launcher';
import { dig, entriesOf, isPresent, knownText, pick } from './loose';
import { freeTextOf, parseInput, readOverrides } from './overrides';

/** What the source knows of a launcher, apart from its settings. */
export type Identity = Pick<Launcher, 'name' | 'resource' | 'scope' | 'file'>;

type Launching = Pick<Launcher, 'reference' | 'fargate' | 'platformVersion' | 'hasNetwork'>;

function runsOnFargate(parameters: Json | undefined): boolean | undefined {
  const providers = entriesOf(pick(parameters, 'capacityProviderStrategy', 'capacityProviderStrategies')).map((entry) =>
    pick(entry, 'capacityProvider'),
  );
  // With neither a launch type nor a strategy, the cluster's default decides.
  const kind = knownText(pick(parameters, 'launchType') ?? providers[0]);
  return kind === undefined ? undefined : kind === 'FARGATE' || kind === 'FARGATE_SPOT';
}

function launching(parameters: Json | undefined): Launching {
  const network = pick(parameters, 'networkConfiguration');
  return {
    reference: parseReference(knownText(pick(parameters, 'taskDefinitionArn', 'taskDefinition')) ?? ''),
    fargate: runsOnFargate(parameters),
    platformVersion: knownText(pick(parameters, 'platformVersion')),
    hasNetwork: isUnknown(network) || isUnknown(pick(network, 'awsvpcConfiguration')) ? undefined : isPresent(network),
  };
}

function withoutEchoes(reason: string | undefined, override: Json | undefined): string | undefined {
  const secrets = leaves(freeTextOf(override)).flatMap((text) => [text, ...text.split(/[\s=]/)]);
  const longestFirst = secrets.filter((text) => text.length >= 4).sort((a, b) => b.length - a.length);
  return reason && longestFirst.reduce((text, secret) => text.replaceAll(secret, '(hidden)'), reason).slice(0, 300);
}

/** `sendsZeros`: the pipe is about to go through a provider that sends 0 for each container size left out. */
export function readPipe(pipe: Json, identity: Identity, sendsZeros = false): Launcher | undefined {
  const parameters = dig(pipe, 'targetParameters', 'ecsTaskParameters');
  if (!isPresent(parameters) || isUnknown(parameters)) return undefined;
  const override = pick(parameters, 'overrides');
  const [desired = 'RUNNING', state = ''] = [
    knownText(pick(pipe, 'desiredState')),
    knownText(pick(pipe, 'currentState')),
  ];
  const hasFailed = state.endsWith('_FAILED') || (state === 'STOPPED' && desired === 'RUNNING');
  return {
    kind: 'pipe',
    ...identity,
    ...launching(parameters),
    enabled: desired !== 'STOPPED' && desired !== 'DELETED',
    failure: hasFailed ? { state, reason: withoutEchoes(knownText(pick(pipe, 'stateReason')), override) } : undefined,
    changing: ['CREATING', 'UPDATING', 'STARTING', 'STOPPING'].includes(state),
    overrides: readOverrides(override, sendsZeros ? 0 : undefined),
    zerosImplied: sendsZeros,
    modifiedAt: parseTime(pick(pipe, 'lastModifiedTime')),
  };
}

export function readRuleTarget(target: Json, ruleState: Json | undefined, identity: Identity): Launcher | undefined {
  const parameters = pick(target, 'ecsParameters', 'ecsTarget');
  if (!isPresent(parameters)) return undefined;
  const input =
    pick(target, 'input') ??
    dig(target, 'inputTransformer', 'inputTemplate') ??
    (pick(target, 'inputPath') === undefined ? undefined : UNKNOWN);
  return {
    kind: 'rule',
    ...identity,
    ...launching(parameters),
    targetId: knownText(pick(target, 'targetId') ?? pick(target, 'id')),
    enabled: ruleState !== 'DISABLED',
    overrides: readOverrides(parseInput(input)),
  };
}

const RUN_TASK = /:aws-sdk:ecs:runTask$/i;

/** Whether a schedule with this target can launch a task. Other universal ECS calls run no definition. */
export const aimsAtEcs = (targetArn: string): boolean => RUN_TASK.test(targetArn) || /^arn:[\w-]+:ecs:/.test(targetArn);

export function readSchedule(schedule: Json, identity: Identity): Launcher | undefined {
  const target = pick(schedule, 'target');
  const input = parseInput(pick(target, 'input'));
  const isUniversal = RUN_TASK.test(knownText(pick(target, 'arn')) ?? '');
  const parameters = isUniversal ? input : pick(target, 'ecsParameters');
  if (!isPresent(parameters)) return undefined;
  return {
    kind: 'schedule',
    ...identity,
    ...launching(parameters),
    enabled: pick(schedule, 'state') !== 'DISABLED',
    overrides: readOverrides(isUniversal ? pick(input, 'overrides') : input),
    modifiedAt: parseTime(pick(schedule, 'lastModificationDate')),
  };
}

export function readService(service: Json, identity: Identity): Launcher | undefined {
  const status = pick(service, 'status');
  if (status === 'INACTIVE' || status === 'DRAINING') return undefined;
  const deployments = asObjects(pick(service, 'deployments'));
  const primary = deployments.find((deployment) => pick(deployment, 'status') === 'PRIMARY');
  const others = deployments.filter((deployment) => deployment !== primary);
  const base = launching(service);
  // Under CodeDeploy or an external controller, the network settings may live in task sets.
  const controller = dig(service, 'deploymentController', 'type') ?? 'ECS';
  return {
    kind: 'service',
    ...identity,
    ...base,
    hasNetwork: controller === 'ECS' ? base.hasNetwork : undefined,
    alsoRuns: others.flatMap((deployment) => launching(deployment).reference ?? []),
    enabled: sizeOf(pick(service, 'desiredCount')) !== 0,
    failure:
      pick(primary, 'rolloutState') === 'FAILED'
        ? { state: 'FAILED', reason: withoutEchoes(knownText(pick(primary, 'rolloutStateReason')), undefined) }
        : undefined,
    changing: pick(primary, 'rolloutState') === 'IN_PROGRESS',
    overrides: readOverrides(undefined),
  };
}
