// The default capacity provider strategy of each cluster in a plan.
import { knownText, pick } from '../../core/launcher/loose';
import { groupBy } from '../../core/util/collections';
import { asList, asObject, type Json, type JsonObject } from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import { fillUnknown } from './shared/marks';

/** The types that set a cluster's default, each with the attribute that names the cluster. */
const NAMED_BY = new Map<unknown, string>([
  ['aws_ecs_cluster_capacity_providers', 'cluster_name'],
  ['aws_ecs_cluster', 'name'],
  ['awscc_ecs_cluster_capacity_provider_associations', 'cluster'],
  ['awscc_ecs_cluster', 'cluster_name'],
]);

const clusterName = (nameOrArn: Json | undefined): string | undefined => knownText(nameOrArn)?.split('/').at(-1);

/** Gives the default that a service's cluster has after the plan, if the plan shows just one. */
export function defaultStrategies(changes: readonly JsonObject[]): (service: JsonObject) => Json | undefined {
  const defaults = changes.flatMap(({ type, change }) => {
    const nameAttribute = NAMED_BY.get(type);
    if (nameAttribute === undefined) return [];
    const { after, after_unknown: marks } = asObject(change);
    const values = asObject(fillUnknown(after, marks, () => UNKNOWN));
    const strategy = asList(values.default_capacity_provider_strategy);
    return strategy.length > 0 ? [{ name: clusterName(values[nameAttribute]), region: values.region, strategy }] : [];
  });
  const byName = groupBy(defaults, ({ name }) => name);

  return (service) => {
    const named = byName.get(clusterName(pick(service, 'cluster')) ?? 'default') ?? [];
    const inRegion = named.filter(({ region }) => !region || !service.region || region === service.region);
    return inRegion.length === 1 ? inRegion[0]?.strategy : undefined;
  };
}
