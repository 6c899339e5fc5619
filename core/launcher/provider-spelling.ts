// Terraform's classic provider, Pulumi's and CloudFormation name some settings differently from the API.
import { isObject, type Json, type JsonObject } from '../util/json';
import { fold, pick } from './loose';

/** By the folded name. */
const API_NAMES: Readonly<Record<string, string>> = {
  capacityproviderstrategies: 'capacityProviderStrategy',
  placementconstraint: 'placementConstraints',
  placementstrategies: 'placementStrategy',
  orderedplacementstrategy: 'placementStrategy',
  orderedplacementstrategies: 'placementStrategy',
  loadbalancer: 'loadBalancers',
  elbname: 'loadBalancerName',
  containeroverride: 'containerOverrides',
  environments: 'environment',
  commands: 'command',
};

/** Terraform wraps each block in a list of one. */
const unwrapped = (block: Json | undefined): Json | undefined => (Array.isArray(block) ? block[0] : block);

export function apiName(key: string): string {
  const folded = fold(key);
  return Object.hasOwn(API_NAMES, folded) ? (API_NAMES[folded] ?? key) : key;
}

function withApiNames(object: JsonObject): JsonObject {
  if (Object.keys(object).every((key) => apiName(key) === key)) return { ...object };
  const entries = Object.entries(object).map(([key, value]) => [apiName(key), value]);
  return Object.fromEntries(entries) as JsonObject;
}

/** Renames the keys of a block, and of the entries of one of its lists. */
function renamed(block: JsonObject, listName: string): JsonObject {
  const object = withApiNames(block);
  const key = Object.keys(object).find((name) => fold(name) === fold(listName)) ?? listName;
  const list = object[key];
  if (Array.isArray(list)) object[key] = list.map((entry) => (isObject(entry) ? withApiNames(entry) : entry));
  return object;
}

/** The classic provider leaves out the level `awsvpcConfiguration`, and takes true or false for a public address. */
function apiNetwork(network: Json | undefined): Json | undefined {
  if (!isObject(network) || pick(network, 'awsvpcConfiguration') !== undefined) return network;
  let assignPublicIp = pick(network, 'assignPublicIp');
  if (typeof assignPublicIp === 'boolean') assignPublicIp = assignPublicIp ? 'ENABLED' : 'DISABLED';
  const subnets = pick(network, 'subnets');
  const securityGroups = pick(network, 'securityGroups');
  return { awsvpcConfiguration: { subnets, securityGroups, assignPublicIp } };
}

export function apiTask(task: Json | undefined): Json | undefined {
  const block = unwrapped(task);
  if (!isObject(block)) return task;
  const object = renamed(block, 'loadBalancers');
  for (const key in object) {
    const value = object[key];
    if (fold(key) === 'networkconfiguration') object[key] = apiNetwork(unwrapped(value));
    // Pulumi has one registry where the others have a list.
    if (fold(key) === 'serviceregistries' && isObject(value)) object[key] = [value];
  }
  return object;
}

export function apiOverride(override: Json | undefined): Json | undefined {
  const block = unwrapped(override);
  return isObject(block) ? renamed(block, 'containerOverrides') : block;
}
