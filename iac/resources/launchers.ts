// Reads the launchers in a file's resources, and ties each to its task definition.
import { placeholderIn } from '../../core/definition/schema/placeholders';
import type { DeclaredLauncher, Identity, LauncherDescriptor } from '../../core/launcher/descriptor';
import { knownText } from '../../core/launcher/loose';
import { scopeOfArn } from '../../core/util/arn';
import { groupBy, unique } from '../../core/util/collections';
import type { JsonObject } from '../../core/util/json';
import type { FileDefinition, FileLauncher } from '../model/contents';
import type { Resource } from '../model/resource';
import { standingZeros } from './standing-zeros';
import { targetsOtherService, whyTargetIsUnknown } from './unknown-launcher';

export function identityOf(
  { address, values, sensitive }: Resource,
  descriptor: LauncherDescriptor,
  file: string,
): Identity {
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

export function parentKey(descriptor: LauncherDescriptor, values: JsonObject): string | undefined {
  const name = knownText(descriptor.identify(values).name);
  return name === undefined ? undefined : `${descriptor.noun} ${name}`;
}

/** The classic provider's rules, whose targets are resources of their own, by `parentKey`. */
export function parentsByKey(resources: readonly Resource[]): ReadonlyMap<string | undefined, Resource> {
  const parents = new Map<string, Resource>();
  for (const resource of resources) {
    if (resource.type.role !== 'parent') continue;
    const key = parentKey(resource.type.descriptor, resource.values);
    if (key !== undefined) parents.set(key, resource);
  }
  return parents;
}

/** Sizes are judged as AWS stores them, but AWS drops some of what it is given, and a placeholder with it. */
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
    return type.descriptor.readResource(values, {
      identity: identityOf(resource, type.descriptor, this.file),
      provider: type.provider,
      pending: isPending(resource),
      sensitive: resource.sensitive,
      mayBeRetained: resource.mayBeRetained,
      parent: this.parents.get(parentKey(type.descriptor, values))?.values,
    });
  }

  /** The definition of a launcher that does not know its ARN yet. */
  private tie(
    { launcher, definitionPath }: DeclaredLauncher,
    siblings: readonly DeclaredLauncher[],
    resource: Resource,
  ): FileDefinition | undefined {
    if (launcher.reference || !definitionPath) return undefined;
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
