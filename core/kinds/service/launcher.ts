// An ECS service.
import { sizeOf } from '../../definition/analysis/facts';
import { literalText } from '../../definition/schema/placeholders';
import type { SensitiveValues } from '../../definition/schema/redact';
import {
  declaredAt,
  type Identity,
  type LauncherDescriptor,
  listOf,
  readDeclared,
  type ResourceContext,
} from '../../launcher/descriptor';
import { readFailureReason } from '../../launcher/failure-reason';
import { DEFINITION_SETTING, ENABLED_SETTING, fieldAt, type SettingsSource } from '../../launcher/fields';
import type { Launcher, ServiceLauncher } from '../../launcher/launcher';
import { dig, hasAll, isPresent, knownText, listItems, pick, referenceAt } from '../../launcher/loose';
import { readOverrides } from '../../launcher/overrides';
import { readSettings } from '../../launcher/settings';
import { nameInArn, type Reference } from '../../util/arn';
import { asObject, asObjects, type Json, type JsonObject } from '../../util/json';
import { isUnknown } from '../../util/unknown';
import { readNeeds } from './needs';
import { readRollback } from './rollback';
import { createdAt, newestFirstIn, readServiceState } from './state';

const DEFINITION_PATH = ['taskDefinition'];
const NO_OVERRIDES = readOverrides(undefined);
/** The input of create-service has none of these. */
const ANSWER_KEYS = ['serviceArn', 'status', 'deployments', 'taskSets'];
const LIVE_STATUSES = ['PRIMARY', 'ACTIVE', 'DRAINING'];

/** The definition that a service, or one of its deployments or task sets, names. */
export const serviceReference = (service: Json): Reference | undefined => referenceAt(service, DEFINITION_PATH);

function rolloutFailure(deployment: Json | undefined): Launcher['failure'] {
  if (pick(deployment, 'rolloutState') !== 'FAILED') return undefined;
  return { state: 'FAILED', reason: readFailureReason(pick(deployment, 'rolloutStateReason')) };
}

/** Deployments or task sets that still have tasks: the one that serves traffic first, then the newest. */
function liveDeployments(list: Json | undefined): Json[] {
  const newestFirst = newestFirstIn(list);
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

function isNetworkElsewhere(service: Json, current: Json): boolean {
  if (current === service) return !holdsNetworkSettings(service);
  // ECS checked a deployment or task set against its definition when it made it.
  return !isPresent(pick(current, 'networkConfiguration'));
}

const isDaemon = (service: Json): boolean => pick(service, 'schedulingStrategy') === 'DAEMON';

/** The table has the defaults of a replica service. A daemon's are others. */
function withDaemonDefaults(service: Json): Json {
  const configuration = pick(service, 'deploymentConfiguration');
  if (!isDaemon(service) || isUnknown(configuration)) return service;
  const minimumHealthyPercent = pick(configuration, 'minimumHealthyPercent') ?? 0;
  const maximumPercent = pick(configuration, 'maximumPercent') ?? 100;
  const deploymentConfiguration = { ...asObject(configuration), minimumHealthyPercent, maximumPercent };
  return { ...asObject(service), deploymentConfiguration };
}

function settingsSource(service: Json, current: Json, primary: Json | undefined): SettingsSource {
  const task = { ...asObject(service), ...asObject(current) };
  // ECS shows it on each deployment, and not on the service.
  const serviceConnect = pick(primary, 'serviceConnectConfiguration');
  if (pick(serviceConnect, 'enabled') === true) task.serviceConnectConfiguration = serviceConnect;
  else if (!primary && dig(task, 'serviceConnectConfiguration', 'enabled') === false) {
    task.serviceConnectConfiguration = null;
  }
  if (!holdsNetworkSettings(service)) {
    // Whatever deploys such a service moves it to another target group each time.
    task.loadBalancers = asObjects(task.loadBalancers).map((balancer) => ({ ...balancer, targetGroupArn: null }));
  }
  // On Windows, LATEST is 1.0.0.
  if (knownText(task.platformFamily)?.toUpperCase().startsWith('WINDOWS')) task.platformVersion = null;
  return {
    definition: pick(current, ...DEFINITION_PATH),
    state: pick(service, 'desiredCount'),
    task,
    service: withDaemonDefaults(service),
    role: pick(service, 'roleArn'),
  };
}

/** Settings are checked only against the revision that they were deployed with. */
function checkableNeeds(current: Json, primary: Json | undefined, secrets: SensitiveValues): Launcher['needs'] {
  if (primary === undefined) return readNeeds(current, current, secrets);
  const running = pick(current, ...DEFINITION_PATH);
  const deployed = pick(primary, ...DEFINITION_PATH) ?? running;
  return deployed === running ? readNeeds(current, primary, secrets) : undefined;
}

/** Its ARN ends in the number of its deployment. */
function serviceRevisionOf(service: Json, primary: Json | undefined): string | undefined {
  const arns = listItems(pick(service, 'currentServiceRevisions')).flatMap((one) => knownText(pick(one, 'arn')) ?? []);
  const number = nameInArn(knownText(pick(primary, 'id')) ?? '');
  return arns.find((arn) => nameInArn(arn) === number) ?? (arns.length === 1 ? arns[0] : undefined);
}

export function readService(
  service: Json,
  identity: Identity,
  secrets: SensitiveValues = {},
): ServiceLauncher | undefined {
  const status = pick(service, 'status');
  if (status === 'INACTIVE' || status === 'DRAINING') return undefined;
  const taskSets = liveDeployments(pick(service, 'taskSets'));
  const deployments = liveDeployments(pick(service, 'deployments'));
  const primary = deployments.find((deployment) => pick(deployment, 'status') === 'PRIMARY');
  const current = currentSettings(service, taskSets, deployments);
  const besidePrimary = deployments.filter((deployment) => deployment !== primary);
  const others = [...taskSets, ...besidePrimary].filter((other) => other !== current);

  return {
    kind: 'service',
    ...identity,
    reference: serviceReference(current),
    isNetworkElsewhere: isNetworkElsewhere(service, current),
    needs: checkableNeeds(current, primary, secrets),
    alsoRuns: others.flatMap((other) => serviceReference(other) ?? []),
    enabled: sizeOf(pick(service, 'desiredCount')) !== 0,
    failure: rolloutFailure(primary),
    changing: pick(primary, 'rolloutState') === 'IN_PROGRESS',
    overrides: NO_OVERRIDES,
    values: readSettings(settingsSource(service, current, primary), identity.scope),
    createdAt: createdAt(service),
    deploymentId: knownText(pick(primary, 'id')),
    deployedAt: createdAt(primary),
    serviceRevision: serviceRevisionOf(service, primary),
    state: readServiceState(service, taskSets.length > 0 ? taskSets : deployments, taskSets.length > 0),
    rollback: readRollback(service, primary, besidePrimary),
  };
}

function hasLaunchTypeAndStrategy(service: Json, { provider, mayBeRetained }: ResourceContext): boolean {
  // A plan goes on showing a launch type that the configuration has given up for a strategy.
  if (mayBeRetained?.('launch_type')) return false;
  if (provider === 'native' && mayBeRetained?.('capacity_provider_strategy')) return false;
  const strategy = asObjects(pick(service, 'capacityProviderStrategy'));
  return strategy.length > 0 && literalText(pick(service, 'launchType')) !== undefined;
}

function readWithContext(service: Json, context: ResourceContext): Launcher | undefined {
  const read = readService(service, context.identity, context);
  if (!read) return undefined;
  const isCodeDeployed = dig(service, 'deploymentController', 'type') === 'CODE_DEPLOY';
  const launcher = isCodeDeployed ? { ...read, isCodeDeployed } : read;
  if (!context.pending) return launcher;
  return { ...launcher, pending: true, hasLaunchTypeAndStrategy: hasLaunchTypeAndStrategy(service, context) };
}

/** ECS turns the namespace's name into its ARN, and fills in the names that are left out. */
function leavesNamesToEcs(serviceConnect: Json | undefined): boolean {
  if (!isPresent(serviceConnect)) return false;
  const services = listItems(pick(serviceConnect, 'services'));
  const aliases = services.flatMap((service) => listItems(pick(service, 'clientAliases')));
  return (
    knownText(pick(serviceConnect, 'namespace'))?.startsWith('arn:') !== true ||
    services.some((service) => !pick(service, 'discoveryName')) ||
    aliases.some((alias) => !pick(alias, 'dnsName'))
  );
}

function leavesToEcs(path: string, actual: Json | undefined, service: JsonObject): boolean | 'in part' {
  if (path === ENABLED_SETTING) return isDaemon(service) || !hasAll(service, 'desiredCount');
  // Its task sets hold everything else.
  if (dig(service, 'deploymentController', 'type') === 'EXTERNAL') return fieldAt(path)?.from[0] !== 'service';
  switch (path) {
    case DEFINITION_SETTING: {
      // ECS gives every service a revision.
      const declared = serviceReference(service);
      return (
        declared !== undefined && declared.revision === undefined && referenceAt(actual, [])?.family === declared.family
      );
    }
    case 'role':
      // It is the service-linked role, or one that cannot be changed.
      return true;
    case 'launchType':
    case 'capacityProviders':
      // With neither, the cluster's default decides.
      return !hasAll(service, 'launchType') && !isPresent(pick(service, 'capacityProviderStrategy'));
    case 'platformVersion':
      // On Windows, 1.0.0 is the latest.
      return pick(service, 'platformVersion') === '1.0.0' && actual === undefined;
    case 'serviceConnect':
      return actual !== undefined && leavesNamesToEcs(pick(service, 'serviceConnectConfiguration')) ? 'in part' : false;
    default:
      return false;
  }
}

/** A deploy tool's service file, such as ecspresso's, may have neither a name nor a definition. */
export function isServiceFile(document: Json): boolean {
  const keys = [
    'deploymentConfiguration',
    'networkConfiguration',
    'loadBalancers',
    'launchType',
    'capacityProviderStrategy',
    'schedulingStrategy',
    'desiredCount',
    'serviceConnectConfiguration',
    'volumeConfigurations',
  ];
  const isAnswer = pick(document, ...ANSWER_KEYS) !== undefined;
  return !isAnswer && keys.some((key) => hasAll(document, key));
}

export const serviceDescriptor: LauncherDescriptor = {
  kind: 'service',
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

  readResource: (service, context) => declaredAt(DEFINITION_PATH, readWithContext(service, context)),
  places: () => ({ definition: DEFINITION_PATH, state: ['desiredCount'], task: [''], service: [''] }),
  leavesToAws: leavesToEcs,
  readCliOutput(output, identityOf) {
    const runsTasks = pick(output, ...DEFINITION_PATH, 'deployments', 'taskSets') !== undefined;
    const isService = hasAll(output, 'serviceArn') || (hasAll(output, 'serviceName') && runsTasks);
    if (!isService) return undefined;
    const isAnswer = pick(output, ...ANSWER_KEYS) !== undefined;
    const identity = identityOf(output);
    if (isAnswer) return listOf(readService(output, identity));
    const declared = readDeclared(serviceDescriptor, output, { identity, provider: 'native', pending: true });
    return declared.map(({ launcher }) => launcher);
  },
};
