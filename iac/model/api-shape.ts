// Turns a launcher's attributes, as any tool or provider writes them, into the shape of AWS's API.
import { sizeOf } from '../../core/definition/analysis/facts';
import type { SensitiveValues } from '../../core/definition/schema/redact';
import type { Marks } from '../../core/launcher/descriptor';
import { fold, type Path } from '../../core/launcher/loose';
import { remember } from '../../core/util/collections';
import { asObject, isObject, type Json, type JsonObject, setOwn, someLeaf } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import type { Resource } from './resource';

/** Terraform names a repeated block in the singular, and Pulumi names every list in the plural. */
const API_NAMES = new Map([
  ['capacityProviderStrategies', 'capacityProviderStrategy'],
  ['clientAlias', 'clientAliases'],
  ['commands', 'command'],
  ['containerOverride', 'containerOverrides'],
  ['elbName', 'loadBalancerName'],
  ['environmentFile', 'environmentFiles'],
  ['environments', 'environment'],
  ['filter', 'filters'],
  ['inferenceAcceleratorOverride', 'inferenceAcceleratorOverrides'],
  ['inputPaths', 'inputPathsMap'],
  ['issuerCertAuthority', 'issuerCertificateAuthority'],
  ['loadBalancer', 'loadBalancers'],
  ['orderedPlacementStrategies', 'placementStrategy'],
  ['orderedPlacementStrategy', 'placementStrategy'],
  ['placementConstraint', 'placementConstraints'],
  ['placementStrategies', 'placementStrategy'],
  ['resourceRequirement', 'resourceRequirements'],
  ['secretOption', 'secretOptions'],
  ['service', 'services'],
  ['volumeConfiguration', 'volumeConfigurations'],
]);

/** The classic provider has these beside a service's `deploymentConfiguration`, and the API has them in it. */
const DEPLOYMENT_NAMES = new Map([
  ['deploymentCircuitBreaker', 'deploymentCircuitBreaker'],
  ['deploymentMaximumPercent', 'maximumPercent'],
  ['deploymentMinimumHealthyPercent', 'minimumHealthyPercent'],
]);

/** The API's lists. Terraform wraps every other block in a list too, and Pulumi gives some of these as their only entry. */
const LISTS = new Set([
  ...['capacityProviderStrategy', 'clientAliases', 'command', 'containerOverrides', 'environment', 'environmentFiles'],
  ...['filters', 'inferenceAcceleratorOverrides', 'loadBalancers', 'placementConstraints', 'placementStrategy'],
  ...['resourceRequirements', 'secretOptions', 'securityGroups', 'serviceRegistries', 'services', 'subnets'],
  ...['targets', 'volumeConfigurations'],
]);

/** What is inside these is the user's own. */
const FREE_FORM = new Set([
  ...['definition', 'definitionSubstitutions', 'eventPattern', 'input', 'inputPathsMap', 'inputTemplate'],
  ...['options', 'tags', 'tagsAll'],
]);

/** The classic provider writes 0 for these when AWS has no value. */
const ZERO_MEANS_ABSENT = new Set([
  'containerPort',
  'idleTimeoutSeconds',
  'ingressPortOverride',
  'perRequestTimeoutSeconds',
  'port',
]);

const apiNames = new Map<string, string>();

function apiName(key: string): string {
  return remember(apiNames, key, () => {
    // A CloudFormation function, such as Fn::Transform, is no attribute.
    if (key.includes('::')) return key;
    const camelCase = key
      .replace(/^[A-Z]/, (first) => first.toLowerCase())
      .replace(/_(.)/g, (_, next: string) => next.toUpperCase());
    return API_NAMES.get(camelCase) ?? camelCase;
  });
}

const isVpcLevel = (name: string): boolean => fold(name) === 'awsvpcconfiguration';

/** The classic provider leaves out the level `awsvpcConfiguration`, and takes true or false for a public address. */
function apiNetwork(network: JsonObject): JsonObject {
  if (Object.keys(network).some(isVpcLevel)) return network;
  let { assignPublicIp } = network;
  if (typeof assignPublicIp === 'boolean') assignPublicIp = assignPublicIp ? 'ENABLED' : 'DISABLED';
  return { awsvpcConfiguration: { ...network, assignPublicIp } };
}

function apiValue(name: string, written: Json): Json {
  if (FREE_FORM.has(name)) return written;
  if (written === '' || (ZERO_MEANS_ABSENT.has(name) && sizeOf(written) === 0)) return null;

  let value = written;
  if (LISTS.has(name) && isObject(value)) value = [value];
  else if (!LISTS.has(name) && Array.isArray(value) && value.length <= 1) value = value[0] ?? null;

  if (Array.isArray(value)) return value.map((item) => (isObject(item) ? apiObject(item) : item));
  if (!isObject(value)) return value;
  const object = apiObject(value);
  return name === 'networkConfiguration' ? apiNetwork(object) : object;
}

function apiObject(attributes: JsonObject): JsonObject {
  const object: JsonObject = {};
  for (const key of Object.keys(attributes)) {
    const name = apiName(key);
    setOwn(object, name, apiValue(name, attributes[key] ?? null));
  }
  return object;
}

function withDeploymentConfiguration(service: JsonObject): JsonObject {
  const moved = [...DEPLOYMENT_NAMES].filter(([name]) => name in service);
  if (moved.length === 0) return service;
  const { deploymentConfiguration: given } = service;
  const configuration: JsonObject = isUnknown(given) ? { strategy: given } : { ...asObject(given) };
  for (const [name, inside] of moved) configuration[inside] = service[name];
  // The provider fills in the defaults of a replica service, and sends neither for a daemon.
  if (service.schedulingStrategy === 'DAEMON') {
    if (configuration.maximumPercent === 200) configuration.maximumPercent = null;
    if (configuration.minimumHealthyPercent === 100) configuration.minimumHealthyPercent = null;
  }
  return { ...service, deploymentConfiguration: configuration };
}

const shapes = new WeakMap<JsonObject, JsonObject>();

export function toApiShape(attributes: JsonObject): JsonObject {
  const shape = shapes.get(attributes) ?? withDeploymentConfiguration(apiObject(attributes));
  shapes.set(attributes, shape);
  return shape;
}

/** Where `toApiShape` puts what a file has at a path. List positions are left out, and it ends at the user's own keys. */
export function toApiPath(path: Path): Path {
  const names: string[] = [];
  for (const name of path.filter((step) => typeof step === 'string').map(apiName)) {
    if (names.at(-1) === 'networkConfiguration' && !isVpcLevel(name)) names.push('awsvpcConfiguration');
    const inDeployment = names.length === 0 ? DEPLOYMENT_NAMES.get(name) : undefined;
    names.push(...(inDeployment ? ['deploymentConfiguration', inDeployment] : [name]));
    if (FREE_FORM.has(name)) break;
  }
  return names;
}

type LeafTest = (leaf: string | number | boolean) => boolean;

function pathsOfLeaves(whole: Json | undefined, test: LeafTest): Path[] {
  const paths: Path[] = [];
  function visit(value: Json | undefined, path: Path): void {
    if (!someLeaf(value, test)) return;
    if (Array.isArray(value)) for (const item of value) visit(item, path);
    else if (isObject(value)) for (const key in value) visit(value[key], [...path, key]);
    else paths.push(toApiPath(path));
  }
  visit(whole, []);
  return paths;
}

/** The marks of a resource, with those of its parent if it has one. */
export function marksOf(...resources: (Pick<Resource, 'values' | 'masked'> & SensitiveValues)[]): Marks {
  return {
    open: resources.flatMap(({ values }) => pathsOfLeaves(values, isUnknown)),
    sensitive: resources.flatMap(({ values, masked, sensitive }) => [
      ...pathsOfLeaves(masked, isUnknown),
      ...(sensitive?.size ? pathsOfLeaves(values, (leaf) => sensitive.has(String(leaf))) : []),
    ]),
  };
}
