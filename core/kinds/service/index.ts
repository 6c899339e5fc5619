// ECS services: how they are addressed, read and heard of.
import { malformedAnswer } from '../../reads/failure';
import { type ListRequest, PAGE_SIZE, readAllPages, type Reader, readPage } from '../../reads/reader';
import { describeTagged } from '../../reads/tags';
import type { Scope } from '../../util/arn';
import { groupBy } from '../../util/collections';
import { asObjects, asText, asTexts, type JsonObject } from '../../util/json';
import type { Tags } from '../../util/tags';
import {
  ABSENT,
  callRule,
  type EventRule,
  type Fields,
  matching,
  PRESENT,
  REQUEST,
  RESPONSE,
  withoutArn,
  withTransformer,
} from '../shared/event-rule';
import {
  type Addressing,
  addressOf,
  createsOrUpdates,
  type Kind,
  type LauncherEvent,
  type LauncherSource,
  pathOf,
  type ReadLauncher,
  type TaskMark,
  type TaskOrigin,
} from '../shared/kind';
import { readService, serviceDescriptor } from './launcher';

const ACTIONS = ['ecs:DescribeServices', 'ecs:ListClusters', 'ecs:ListServices'] as const;
type Action = (typeof ACTIONS)[number];

const ECS_NAME = /^[\w-]{1,255}$/;

/** The ARN of a service from before 2021 ends in `service/NAME`. Later ones end in `service/CLUSTER/NAME`. */
const hasCluster = (arn: string): boolean => pathOf(arn).length === 2;
const nameOf = (arn: string): string => pathOf(arn).at(-1) ?? arn;
const clusterOf = (address: string): string => pathOf(address)[0] ?? '';
const withCluster = (arn: string, cluster: string): string => arn.replace(/\/.*/, () => `/${cluster}/${nameOf(arn)}`);

const addressing: Addressing = {
  service: 'ecs',
  prefix: 'service/',
  pathFrom: (nameIn) => [nameIn('cluster', 'default'), nameIn('name') ?? nameIn('serviceName')],
  arnAttributes: ['arn', 'serviceArn', 'id', 'cluster'],
  isWhole: hasCluster,
  consolePages: [[/^service\/([\w-]+)\/([\w-]+)$/, 'ecs/v2/clusters/$1/services/$2/health?region={region}']],
};

const CLUSTERS: ListRequest<Action> = {
  action: 'ecs:ListClusters',
  input: { maxResults: PAGE_SIZE },
  itemsKey: 'clusterArns',
  tokenKey: 'nextToken',
};

const servicesIn = (cluster: string): ListRequest<Action> => ({
  action: 'ecs:ListServices',
  input: { cluster, maxResults: PAGE_SIZE },
  itemsKey: 'serviceArns',
  tokenKey: 'nextToken',
  mayBeGone: true,
});

function toLauncher(aws: Reader<Action>, address: string, service: JsonObject, tags?: Tags): ReadLauncher[] {
  const resource = asText(service.serviceArn) ?? address;
  const launcher = readService(service, { name: nameOf(address), resource, scope: aws.scope });
  if (!launcher) return [];
  const tagged = tags ? { ...launcher, tags } : launcher;
  return [{ address, launcher: hasCluster(resource) ? tagged : { ...tagged, cluster: clusterOf(address) } }];
}

async function readInCluster(aws: Reader<Action>, cluster: string, addresses: string[]): Promise<ReadLauncher[]> {
  const input = { cluster, services: addresses.map(nameOf) };
  const { answer, tagsIn } = await describeTagged(aws, 'ecs:DescribeServices', input);
  if (!answer) return [];
  const services = new Map(asObjects(answer.services).map((service) => [service.serviceName, service]));
  const missing = asObjects(answer.failures).filter(({ reason }) => reason === 'MISSING');
  const missingNames = missing.map(({ arn }) => nameOf(asText(arn) ?? ''));
  return addresses.flatMap((address) => {
    const service = services.get(nameOf(address));
    if (service) return toLauncher(aws, address, service, tagsIn(service.tags));
    if (missingNames.includes(nameOf(address))) return [];
    throw malformedAnswer('ecs:DescribeServices');
  });
}

const source: LauncherSource<Action> = {
  batchSize: 10,
  isMissingFrom: () => false,

  listParents: async (aws) => asTexts(await readAllPages(aws, CLUSTERS)),

  async list(aws, cluster, token) {
    const page = await readPage(aws, servicesIn(cluster), token);
    const items = asTexts(page.items).map((arn) => ({ address: withCluster(arn, nameOf(cluster)) }));
    return { items, token: page.token };
  },

  async read(aws, resources) {
    const addresses = resources.map(({ address }) => address);
    const launchers: ReadLauncher[] = [];
    for (const [cluster, inCluster] of groupBy(addresses, clusterOf)) {
      launchers.push(...(await readInCluster(aws, cluster, inCluster)));
    }
    return launchers;
  },
};

function serviceAt(scope: Scope, cluster: string | undefined, name: string | undefined): string | undefined {
  return addressOf(addressing, scope, [matching(cluster, ECS_NAME), matching(name, ECS_NAME)]);
}

/** `service` is a name or an ARN. The ARN of a service from before 2021 lacks the cluster. */
function serviceAddress(scope: Scope, service?: string, cluster?: string): string | undefined {
  const path = withoutArn(service, scope, 'ecs', 'service/')?.split('/') ?? [];
  if (path.length === 2) return serviceAt(scope, path[0], path[1]);
  if (path.length === 1) return serviceAt(scope, withoutArn(cluster, scope, 'ecs', 'cluster/'), path[0]);
  return undefined;
}

function calledServiceAddress(scope: Scope, fields: Fields): string | undefined {
  if (fields.deployment) {
    const [cluster, name] = withoutArn(fields.deployment, scope, 'ecs', 'service-deployment/')?.split('/') ?? [];
    return serviceAt(scope, cluster, name);
  }
  const requested = fields.service ?? fields.serviceName;
  if (requested) return serviceAddress(scope, requested, fields.cluster ?? 'default');
  return serviceAddress(scope, fields.serviceArn ?? fields.arn, fields.cluster);
}

function serviceCalls(): EventRule {
  const notAutoScaling = {
    invokedBy: [...ABSENT, { 'anything-but': { suffix: 'autoscaling.amazonaws.com' } }],
    sessionContext: {
      sessionIssuer: {
        userName: [...ABSENT, { 'anything-but': { prefix: 'AWSServiceRoleForApplicationAutoScaling' } }],
      },
    },
  };
  // `exists` works on leaves only, so each object and list is known by a field that it must have.
  const requests = [
    { taskDefinition: PRESENT },
    { networkConfiguration: { awsvpcConfiguration: { subnets: PRESENT } } },
    { capacityProviderStrategy: { capacityProvider: PRESENT } },
    { platformVersion: PRESENT },
    { loadBalancers: { containerName: PRESENT } },
    { serviceRegistries: { registryArn: PRESENT } },
    { serviceConnectConfiguration: { enabled: PRESENT } },
    { enableExecuteCommand: PRESENT },
    { deploymentConfiguration: { deploymentCircuitBreaker: { enable: PRESENT } } },
    { deploymentConfiguration: { minimumHealthyPercent: PRESENT } },
    { deploymentConfiguration: { maximumPercent: PRESENT } },
    { deploymentConfiguration: { strategy: PRESENT } },
    { healthCheckGracePeriodSeconds: PRESENT },
    { propagateTags: PRESENT },
    { desiredCount: [0] },
  ];
  return callRule({
    name: 'Services',
    description: 'an ECS service was changed, other than by scaling',
    service: 'ecs',
    calls: [
      'CreateService',
      'UpdateService',
      'DeleteService',
      'CreateTaskSet',
      'UpdateServicePrimaryTaskSet',
      'DeleteTaskSet',
      'CreateExpressGatewayService',
      'UpdateExpressGatewayService',
      'DeleteExpressGatewayService',
      'StopServiceDeployment',
    ],
    only: { calls: ['UpdateService'], requests },
    callers: notAutoScaling,
    paths: {
      arn: `${RESPONSE}.service.serviceArn`,
      cluster: `${REQUEST}.cluster`,
      service: `${REQUEST}.service`,
      serviceName: `${REQUEST}.serviceName`,
      serviceArn: `${REQUEST}.serviceArn`,
      deployment: `${REQUEST}.serviceDeploymentArn`,
    },
  });
}

const apiCalls: LauncherEvent = {
  rule: serviceCalls(),
  mayBeNew: createsOrUpdates,
  addressIn: calledServiceAddress,
};

const failedDeployments: LauncherEvent = {
  rule: withTransformer({
    name: 'FailedDeployments',
    description: "an ECS service's deployment failed",
    queue: 'changes',
    pattern: {
      source: ['aws.ecs'],
      'detail-type': ['ECS Deployment State Change'],
      detail: { eventName: ['SERVICE_DEPLOYMENT_FAILED'] },
    },
    paths: { arn: '$.resources[0]', cluster: '$.detail.clusterArn' },
  }),
  // These events need no trail, so one may be the first that is heard of a new service.
  mayBeNew: () => true,
  addressIn: (scope, fields) => serviceAddress(scope, fields.arn, fields.cluster),
};

function markIn({ cluster, group, startedBy }: TaskOrigin): TaskMark | undefined {
  const [, name] = /^service:([\w-]{1,255})$/.exec(group) ?? [];
  if (name) return { address: `${cluster.replace(':cluster/', ':service/')}/${name}` };
  return startedBy.split('/')[0] === 'ecs-svc' ? {} : undefined;
}

export const serviceKind: Kind<Action> = {
  plural: 'ECS services',
  descriptor: serviceDescriptor,
  actions: ACTIONS,
  encryptionContextKeys: [],
  address: addressing,
  source,
  events: [apiCalls, failedDeployments],
  tasks: { markIn, isGuess: false },
};
