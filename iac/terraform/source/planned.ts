// What a plan knows of each resource and data source, as expressions see it.
import { groupBy } from '../../../core/util/collections';
import {
  asObject,
  asObjects,
  asText,
  childOf,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
} from '../../../core/util/json';
import { UNKNOWN } from '../../../core/util/unknown';
import { fromJson, Unknown, type Value } from '../hcl/value';
import { blockNameOf } from '../shared/configuration';
import { fillUnknown } from '../shared/marks';

export interface PlannedInstance {
  /** The address of its module instance, then its block's name. */
  readonly block: string;
  readonly key: Json | undefined;
  readonly value: () => Value;
}

/** A sensitive value is left unknown, so that no report can show it. */
function withoutMarkedValues(value: Json, marks: Json | undefined): Json {
  if (marks === true) return UNKNOWN;
  if (Array.isArray(value)) return value.map((item, index) => withoutMarkedValues(item, childOf(marks, index)));
  return isObject(value) ? mapValues(value, (inner, key) => withoutMarkedValues(inner, childOf(marks, key))) : value;
}

function instanceOf(resource: JsonObject, module: Json | undefined, values: () => Json): PlannedInstance {
  return {
    block: `${asText(module) ?? ''} ${blockNameOf(resource)}`,
    key: resource.index,
    value: () => fromJson(values(), new Unknown([asText(resource.address) ?? ''])),
  };
}

function changed(resource: JsonObject): PlannedInstance[] {
  const { after, after_unknown: unknown, after_sensitive: sensitive } = asObject(resource.change);
  if (!after) return [];
  const values = (): Json => withoutMarkedValues(fillUnknown(after, unknown, () => UNKNOWN) ?? null, sensitive);
  return [instanceOf(resource, resource.module_address, values)];
}

/** A data source that was read while planning is only in the plan's prior state. */
function dataSourcesIn(module: JsonObject): PlannedInstance[] {
  const own = asObjects(module.resources)
    .filter(({ mode }) => mode === 'data')
    .map((data) =>
      instanceOf(data, module.address, () => withoutMarkedValues(data.values ?? null, data.sensitive_values)),
    );
  return [...own, ...asObjects(module.child_modules).flatMap(dataSourcesIn)];
}

/** The instances of each block. Of two with one key, the later is the newer. */
export function plannedInstances(plan: JsonObject, changes: readonly JsonObject[]): Map<string, PlannedInstance[]> {
  const priorRoot = asObject(asObject(asObject(plan.prior_state).values).root_module);
  return groupBy([...dataSourcesIn(priorRoot), ...changes.flatMap(changed)], ({ block }) => block);
}
