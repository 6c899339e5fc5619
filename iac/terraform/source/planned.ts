// What a plan knows of each resource and data source, as expressions see it. A sensitive value is left unknown, so that
// no report can show it.
import type { Path } from '../../../core/launcher/loose';
import { groupBy } from '../../../core/util/collections';
import { asObject, asObjects, asText, type Json, type JsonObject } from '../../../core/util/json';
import { fromJson } from '../hcl/json';
import type { Block } from '../hcl/syntax';
import { HclObject, NOT_KNOWN, Unknown, type Value } from '../hcl/value';
import { blockNameOf } from '../shared/configuration';
import { unknownAtMarks } from '../shared/marks';

export interface PlannedInstance {
  /** The address of its module instance, then its block's name. */
  readonly block: string;
  readonly key: Json | undefined;
  readonly value: () => Value;
}

/** Only a resource's identity says that an attribute is there. */
const IDENTITY = /(^|_)(arn|id|name|url|family|revision)$/;

/** An attribute that is known only after apply. `from` is whatever else decides its value. */
export function attributeAfterApply(address: string, path: Path, ...from: Value[]): Unknown {
  return new Unknown([address, ...path, ...from], { origin: address, isPresent: IDENTITY.test(String(path.at(-1))) });
}

function instanceOf(resource: JsonObject, module: Json | undefined, values: () => Json): PlannedInstance {
  return {
    block: `${asText(module) ?? ''} ${blockNameOf(resource)}`,
    key: resource.index,
    value: () => fromJson(values(), (_, path) => attributeAfterApply(asText(resource.address) ?? '', path)),
  };
}

function changed(resource: JsonObject): PlannedInstance[] {
  const { after, after_unknown: unknown, after_sensitive: sensitive } = asObject(resource.change);
  if (!after) return [];
  const values = (): Json => unknownAtMarks(unknownAtMarks(after, unknown), sensitive);
  return [instanceOf(resource, resource.module_address, values)];
}

/** A data source that was read while planning is only in the plan's prior state. */
function dataSourcesIn(module: JsonObject): PlannedInstance[] {
  const own = asObjects(module.resources)
    .filter(({ mode }) => mode === 'data')
    .map((data) => instanceOf(data, module.address, () => unknownAtMarks(data.values, data.sensitive_values)));
  return [...own, ...asObjects(module.child_modules).flatMap(dataSourcesIn)];
}

/** The instances of each block. Of two with one key, the later is the newer. */
export function plannedInstances(plan: JsonObject, changes: readonly JsonObject[]): Map<string, PlannedInstance[]> {
  const priorRoot = asObject(asObject(asObject(plan.prior_state).values).root_module);
  return groupBy([...dataSourcesIn(priorRoot), ...changes.flatMap(changed)], ({ block }) => block);
}

/** What a reference to the block gives. */
export function plannedValue({ attributes }: Block, instances: readonly PlannedInstance[]): Value {
  const byKey = new Map(instances.map(({ key, value }) => [key, value]));
  if (attributes.has('for_each')) return new HclObject([...byKey].map(([key, value]) => [key as string, value]));
  const valueAt = (key: Json | undefined): Value => byKey.get(key)?.() ?? NOT_KNOWN;
  if (attributes.has('count')) return Array.from({ length: byKey.size }, (_, index) => valueAt(index));
  return valueAt(undefined);
}
