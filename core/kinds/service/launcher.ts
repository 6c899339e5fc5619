// An ECS service.
import { sizeOf } from '../../definition/analysis/facts';
import { literalText } from '../../definition/schema/literal';
import type { SensitiveValues } from '../../definition/schema/redact';
import {
  declaredAt,
  type Identity,
  type LauncherDescriptor,
  listOf,
  type ResourceContext,
} from '../../launcher/descriptor';
import { readFailureReason } from '../../launcher/failure-reason';
import type { SettingsSource } from '../../launcher/fields';
import type { Launcher } from '../../launcher/launcher';
import { dig, hasAll, knownText, pick } from '../../launcher/loose';
import { readOverrides } from '../../launcher/overrides';
import { readRollback } from '../../launcher/rollback';
import { readRunSettings, referenceAt } from '../../launcher/run-settings';
import { readNeeds } from '../../launcher/service-needs';
import { readSettings } from '../../launcher/settings';
import type { Reference } from '../../util/arn';
import { asObject, asObjects, type Json } from '../../util/json';
import { parseTime } from '../../util/time';
import { isUnknown } from '../../util/unknown';

const DEFINITION_PATH = ['taskDefinition'];
const NO_OVERRIDES = readOverrides(undefined);
const LIVE_STATUSES = ['PRIMARY', 'ACTIVE', 'DRAINING'];

/** The definition that a service, or one of its deployments or task sets, names. */
export const serviceReference = (service: Json): Reference | undefined => referenceAt(service, DEFINITION_PATH);

function rolloutFailure(deployment: Json | undefined): Launcher['failure'] {
  if (pick(deployment, 'rolloutState') !== 'FAILED') return undefined;
  return { state: 'FAILED', reason: readFailureReason(pick(deployment, 'rolloutStateReason')) };
}

/** Deployments or task sets that still have tasks: the one that serves traffic first, then the newest. */
function liveDeployments(list: Json | undefined): Json[] {
  const createdAt = (entry: Json): number => parseTime(pick(entry, 'createdAt')) ?? 0;
  const newestFirst = asObjects(list).toSorted((a, b) => createdAt(b) - createdAt(a));
  return LIVE_STATUSES.flatMap((status) => newestFirst.filter((entry) => pick(entry, 'status') === status));
}

/** Beside task sets the service's own definition may be old. In Express Mode only its deployments name one. */
function currentSettings(service: Json, taskSets: readonly Json[], deployments: readonly Json[]): Json {
  return [...taskSets, service, ...deployments].find((holder) => hasAll(holder, ...DEFINITION_PATH)) ?? service;
}

/** Otherwise they may be kept elsewhere, so that their absence says nothing. */
function holdsNetworkSettings(service: Json): boolean {
  const controller = dig(service, 'deploymentController', 'type') ?? 'ECS';
  return controller === 'ECS' && pick(service, 'resourceManagementType') !== 'ECS';
}

function hasNetwork(service: Json, current: Json, found: boolean | undefined): boolean | undefined {
  if (current === service) return holdsNetworkSettings(service) ? found : undefined;
  // ECS checked a deployment or task set against its definition when it made it.
  return found === true ? true : undefined;
}

function settingsSource(service: Json, current: Json, primary: Json | undefined): SettingsSource {
  const task = { ...asObject(service), ...asObject(current) };
  // ECS shows it on each deployment, and not on the service.
  const serviceConnect = pick(primary, 'serviceConnectConfiguration');
  if (pick(serviceConnect, 'enabled') === true) task.serviceConnectConfiguration = serviceConnect;
  if (!holdsNetworkSettings(service)) {
    // Whatever deploys such a service moves it to another target group each time.
    task.loadBalancers = asObjects(task.loadBalancers).map((balancer) => ({ ...balancer, targetGroupArn: null }));
  }
  // On Windows, LATEST is 1.0.0.
  if (knownText(task.platformFamily)?.toUpperCase().startsWith('WINDOWS')) task.platformVersion = null;
  return { task, role: pick(service, 'roleArn') };
}

/** Settings are checked only against the revision that they were deployed with. */
function needsOf(current: Json, primary: Json | undefined, secrets: SensitiveValues): Launcher['needs'] {
  if (primary === undefined) return readNeeds(current, current, secrets);
  const running = pick(current, ...DEFINITION_PATH);
  const deployed = pick(primary, ...DEFINITION_PATH) ?? running;
  return deployed === running ? readNeeds(current, primary, secrets) : undefined;
}

export function readService(service: Json, identity: Identity, secrets: SensitiveValues = {}): Launcher | undefined {
  const status = pick(service, 'status');
  if (status === 'INACTIVE' || status === 'DRAINING') return undefined;
  const taskSets = liveDeployments(pick(service, 'taskSets'));
  const deployments = liveDeployments(pick(service, 'deployments'));
  const primary = deployments.find((deployment) => pick(deployment, 'status') === 'PRIMARY');
  const current = currentSettings(service, taskSets, deployments);
  const others = [...taskSets, ...deployments].filter((other) => other !== current && other !== primary);
  const runSettings = readRunSettings(current);
  return {
    kind: 'service',
    ...identity,
    reference: serviceReference(current),
    ...runSettings,
    hasNetwork: hasNetwork(service, current, runSettings.hasNetwork),
    needs: needsOf(current, primary, secrets),
    alsoRuns: others.flatMap((other) => serviceReference(other) ?? []),
    enabled: sizeOf(pick(service, 'desiredCount')) !== 0,
    failure: rolloutFailure(primary),
    changing: pick(primary, 'rolloutState') === 'IN_PROGRESS',
    overrides: NO_OVERRIDES,
    settings: readSettings(settingsSource(service, current, primary), identity),
    createdAt: parseTime(pick(service, 'createdAt')),
    deploymentId: knownText(pick(primary, 'id')),
    deployedAt: parseTime(pick(primary, 'createdAt')),
    rollback: readRollback(
      service,
      primary,
      deployments.filter((deployment) => deployment !== primary),
    ),
  };
}

function hasLaunchTypeAndStrategy(service: Json, { provider, mayBeRetained }: ResourceContext): boolean {
  // A plan goes on showing a launch type that the configuration has given up for a strategy.
  if (mayBeRetained?.('launch_type')) return false;
  if (provider === 'native' && mayBeRetained?.('capacity_provider_strategy')) return false;
  const strategy = asObjects(pick(service, 'capacityProviderStrategy', 'capacityProviderStrategies'));
  return strategy.length > 0 && literalText(pick(service, 'launchType')) !== undefined;
}

function readDeclared(service: Json, context: ResourceContext): Launcher | undefined {
  const launcher = readService(service, context.identity, context);
  if (!launcher || !context.pending) return launcher;
  return { ...launcher, pending: true, hasLaunchTypeAndStrategy: hasLaunchTypeAndStrategy(service, context) };
}

export const serviceDescriptor: LauncherDescriptor = {
  noun: 'Service',
  types: {
    cloudFormation: 'AWS::ECS::Service',
    terraform: { classic: 'aws_ecs_service', native: 'awscc_ecs_service' },
    pulumi: { classic: 'aws:ecs/service:Service', native: 'aws-native:ecs:Service' },
  },

  identify: (service) => ({
    name: pick(service, 'name') ?? pick(service, 'serviceName'),
    arn: pick(service, 'arn', 'serviceArn'),
  }),

  readResource(service, context) {
    const launcher = readDeclared(service, context);
    const count = pick(service, 'desiredCount');
    const desiredCount = typeof count === 'string' && isUnknown(count) ? count : sizeOf(count);
    return declaredAt(DEFINITION_PATH, launcher && { ...launcher, desiredCount });
  },

  readCliOutput(output, identityOf) {
    const runsTasks = pick(output, ...DEFINITION_PATH, 'deployments', 'taskSets') !== undefined;
    const isService = hasAll(output, 'serviceArn') || (hasAll(output, 'serviceName') && runsTasks);
    if (!isService) return undefined;
    // The input of create-service has none of these.
    const isAnswer = pick(output, 'serviceArn', 'status', 'deployments', 'taskSets') !== undefined;
    return listOf(readDeclared(output, { identity: identityOf(output), provider: 'native', pending: !isAnswer }));
  },
};
