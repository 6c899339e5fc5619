// A plan's configuration gives no expressions, only what each refers to. This follows those references to resources.
import type { Unjudged } from '../../../core/findings/report';
import { remember } from '../../../core/util/collections';
import { asObject, asObjects, asText, asTexts, type Json, type JsonObject, own } from '../../../core/util/json';
import { type ResourceType, resourceTypesOf } from '../../model/resource';

/** The type of a resource or data source. */
export const typeNamed = resourceTypesOf('terraform');

/** Data sources share their type names with resources, but only describe what is managed elsewhere. */
export const typeOf = (resource: JsonObject): ResourceType | undefined =>
  resource.mode === 'data' ? undefined : typeNamed(resource.type);

/** The pattern of an instance's key. In source, `[*]` stands for instances whose keys are not known. */
const KEY = String.raw`\[(?:"(?:[^"\\]|\\.)*"|\d+|\*)\]`;

/** The end of an instance's address: `["a"]`, `[0]`, or nothing. */
export const keyText = (key: Json | undefined): string => (key === undefined ? '' : `[${JSON.stringify(key)}]`);

/** The address of the block that an instance comes from. */
export const withoutKeys = (address: string): string => address.replaceAll(new RegExp(KEY, 'g'), '');

const MODULE_STEP = new RegExp(String.raw`module\.([^.[]+)(${KEY})?(?:\.|$)`, 'gy');

interface ModuleStep {
  /** All of it, such as `module.jobs["a"]`. */
  readonly text: string;
  readonly name: string;
  /** `["a"]`, `[0]`, or nothing. */
  readonly key: string;
}

/** The modules that an address starts with, outermost first. */
export function moduleSteps(address: string): ModuleStep[] {
  if (address === '') return [];
  return [...address.matchAll(MODULE_STEP)].map(([, name = '', key = '']) => ({
    text: `module.${name}${key}`,
    name,
    key,
  }));
}

/** `type.name`, with `data.` before it for a data source. */
export function blockNameOf({ mode, type, name }: JsonObject): string {
  const blockName = `${asText(type) ?? ''}.${asText(name) ?? ''}`;
  return mode === 'data' ? `data.${blockName}` : blockName;
}

/** One instance of a module. */
interface PlannedModule {
  readonly configuration: JsonObject;
  /** Where it is called, and with which arguments. The root has neither. */
  readonly caller?: Site;
  readonly modules: Map<string, Instances<PlannedModule>>;
  /** Planned changes, by `type.name`. */
  readonly resources: Map<string, Instances<JsonObject>>;
  blocks?: Map<string | undefined, JsonObject>;
}

/** By the text of their key: `["a"]`, `[0]`, or nothing. */
type Instances<T> = Map<string, T>;

/** Where an expression stands: in one instance of a resource or module block. */
export interface Site {
  readonly module: PlannedModule;
  readonly block: JsonObject;
  readonly key: string;
}

/** A resource that a value comes from. `opaque` is what a plan does not let one follow, such as a local. */
export type Source = { readonly change: JsonObject; readonly attribute?: string } | 'opaque';

const REFERENCE = new RegExp(String.raw`^((?:data\.)?[^.[]+)\.([^.[]+)(${KEY})?(?:\.([^.[]+))?`);
const ALWAYS_KNOWN = new Set(['count', 'path', 'terraform', 'tofu']);

/** More instances than this, with no key to choose by, are not followed: the time would grow with the square. */
const MAX_INSTANCES = 50;

const newModule = (configuration: Json | undefined, caller?: Site): PlannedModule => ({
  configuration: asObject(configuration),
  caller,
  modules: new Map(),
  resources: new Map(),
});

function instancesIn<T>(groups: Map<string, Instances<T>>, name: string): Instances<T> {
  return remember(groups, name, () => new Map<string, T>());
}

function moduleAt(root: PlannedModule, address: string): PlannedModule {
  let module = root;
  for (const { name, key } of moduleSteps(address)) {
    const block = asObject(own(asObject(module.configuration.module_calls), name));
    const caller = { module, block, key };
    module = remember(instancesIn(module.modules, name), key, () => newModule(block.module, caller));
  }
  return module;
}

/** Finds the block of each planned change. A change whose block the plan lacks has no site. */
export function sitesOf(plan: JsonObject, changes: readonly JsonObject[]): Map<JsonObject, Site> {
  const root = newModule(asObject(plan.configuration).root_module);
  const sites = new Map<JsonObject, Site>();
  for (const change of changes) {
    const module = moduleAt(root, asText(change.module_address) ?? '');
    const name = blockNameOf(change);
    const key = keyText(change.index);
    instancesIn(module.resources, name).set(key, change);
    module.blocks ??= new Map(asObjects(module.configuration.resources).map((block) => [asText(block.address), block]));
    const block = module.blocks.get(name);
    if (block) sites.set(change, { module, block, key });
  }
  return sites;
}

/** The address of each resource block and module block in a plan's configuration. */
export function blocksConfiguredIn(module: Json | undefined): string[] {
  const { resources, module_calls: calls } = asObject(module);
  const inCalls = Object.entries(asObject(calls)).flatMap(([name, call]) => {
    const inside = blocksConfiguredIn(asObject(call).module);
    return [`module.${name}`, ...inside.map((address) => `module.${name}.${address}`)];
  });
  return [...asObjects(resources).flatMap(({ address }) => asText(address) ?? []), ...inCalls];
}

/** A plan that was made from a root of source. */
export interface SourcePlan {
  readonly file: string;
  /** The addresses of the blocks that the root had then. */
  readonly blocks: ReadonlySet<string>;
}

/** Whether a plan answers for a resource that its source leaves unknown. */
export const isInPlans = ({ resource }: Unjudged, plans: readonly SourcePlan[] = []): boolean =>
  plans.some(({ blocks }) => blocks.has(withoutKeys(resource)));

function extendsReference(longer: string | undefined, reference: string): boolean {
  if (longer === undefined) return false;
  return longer.startsWith(`${reference}.`) || longer.startsWith(`${reference}[`);
}

/** Terraform lists `a.b.c` and then `a.b`; only the longest says what is used. */
function referencesOf(expression: Json | undefined): string[] {
  const all = asTexts(asObject(expression).references);
  return all.filter((reference, index) => !extendsReference(all[index - 1], reference));
}

/** The instances that a reference may mean, or undefined if they are too many to follow. */
function chooseInstances<T>(
  instances: Instances<T> | undefined,
  key: string | undefined,
  ownKey: string | undefined,
): T[] | undefined {
  if (!instances) return [];
  const chosen = instances.get(key ?? ownKey ?? '');
  if (chosen) return [chosen];
  if (key !== undefined && !instances.has('')) return [];
  if (instances.size > MAX_INSTANCES) return undefined;
  return [...instances.values()];
}

function outputsOf(module: PlannedModule, name: string | undefined, seen: Set<unknown>): Source[] {
  const outputs = asObject(module.configuration.outputs);
  const wanted = name === undefined ? Object.values(outputs) : [own(outputs, name)];
  return wanted.flatMap((output) => sourcesOf(asObject(output).expression, { module, block: {}, key: '' }, seen));
}

function follow(reference: string, site: Site, ownKey: string | undefined, seen: Set<unknown>): Source[] {
  const [, kind = '', name = '', key, attribute] = REFERENCE.exec(reference) ?? [];
  const { module, block } = site;
  if (ALWAYS_KNOWN.has(kind) || reference === 'each.key') return [];
  if (kind === 'each') return sourcesOf(block.for_each_expression, site, seen, site.key);
  if (kind === 'local' || kind === '') return ['opaque'];
  if (kind === 'var') {
    if (!module.caller) return [];
    const argument = own(asObject(module.caller.block.expressions), name);
    return sourcesOf(argument, module.caller, seen);
  }
  if (kind === 'module') {
    // A module without resources leaves no trace of its instances.
    if (!module.modules.has(name)) return ['opaque'];
    const children = chooseInstances(module.modules.get(name), key, ownKey);
    if (!children) return ['opaque'];
    return children.flatMap((child) => outputsOf(child, attribute, seen));
  }
  // A data source that was read while planning has no planned change, and is known.
  const changes = chooseInstances(module.resources.get(`${kind}.${name}`), key, ownKey);
  if (!changes) return ['opaque'];
  return changes.map((change) => ({ change, attribute }));
}

/** The resources that an expression takes its value from, through variables and module outputs. */
export function sourcesOf(
  expression: Json | undefined,
  site: Site,
  seen = new Set<unknown>(),
  givenKey?: string,
): Source[] {
  // Following all of a module's outputs can lead back to where it started.
  if (expression === undefined || seen.has(expression)) return [];
  const references = referencesOf(expression);
  const usesOwnKey = references.includes('each.key') || references.includes('count.index');
  const siteKey = usesOwnKey ? site.key : undefined;
  const ownKey = givenKey ?? siteKey;
  const onPath = new Set([...seen, expression]);
  return references.flatMap((reference) => follow(reference, site, ownKey, onPath));
}

export const isTerraformSource = (name: string): boolean => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name);
