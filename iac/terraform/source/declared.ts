// The ECS resources that a root declares. They are read as if a first plan would create them.
import type { Unjudged } from '../../../core/findings/report';
import type { Path } from '../../../core/launcher/loose';
import { remember } from '../../../core/util/collections';
import { asObject, asText, leaves, tryParse } from '../../../core/util/json';
import { isUnknown, UNKNOWN } from '../../../core/util/unknown';
import { plural } from '../../../core/util/words';
import { type Contents, hasUnknownContainers } from '../../model/contents';
import type { Resource, ResourceType } from '../../model/resource';
import { snakeCase } from '../../model/respell';
import { contentsOf } from '../../resources/contents';
import { decodeContainers } from '../../resources/definition';
import { FileError } from '../../text/file-error';
import { Budget } from '../hcl/budget';
import { originsOf } from '../hcl/holes';
import { argumentToJson, originsOfTexts } from '../hcl/json';
import { type Block, literalIn } from '../hcl/syntax';
import { HclObject, itemsOf, type Value } from '../hcl/value';
import { typeNamed, withoutKeys } from '../shared/configuration';
import type { ProjectFiles } from './file-functions';
import { ModuleInstance } from './instance';
import { AbsentModule, isSourceForEcs, type Module } from './modules';
import { rootInputs } from './variables';

const ADVICE = 'check a plan, which may know them';

const UNKNOWN_CONTAINERS = 'the source does not show all of its containers; check a plan, which may know them';

const INPUT_FOR_ECS =
  /"(container_definition|task_definition|ecs_cluster|ecs_target|ecs_(task_)?parameters)\w*"|:ecs:runTask/;

/** A module that is not downloaded shows only its address and its inputs. */
function mayDeclareEcs(call: Block): boolean {
  const inputs = [...call.attributes].map(([name, { expression }]) => [name, expression]);
  return isSourceForEcs(String(literalIn(call, 'source'))) || INPUT_FOR_ECS.test(JSON.stringify(inputs));
}

/** A stack's template is checked where it is kept, unless it is written into the block. */
function ecsTypeOf(block: Block): ResourceType | undefined {
  const type = block.type === 'resource' ? typeNamed(block.labels[0]) : undefined;
  const isStackWithoutEcs = type?.role === 'stack' && !JSON.stringify([...block.attributes]).includes('AWS::ECS::');
  return isStackWithoutEcs ? undefined : type;
}

function ignoresDefinition({ labels: [type], blocks }: Block): boolean {
  const ignored = blocks.find((block) => block.type === 'lifecycle')?.attributes.get('ignore_changes')?.expression;
  return type === 'aws_ecs_service' && /"(task_definition|all)"/.test(JSON.stringify(ignored ?? null));
}

/** The value at a path of the API's shape. Any of a list's blocks may be the one. */
function valuesAt(value: Value, path: Path): Value[] {
  const items = itemsOf(value);
  if (items) return items.flatMap((item) => valuesAt(item, path));
  const [name, ...rest] = path.filter((step) => typeof step === 'string');
  if (name === undefined || !(value instanceof HclObject)) return [value];
  return valuesAt(value.get(snakeCase(name)) ?? null, rest);
}

const typeInAddress = (address: string): string => withoutKeys(address).split('.').at(-2) ?? '';

function toResource(type: ResourceType, address: string, written: HclObject): Resource {
  const sourcesAt = (path: Path): string[] => originsOf(valuesAt(written, path));
  const values = asObject(argumentToJson(undefined, written));
  return {
    type,
    address,
    values,
    action: 'create',
    sensitive: new Set(),
    writtenContainers: tryParse(asText(values.container_definitions) ?? ''),
    definitionSources: sourcesAt,
    sourcesOfText: originsOfTexts(written),
    sourceTypes: (path) => sourcesAt(path).map(typeInAddress),
    advice: ADVICE,
  };
}

class DeclarationReader {
  readonly resources: Resource[] = [];
  readonly absent: Omit<Unjudged, 'file'>[] = [];
  readonly unused = new Map<Block, string>();
  readonly used = new Set<Block>();
  /** The addresses of the services that keep their revision. */
  readonly ignoring = new Set<string>();
  private readonly relevant = new Map<Module, boolean>();

  constructor(private readonly budget: Budget) {}

  /** Other modules are evaluated only as far as their outputs are used. */
  private isRelevant(module: Module): boolean {
    return remember(this.relevant, module, () =>
      [...module.blocks.values()].some((block) =>
        block.type === 'module' ? this.mayHoldEcs(block, module) : ecsTypeOf(block),
      ),
    );
  }

  private mayHoldEcs(call: Block, { children, failures }: Module): boolean {
    const child = children.get(call.labels.join());
    return child
      ? this.isRelevant(child)
      : failures.get(call.labels.join()) instanceof AbsentModule && mayDeclareEcs(call);
  }

  read(instance: ModuleInstance): void {
    const { module } = instance;
    for (const [blockName, block] of module.blocks) {
      const type = ecsTypeOf(block);
      const isCall = block.type === 'module' && this.mayHoldEcs(block, module);
      if (!type && !isCall) continue;

      const keys = instance.keysOf(block);
      // A downloaded module has many parts that are meant to be off.
      const isOwn = !module.isDownloaded && (isCall || type?.role === 'definition');
      if (keys.length > 0) this.used.add(block);
      else if (isOwn) this.unused.set(block, instance.addressOf(blockName));
      for (const key of keys) {
        const address = instance.addressOf(blockName, key);
        const written = type && instance.argumentsOf(blockName, key);
        if (ignoresDefinition(block)) this.ignoring.add(address);
        if (written) this.resources.push(toResource(type, address, this.budget.spendOn(written)));
        else this.readCall(instance, block.labels.join(), key);
      }
    }
  }

  private readCall(instance: ModuleInstance, name: string, key: string): void {
    const child = instance.child(name, key);
    if (child) return this.read(child);
    const failure = instance.module.failures.get(name);
    if (!(failure instanceof AbsentModule)) return;
    const reason = `a module that may declare ECS ${failure.problem}`;
    this.absent.push({ resource: instance.addressOf(`module.${name}`, key), reason });
  }
}

/** One definition whose containers are not JSON does not stop the others. */
function withReadableContainers(resource: Resource, file: string, errors: FileError[]): Resource {
  const { type, address, values, writtenContainers } = resource;
  if (type.role !== 'definition' || Array.isArray(writtenContainers)) return resource;
  try {
    decodeContainers(values.container_definitions ?? null, `${file}, at ${address}`);
    return resource;
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    errors.push(error);
    return { ...resource, values: { ...values, container_definitions: UNKNOWN } };
  }
}

export interface Declarations {
  readonly contents: Contents;
  /** The modules that may hold ECS, and are not there to be read. */
  readonly absent: readonly Unjudged[];
  readonly errors: readonly FileError[];
  /** The ECS blocks that have an instance, and the addresses of those that have none. */
  readonly used: ReadonlySet<Block>;
  readonly unused: ReadonlyMap<Block, string>;
}

/** `file` is the root's folder, which stands where a plan's name would. */
export function readDeclarations(root: Module, files: ProjectFiles, file: string): Declarations {
  const budget = new Budget();
  const reader = new DeclarationReader(budget);
  reader.read(
    new ModuleInstance(root, '', rootInputs(root, budget), { root, budget, functions: files.functions(budget) }),
  );

  const errors: FileError[] = [];
  const resources = reader.resources.map((resource) => withReadableContainers(resource, file, errors));
  const contents = contentsOf(resources, file, 'terraform');
  const launchers = contents.launchers.map((one) => ({
    ...one,
    ignoresDefinition: reader.ignoring.has(one.launcher.resource),
  }));
  const hidden = contents.definitions.filter(hasUnknownContainers);
  const unread = [
    ...contents.unread,
    ...hidden.map(({ resource }) => ({ resource, file, reason: UNKNOWN_CONTAINERS })),
  ];
  return {
    contents: { ...contents, launchers, unread, toolFiles: [] },
    absent: reader.absent.map((entry) => ({ ...entry, file })),
    errors,
    used: reader.used,
    unused: reader.unused,
  };
}

export function unknownValueNotes(all: readonly Declarations[]): string[] {
  const bodies = all.flatMap(({ contents }) => contents.definitions.map(({ body }) => body));
  const count = leaves(bodies).filter(isUnknown).length;
  if (count === 0) return [];
  return [
    `Terraform source leaves ${plural(count, 'value')} of its definitions wholly or partly unknown, such as ARNs.`,
  ];
}
