import { readService } from '../../../core/kinds/service/launcher';
import { groupBy } from '../../../core/util/collections';
import { asObjects, asText, asTexts, type JsonObject } from '../../../core/util/json';
import type { Tags } from '../../../core/util/tags';
import { type ListRequest, PAGE_SIZE, readAllPages, readPage } from '../../client/answers';
import { malformedAnswer } from '../../client/failures';
import type { ScopeClient } from '../../client/scope-client';
import { describeTagged } from '../../client/tag-reader';
import { type LauncherSource, pathOf, type ReadLauncher } from './source';

const CLUSTERS: ListRequest = {
  action: 'ecs:ListClusters',
  input: { maxResults: PAGE_SIZE },
  itemsKey: 'clusterArns',
  tokenKey: 'nextToken',
};

const servicesIn = (cluster: string): ListRequest => ({
  action: 'ecs:ListServices',
  input: { cluster, maxResults: PAGE_SIZE },
  itemsKey: 'serviceArns',
  tokenKey: 'nextToken',
  mayBeGone: true,
});

/** The ARN of a service from before 2021 ends in `service/NAME`. Later ones end in `service/CLUSTER/NAME`. */
const hasCluster = (arn: string): boolean => pathOf(arn).length === 2;
const nameOf = (arn: string): string => pathOf(arn).at(-1) ?? arn;
const clusterOf = (address: string): string => pathOf(address)[0] ?? '';
const withCluster = (arn: string, cluster: string): string => arn.replace(/\/.*/, () => `/${cluster}/${nameOf(arn)}`);

function toLauncher(aws: ScopeClient, address: string, service: JsonObject, tags?: Tags): ReadLauncher[] {
  const resource = asText(service.serviceArn) ?? address;
  const launcher = readService(service, { name: nameOf(address), resource, scope: aws.scope });
  if (!launcher) return [];
  const tagged = tags ? { ...launcher, tags } : launcher;
  return [{ address, launcher: hasCluster(resource) ? tagged : { ...tagged, cluster: clusterOf(address) } }];
}

async function readInCluster(aws: ScopeClient, cluster: string, addresses: string[]): Promise<ReadLauncher[]> {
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

export const serviceSource: LauncherSource = {
  batchSize: 10,
  canRead: hasCluster,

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
