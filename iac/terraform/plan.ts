// `terraform show -json` of a plan.
import { knownText, type Path, pick } from '../../core/launcher/loose';
import { groupBy } from '../../core/util/collections';
import {
  asList,
  asObject,
  asObjects,
  asText,
  childOf,
  isObject,
  type Json,
  type JsonObject,
} from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import type { Contents } from '../model/contents';
import type { Action, Resource } from '../model/resource';
import { plannedContentsOf } from '../resources/contents';
import { FileError } from '../text/file-error';
import { DefinitionFinder, inSnakeCase, sourceTypes } from './definition-finder';
import { type Site, sitesOf, typeOf } from './shared/configuration';
import { fillMarked, sensitiveValues, unknownAtMarks } from './shared/marks';
import type { TerraformSource } from './source/source';
import type { WrittenResource } from './source/written';
import { isConstant, unsetTest } from './unset';

/** The types that set a cluster's default, each with the attribute that names the cluster. */
const NAMED_BY = new Map<unknown, string>([
  ['aws_ecs_cluster_capacity_providers', 'cluster_name'],
  ['aws_ecs_cluster', 'name'],
  ['awscc_ecs_cluster_capacity_provider_associations', 'cluster'],
  ['awscc_ecs_cluster', 'cluster_name'],
]);

const clusterName = (nameOrArn: Json | undefined): string | undefined => knownText(nameOrArn)?.split('/').at(-1);

/** Gives the default that a service's cluster has after the plan, if the plan shows just one. */
function defaultStrategies(changes: readonly JsonObject[]): (service: JsonObject) => Json | undefined {
  const defaults = changes.flatMap(({ type, change }) => {
    const nameAttribute = NAMED_BY.get(type);
    if (nameAttribute === undefined) return [];
    const { after, after_unknown: marks } = asObject(change);
    const values = unknownAtMarks(after, marks);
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

/** The resources, each with the values that Terraform had recorded, where the refresh found others. */
function withRecordedValues(resources: readonly Resource[], plan: JsonObject): Resource[] {
  const drift = asObjects(plan.resource_drift).filter(({ deposed }) => !deposed);
  const byAddress = new Map(drift.map(({ address, change }) => [address, asObject(change)]));
  return resources.map((resource) => {
    const change = byAddress.get(resource.address);
    if (!change || !isObject(change.before)) return resource;
    const sensitive = new Set([...resource.sensitive, ...sensitiveValues(change)]);
    return { ...resource, recorded: change.before, sensitive };
  });
}

const ACTIONS = new Map<string, Action>([
  ['no-op', 'keep'],
  ['update', 'update'],
  ['delete,create', 'replace'],
  ['create,delete', 'replace'],
  ['create,forget', 'replace'],
  ['forget,create', 'replace'],
]);

const CAUSES = new Map<Json | undefined, Resource['cause']>([
  [
    'replace_because_tainted',
    { values: ['tainted'], says: 'It is tainted.', fix: 'run terraform untaint on it, unless you want it replaced' },
  ],
  [
    'replace_by_request',
    {
      values: ['requested'],
      says: 'The plan was made with -replace.',
      fix: 'plan without -replace, unless that was meant',
    },
  ],
  [
    'replace_by_triggers',
    {
      values: ['triggered'],
      says: 'Its replace_triggered_by fired.',
      fix: 'narrow its replace_triggered_by, unless that was meant',
    },
  ],
]);

const SOURCE_ADVICE = 'pass --source with the Terraform folder, which may resolve them';

/** Such as `delete,create`. */
const actionsOf = (change: JsonObject): string => asList(change.actions).map(asText).join();

/** `written` is what `--source` shows of the resource. */
function plannedResource(
  resource: JsonObject,
  site: Site | undefined,
  finder: DefinitionFinder,
  written?: WrittenResource,
): Resource[] {
  const type = typeOf(resource);
  const change = asObject(resource.change);
  if (!type || !change.after) return [];
  const action = ACTIONS.get(actionsOf(change)) ?? 'create';

  // An update keeps what it does not set. A new revision is made from the configuration alone.
  const keepsOldValues = type.role !== 'definition' && action !== 'create';
  const isUnset = unsetTest(type, site);
  const unset = new Set<string>();
  const values = fillMarked(change.after, change.after_unknown, (path) => {
    if (!isUnset(path)) return written ? written.valueAt(path) : UNKNOWN;
    if (path.length === 1) unset.add(String(path[0]));
    if (!keepsOldValues) return null;
    return path.reduce(childOf, change.before) ?? null;
  });

  function definitionSources(path: Path): string[] {
    const origins = written?.originsAt(inSnakeCase(path)) ?? [];
    return origins.length > 0 ? origins : finder.definitionSources(resource, path, site);
  }

  return [
    {
      type,
      action,
      address: asText(resource.address) ?? '',
      values: asObject(values),
      writtenContainers: type.role === 'definition' ? written?.containers() : undefined,
      before: change.before ? asObject(change.before) : undefined,
      sensitive: sensitiveValues(change),
      forcedBy: asList(change.replace_paths).flatMap((path) => asText(asList(path)[0]) ?? []),
      unset: [...unset],
      mayBeRetained: (name) => unset.has(name) || (action === 'update' && !isConstant(site, name)),
      cause: CAUSES.get(resource.action_reason),
      definitionSources,
      sourcesOfText: written?.originsOfText,
      sourceTypes: (path) => sourceTypes(path, site),
      advice: written ? undefined : SOURCE_ADVICE,
    },
  ];
}

/** A resource that Terraform only forgets stays as it is in AWS. */
function deletedResource(resource: JsonObject): Resource[] {
  const type = typeOf(resource);
  const change = asObject(resource.change);
  if (!type || actionsOf(change) !== 'delete') return [];
  const address = asText(resource.address) ?? '';
  return [{ type, address, action: 'keep', values: asObject(change.before), sensitive: sensitiveValues(change) }];
}

function withClusterStrategies(resources: readonly Resource[], changes: readonly JsonObject[]): Resource[] {
  const strategyOf = defaultStrategies(changes);
  return resources.map((resource) => {
    if (!resource.before?.capacity_provider_strategy) return resource;
    return { ...resource, clusterStrategy: strategyOf(resource.values) };
  });
}

export function readPlan(plan: JsonObject, file: string, source?: TerraformSource): Contents {
  if (plan.errored === true) {
    throw new FileError(file, 'Terraform stopped on an error, so this plan is incomplete; fix that and plan again');
  }
  const changes = asObjects(plan.resource_changes).filter(({ deposed }) => !deposed);
  const finder = new DefinitionFinder(changes);
  const sites = sitesOf(plan, changes);
  const written = source?.addPlan(file, plan, changes, sites);
  const resources = changes.flatMap((change) =>
    plannedResource(change, sites.get(change), finder, written?.get(change)),
  );
  const inContext = withClusterStrategies(withRecordedValues(resources, plan), changes);
  return plannedContentsOf(inContext, changes.flatMap(deletedResource), file, 'terraform');
}
