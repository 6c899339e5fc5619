// What the source gives a planned resource, where the plan says only "known after apply".
import type { Path } from '../../../core/launcher/loose';
import { asObject, asText, type Json, type JsonObject, tryParse } from '../../../core/util/json';
import { UNKNOWN } from '../../../core/util/unknown';
import { Budget } from '../hcl/budget';
import { originsOf } from '../hcl/holes';
import { argumentToJson, fromJson, originsOfTexts } from '../hcl/json';
import { HclObject, itemsOf, NOT_KNOWN, Unknown, type Value } from '../hcl/value';
import { blockNameOf, keyText, moduleSteps } from '../shared/configuration';
import type { ProjectFiles } from './file-functions';
import { ModuleInstance } from './instance';
import type { Module } from './modules';
import { plannedInstances } from './planned';
import { variablesOf } from './variables';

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
  if (holder instanceof Unknown) return new Unknown([holder, key]);
  const items = itemsOf(holder);
  if (!items) return holder instanceof HclObject ? (holder.get(String(key)) ?? null) : NOT_KNOWN;
  const [only] = items;
  if (items.length !== 1 || only === undefined) return NOT_KNOWN;
  return typeof key === 'number' ? only : step(only, key);
}

/** The arguments of one instance of a resource. Paths are in Terraform's spelling. */
export class WrittenResource {
  readonly originsOfText: (text: string) => string[];

  constructor(private readonly values: Value) {
    this.originsOfText = originsOfTexts(values);
  }

  /** Null if the source leaves it out, and unknown if the source does not show it either. */
  valueAt(path: Path): Json {
    if (!FILLED_FROM_SOURCE.has(path[0])) return UNKNOWN;
    return argumentToJson(path.at(-1), path.reduce(step, this.values));
  }

  /** The containers before the provider has dropped the keys that it does not know. */
  containers(): Json | undefined {
    const text = this.valueAt(['container_definitions']);
    return typeof text === 'string' ? tryParse(text) : undefined;
  }

  /** The addresses of the resources that an unknown value is taken from. */
  originsAt(path: Path): string[] {
    return originsOf(path.reduce(step, this.values));
  }
}

/** The arguments of each change in `wanted`. `changes` are all of the plan's. */
export function writtenResources(
  root: Module,
  files: ProjectFiles,
  plan: JsonObject,
  changes: readonly JsonObject[],
  wanted: readonly JsonObject[],
): Map<JsonObject, WrittenResource> {
  const given = asObject(plan.variables);
  // The defaults of the root's variables say nothing of a plan that does not list their values.
  const inputs = variablesOf(root).map(({ labels: [name = ''] }): [string, Value] => {
    const { value } = asObject(given[name]);
    return [name, value === undefined ? new Unknown(['var', name]) : fromJson(value)];
  });
  const budget = new Budget();
  const run = { root, budget, functions: files.functions(budget), planned: plannedInstances(plan, changes) };
  const rootInstance = new ModuleInstance(root, '', new HclObject(inputs), run);

  function writtenOf(change: JsonObject): WrittenResource {
    let instance: ModuleInstance | undefined = rootInstance;
    for (const { name, key } of moduleSteps(asText(change.module_address) ?? '')) {
      instance = instance?.child(name, key);
    }
    const values = instance?.argumentsOf(blockNameOf(change), keyText(change.index));
    // All of it is evaluated now, so that passing a limit is noticed before the plan is read.
    return new WrittenResource(values ? budget.spendOn(values) : NOT_KNOWN);
  }
  return new Map(wanted.map((change) => [change, writtenOf(change)]));
}
