// What the source gives a planned resource, where the plan says only "known after apply".
import { dig, type Path } from '../../../core/launcher/loose';
import { asObject, asText, type Json, type JsonObject, tryParse } from '../../../core/util/json';
import { isUnknown, UNKNOWN } from '../../../core/util/unknown';
import { fromJson, HclObject, itemsOf, NOT_KNOWN, originsOf, Unknown, type Value, valueToJson } from '../hcl/value';
import { blockNameOf, moduleSteps } from '../shared/configuration';
import { ModuleInstance } from './instance';
import type { Module } from './modules';
import { plannedInstances } from './planned';

/** The attributes that say what a resource runs. Others would lack the provider's defaults, and so look changed. */
const FILLED_FROM_SOURCE = new Set<unknown>([
  'arn',
  'container_definitions',
  'definition',
  'definition_string',
  'ecs_target',
  'input',
  'input_transformer',
  'target',
  'target_parameters',
  'targets',
]);

/** Blocks in a set have no fixed order, so a position in a plan is matched only in a list of one. */
function step(holder: Value, key: string | number): Value {
  if (holder === null) return null;
  if (holder instanceof Unknown) return new Unknown(holder.origins);
  const items = itemsOf(holder);
  if (!items) return holder instanceof HclObject ? (holder.get(String(key)) ?? null) : NOT_KNOWN;
  const [only] = items;
  if (items.length !== 1 || only === undefined) return NOT_KNOWN;
  return typeof key === 'number' ? only : step(only, key);
}

/** A list with a container that is wholly unknown would pass for one that was judged. */
function namesEachContainer(containers: Json): boolean {
  const list = typeof containers === 'string' ? tryParse(containers) : containers;
  return Array.isArray(list) && !list.some((container) => isUnknown(dig(container, 'name')));
}

/** The arguments of one instance of a resource. Paths are in Terraform's spelling. */
export class WrittenResource {
  constructor(private readonly values: Value) {}

  /** Null if the source leaves it out, and unknown if the source does not show it either. */
  valueAt(path: Path): Json {
    if (!FILLED_FROM_SOURCE.has(path[0])) return UNKNOWN;
    const value = valueToJson(path.reduce(step, this.values));
    const isContainers = path.at(-1) === 'container_definitions';
    return isContainers && !namesEachContainer(value) ? UNKNOWN : value;
  }

  /** The addresses of the resources that an unknown value is taken from. */
  originsAt(path: Path): string[] {
    return originsOf(path.reduce(step, this.values));
  }
}

/** The arguments of each change in `wanted`. `changes` are all of the plan's. */
export function writtenResources(
  root: Module,
  plan: JsonObject,
  changes: readonly JsonObject[],
  wanted: readonly JsonObject[],
): Map<JsonObject, WrittenResource> {
  const given = asObject(plan.variables);
  // The defaults of the root's variables say nothing of a plan that does not list their values.
  const variables = [...root.blocks.values()].filter(({ type }) => type === 'variable');
  const inputs = variables.map(({ labels: [name = ''] }): [string, Value] => {
    const { value } = asObject(given[name]);
    return [name, value === undefined ? NOT_KNOWN : fromJson(value)];
  });
  const rootInstance = new ModuleInstance(root, '', new HclObject(inputs), plannedInstances(plan, changes));

  function writtenOf(change: JsonObject): WrittenResource {
    let instance: ModuleInstance | undefined = rootInstance;
    for (const { name, key } of moduleSteps(asText(change.module_address) ?? '')) {
      instance = instance?.child(name, tryParse(key.slice(1, -1)));
    }
    return new WrittenResource(instance?.argumentsOf(blockNameOf(change), change.index) ?? NOT_KNOWN);
  }
  return new Map(wanted.map((change) => [change, writtenOf(change)]));
}
