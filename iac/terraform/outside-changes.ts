// A plan's `resource_drift`: what the refresh found to have changed outside Terraform.
import { asObject, asObjects, isObject, type JsonObject } from '../../core/util/json';
import type { Resource } from '../model/resource';
import { sensitiveValues } from './shared/marks';

/** The resources, each with the values that Terraform had recorded, where the refresh found others. */
export function withRecordedValues(resources: readonly Resource[], plan: JsonObject): Resource[] {
  const drift = asObjects(plan.resource_drift).filter(({ deposed }) => !deposed);
  const byAddress = new Map(drift.map(({ address, change }) => [address, asObject(change)]));
  return resources.map((resource) => {
    const change = byAddress.get(resource.address);
    if (!change || !isObject(change.before)) return resource;
    const sensitive = new Set([...resource.sensitive, ...sensitiveValues(change)]);
    return { ...resource, recorded: change.before, sensitive };
  });
}
