// Reads the launchers in a file's resources, and ties each to its task definition.
import { type ContainerSizes, factsOf } from '../../core/definition/analysis/facts';
import { placeholderIn } from '../../core/definition/schema/placeholders';
import {
  type DeclaredLauncher,
  type Identity,
  type LauncherDescriptor,
  readDeclared,
  type ResourceContext,
} from '../../core/launcher/descriptor';
import { DEFINITION_SETTING } from '../../core/launcher/fields';
import type { Launcher, PipeLauncher } from '../../core/launcher/launcher';
import { knownText, pick } from '../../core/launcher/loose';
import { containerNamed } from '../../core/launcher/merge';
import { scopeOfArn } from '../../core/util/arn';
import { groupBy, unique } from '../../core/util/collections';
import { asText, type JsonObject } from '../../core/util/json';
import { marksOf, toApiShape } from '../model/api-shape';
import type { FileDefinition, FileLauncher } from '../model/contents';
import type { Resource } from '../model/resource';
import { targetsOtherService, whyTargetIsUnknown } from './unknown-launcher';

const hasZero = ({ cpu, memory, memoryReservation }: ContainerSizes): boolean =>
  [cpu, memory, memoryReservation].includes(0);

/** A size that the Pipe restates now may change in the plan, so only its zeros are carried over. */
function onlyZeros({ name, cpu, memory, memoryReservation }: ContainerSizes): ContainerSizes {
  const zeroOrUnknown = (size: ContainerSizes['cpu']): ContainerSizes['cpu'] => (size === 0 ? 0 : 'unknown');
  return {
    name,
    cpu: zeroOrUnknown(cpu),
    memory: zeroOrUnknown(memory),
    memoryReservation: zeroOrUnknown(memoryReservation),
  };
}

/** The fix needs the sizes that the containers will have. A renamed container has them only in the old revision. */
function definitionWithContainers(
  family: readonly FileDefinition[],
  containers: readonly ContainerSizes[],
): FileDefinition | undefined {
  const [definition, ...others] = family;
  if (!definition || others.length > 0) return undefined;
  const facts = factsOf(definition.body, { terraform: definition.terraform });
  return containers.every(({ name }) => containerNamed(facts, name)) ? definition : undefined;
}

/** Whether the plan shows the container's memory, or that it has no override any more. */
function isShownAfter({ name }: ContainerSizes, planned: Launcher | undefined): boolean {
  if (!planned) return false;
  const mayBeIt = planned.overrides.containers.filter((other) => other.name === undefined || other.name === name);
  return mayBeIt.every(({ memory }) => memory !== 'unknown');
}

/** `planned` is as much of the Pipe as the plan shows, and `after` its planned attributes. */
function standingZeros(
  current: PipeLauncher,
  planned: FileLauncher | undefined,
  after: JsonObject,
  byFamily: ReadonlyMap<string, readonly FileDefinition[]>,
): FileLauncher | undefined {
  const zeroed = current.overrides.containers.filter(hasZero);
  const containers = zeroed.filter((container) => !isShownAfter(container, planned?.launcher)).map(onlyZeros);
  if (containers.length === 0) return undefined;

  if (planned?.launcher.kind === 'pipe') {
    const { overrides } = planned.launcher;
    const others = overrides.containers.filter(({ name }) => !containers.some((standing) => standing.name === name));
    const merged = { ...overrides, containers: [...others, ...containers] };
    return { ...planned, launcher: { ...planned.launcher, overrides: merged, zerosStanding: true } };
  }

  const { kind, name, resource, scope, file, reference } = current;
  const definition = definitionWithContainers(byFamily.get(reference?.family ?? '') ?? [], containers);
  const launcher: Launcher = {
    kind,
    name,
    resource,
    scope,
    file,
    reference: definition ? undefined : reference,
    enabled: pick(after, 'desiredState') !== 'STOPPED',
    overrides: { containers, placeholders: [] },
    zerosStanding: true,
  };
  return { launcher, definition };
}

function identityOf({ address, values, sensitive }: Resource, descriptor: LauncherDescriptor, file: string): Identity {
  const { name, arn } = descriptor.identify(values);
  const knownName = knownText(name);
  const scope = scopeOfArn(arn);
  return {
    name: knownName === undefined || sensitive.has(knownName) ? address : knownName,
    resource: address,
    file,
    scope: scope?.region ? scope : undefined,
  };
}

function parentKey(descriptor: LauncherDescriptor, values: JsonObject): string | undefined {
  const name = knownText(descriptor.identify(values).name);
  return name === undefined ? undefined : `${descriptor.noun} ${name}`;
}

/** The classic provider's rules, whose targets are resources of their own, by `parentKey`. */
function parentsByKey(resources: readonly Resource[]): ReadonlyMap<string | undefined, Resource> {
  const parents = new Map<string, Resource>();
  for (const resource of resources) {
    if (resource.type.role !== 'parent') continue;
    const key = parentKey(resource.type.descriptor, resource.values);
    if (key !== undefined) parents.set(key, resource);
  }
  return parents;
}

/** The launchers in a resource. `parent` is the rule of a classic target, if a file has it. */
export function readLaunchers(
  resource: Resource,
  parent: Resource | undefined,
  purpose: Pick<ResourceContext, 'identity' | 'pending' | 'isDeployed'>,
): DeclaredLauncher[] {
  const { type, values, mayBeRetained } = resource;
  if (type.role !== 'launcher') return [];
  return readDeclared(type.descriptor, toApiShape(values), {
    provider: type.provider,
    sensitive: parent ? new Set([...resource.sensitive, ...parent.sensitive]) : resource.sensitive,
    marks: parent ? marksOf(resource, parent) : marksOf(resource),
    mayBeRetained,
    parent: parent && toApiShape(parent.values),
    ...purpose,
  });
}

/** Of a resource that Pulumi keeps, `before` has the inputs and `values` the outputs, which are not alike. */
export const valuesBefore = ({ action, before = {}, values }: Resource): JsonObject =>
  action === 'keep' ? values : before;

/** Sizes are checked as AWS stores them, but AWS drops some of what it is given, and a placeholder with it. */
function withInputPlaceholders(stored: DeclaredLauncher[], given: DeclaredLauncher[]): DeclaredLauncher[] {
  const launchers = [...stored];
  const isSingle = stored.length === 1 && given.length === 1;
  for (const input of given) {
    const { targetId } = input.launcher;
    const { placeholders } = input.launcher.overrides;
    if (placeholders.length === 0) continue;
    const match = stored.find(({ launcher }) => isSingle || launcher.targetId === targetId);
    if (!match) {
      launchers.push(input);
      continue;
    }
    const overrides = { ...match.launcher.overrides, placeholders };
    launchers[stored.indexOf(match)] = { ...match, launcher: { ...match.launcher, overrides } };
  }
  return launchers;
}

export class LauncherReader {
  private readonly parents: ReadonlyMap<string | undefined, Resource>;
  private readonly pendingDefinitions: number;
  private readonly byFamily: ReadonlyMap<string, FileDefinition[]>;

  /** `definitions` are the file's, by address. */
  constructor(
    resources: readonly Resource[],
    private readonly definitions: ReadonlyMap<string, FileDefinition>,
    private readonly file: string,
  ) {
    this.parents = parentsByKey(resources);
    this.byFamily = groupBy([...definitions.values()], ({ family }) => family);
    const pending = resources.filter(isPending);
    this.pendingDefinitions = pending.filter(({ type }) => type.role === 'definition').length;
  }

  launchersOf(resource: Resource): FileLauncher[] {
    const stored = this.read(resource, resource.values);
    const { inputs } = resource;
    const given = inputs && placeholderIn(inputs) ? this.read(resource, inputs) : [];
    const declared = withInputPlaceholders(stored, given);
    const launchers = declared.map((one) => ({
      launcher: one.launcher,
      definition: this.tie(one, declared, resource),
    }));
    return this.withStandingZeros(launchers, resource);
  }

  parentOf({ type, values }: Resource): Resource | undefined {
    return type.role === 'launcher' ? this.parents.get(parentKey(type.descriptor, values)) : undefined;
  }

  /** The launchers that the resource holds with the values that `valuesOf` gives for it and for its parent. */
  launchersWith(resource: Resource, valuesOf: (one: Resource) => JsonObject): FileLauncher[] {
    const { type } = resource;
    if (type.role !== 'launcher') return [];
    const parent = this.parentOf(resource);
    const purpose = { identity: identityOf(resource, type.descriptor, this.file), pending: false };
    const declared = readLaunchers(
      { ...resource, values: valuesOf(resource) },
      parent && { ...parent, values: valuesOf(parent) },
      purpose,
    );
    return declared.map(({ launcher }) => ({ launcher }));
  }

  /** A Pipe's zeros are reported until a plan shows them gone. */
  private withStandingZeros(launchers: FileLauncher[], resource: Resource): FileLauncher[] {
    if (!resource.before || whyTargetIsUnknown(resource) === undefined) return launchers;
    const [current] = this.read({ ...resource, action: 'keep' }, resource.before);
    if (current?.launcher.kind !== 'pipe') return launchers;
    const standing = standingZeros(current.launcher, launchers[0], resource.values, this.byFamily);
    return standing ? [standing] : launchers;
  }

  private read(resource: Resource, values: JsonObject): DeclaredLauncher[] {
    const { type } = resource;
    if (type.role !== 'launcher' || targetsOtherService({ ...resource, values })) return [];
    const purpose = { identity: identityOf(resource, type.descriptor, this.file), pending: isPending(resource) };
    return readLaunchers({ ...resource, values }, this.parentOf(resource), purpose);
  }

  /** The definition of a launcher that does not know its ARN yet. */
  private tie(
    { launcher, definitionPath }: DeclaredLauncher,
    siblings: readonly DeclaredLauncher[],
    resource: Resource,
  ): FileDefinition | undefined {
    if (launcher.reference) return undefined;
    const written = asText(launcher.values?.get(DEFINITION_SETTING)?.written) ?? '';
    const exact = (resource.sourcesOfText?.(written) ?? []).flatMap((address) => this.definitions.get(address) ?? []);
    if (exact.length === 1) return exact[0];
    if (!definitionPath) return undefined;
    // The tools give one list of sources for all of a resource's launchers, and do not say which is whose.
    const families = siblings.map((sibling) => sibling.launcher.reference?.family);
    const waiting = families.filter((family) => family === undefined).length;
    if (waiting > 1 && this.pendingDefinitions > 1) return undefined;

    const addresses = unique(resource.definitionSources?.(definitionPath) ?? []);
    const sources = addresses.flatMap((address) => this.definitions.get(address) ?? []);
    const candidates = sources.filter(({ family }) => !families.includes(family));
    return candidates.length === 1 ? candidates[0] : undefined;
  }
}

function isPending({ action }: Resource): boolean {
  return action !== undefined && action !== 'keep';
}
