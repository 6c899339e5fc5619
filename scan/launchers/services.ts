import {
  DescribeServicesCommand,
  type ECSClient,
  paginateListClusters,
  paginateListServices,
} from '@aws-sdk/client-ecs';
import type { Scope } from '../../core/util/arn';
import { chunks } from '../../core/util/collections';
import { readService } from '../../core/launcher/read';
import type { LauncherSource, Lookup } from '../account';
import { unlessGone } from '../aws/errors';
import { plain } from '../aws/plain';
import { collect } from '../concurrently';
import { ReadError } from '../failures';

const SERVICES_A_CALL = 10;

export function serviceSource(client: ECSClient, scope: Scope): LauncherSource {
  const lookup = (cluster: string, arns: string[]): Lookup => ({
    resources: arns,
    async read() {
      const { services = [], failures = [] } =
        (await unlessGone(client.send(new DescribeServicesCommand({ cluster, services: arns })))) ?? {};
      if (failures.some(({ reason }) => reason !== 'MISSING'))
        throw new ReadError({ action: 'ecs:DescribeServices', cause: 'failed', code: 'PartialAnswer' });
      // Events are most of an answer, and no rule reads them.
      return services.flatMap(
        ({ events, ...service }) =>
          readService(plain(service), { name: service.serviceName ?? '', resource: service.serviceArn ?? '', scope }) ??
          [],
      );
    },
  });

  const servicesIn = async (cluster: string): Promise<Lookup[]> => {
    const arns = await unlessGone(
      collect(paginateListServices({ client, pageSize: 100 }, { cluster }), (page) => page.serviceArns),
    );
    return chunks(arns ?? [], SERVICES_A_CALL).map((batch) => lookup(cluster, batch));
  };

  return async (attempt) => {
    const clusters = await collect(paginateListClusters({ client, pageSize: 100 }, {}), (page) => page.clusterArns);
    return (await Promise.all(clusters.map((cluster) => attempt(() => servicesIn(cluster))))).flat();
  };
}
