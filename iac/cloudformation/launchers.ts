// A template's launchers, each tied to its task definition, and read again in each branch and row.
import { type LauncherDescriptor, readDeclared } from '../../core/launcher/descriptor';
import { dig, knownText } from '../../core/launcher/loose';
import { groupBy } from '../../core/util/collections';
import { asObject, type Json, type JsonObject } from '../../core/util/json';
import { marksOf } from '../model/api-shape';
import { type Scenario, scenariosOf, type Varying } from '../model/branches';
import type { Branch, FileLauncher, LauncherBranch } from '../model/contents';
import type { DefinitionFinder, Deployment } from './definitions';
import { launcherProperties } from './properties';

/** One of a resource's launchers. */
interface Variant extends Pick<FileLauncher, 'launcher' | 'definition'> {
  /** The same for one launcher in every scenario. */
  readonly id: string;
  /** False while a branch or row that is open decides which definition it runs, if any. */
  readonly isSettled: boolean;
}

/** One that could not be tied comes first, so that it is listed as unjudged. */
function representativeOf<T extends Variant>(variants: readonly T[]): T | undefined {
  const settled = variants.filter(({ isSettled }) => isSettled);
  return settled.find(({ definition }) => !definition) ?? settled[0];
}

function branchOf({ launcher, definition, scenario }: Variant & Branch): LauncherBranch {
  const inScenario = definition && { ...definition, ...definition.varying?.read(scenario, 'rules').value };
  return { scenario, launcher, definition: inScenario };
}

function varyingOne(all: Varying<Variant[]>, id: string): FileLauncher['varying'] {
  return {
    start: all.start,
    read(scenario, purpose) {
      const reading = all.read(scenario, purpose);
      return { ...reading, value: reading.value.find((variant) => variant.id === id) };
    },
  };
}

export class TemplateLaunchers {
  constructor(
    private readonly deployment: Deployment,
    private readonly definitionNamedBy: DefinitionFinder,
  ) {}

  of(id: string, resource: JsonObject, descriptor: LauncherDescriptor): FileLauncher[] {
    const { resolver, start: outer, prefix } = this.deployment;
    const varying = resolver.varying(resource, outer, (resolved) =>
      this.#variantsIn(resolved, prefix + id, descriptor),
    );
    const { start } = varying;
    const read = (scenario: Scenario): (Variant & Branch)[] =>
      varying.read(scenario, 'rules').value.map((variant) => ({ ...variant, scenario }));
    const byLauncher = groupBy([start, ...scenariosOf(varying)].flatMap(read), (variant) => variant.id);

    return [...byLauncher].flatMap(([launcherId, variants]) => {
      const main = representativeOf(variants);
      if (!main) return [];
      // Each definition's branches are taken from the first scenario in which the launcher runs it.
      const byDefinition = groupBy(
        variants.filter(({ isSettled }) => isSettled),
        ({ definition }) => definition,
      );
      const ofDefinitions = [...byDefinition].flatMap(([definition, [first]]) =>
        definition?.varying ? scenariosOf(definition.varying, first.scenario) : [],
      );
      const more = ofDefinitions.flatMap(read).filter((variant) => variant.id === launcherId);
      const branches = [...variants, ...more].filter(({ scenario }) => scenario !== start);
      return {
        launcher: main.launcher,
        definition: main.definition,
        branches: branches.map(branchOf),
        isOnlyInBranches: main.scenario !== start,
        varying: varyingOne(varying, launcherId),
      };
    });
  }

  #variantsIn(resolved: Json, resource: string, descriptor: LauncherDescriptor): Variant[] {
    const { file, resolver } = this.deployment;
    const properties = launcherProperties(descriptor, resolved);
    const name = knownText(descriptor.identify(properties).name) ?? resource;
    const identity = { name, resource, file };
    const marks = marksOf({ values: properties });
    const declared = readDeclared(descriptor, properties, { identity, provider: 'native', pending: true, marks });
    return declared.map(({ launcher, definitionPath }, index) => {
      const value = definitionPath && dig(properties, ...definitionPath);
      const definition = launcher.reference ? undefined : this.definitionNamedBy(value);
      const isSettled = definition !== undefined || resolver.origins.choicesIn(value).length === 0;
      return { launcher, definition, id: launcher.targetId ?? `#${index}`, isSettled };
    });
  }
}

function hasBlueGreenHook({ Transform = null, Hooks = null }: JsonObject): boolean {
  return /AWS::CodeDeploy(::)?BlueGreen/.test(JSON.stringify([Transform, Hooks]));
}

/** A common way to follow a family is to cut the revision off the definition's ARN. */
function mayCutRevision(resource: JsonObject): boolean {
  const written = asObject(resource.Properties).TaskDefinition ?? null;
  return JSON.stringify(written).includes('Fn::Split');
}

/** Marks the services that CloudFormation itself moves to a new revision. `launchers` are those of `resource`. */
export function markUpdatedByStack(
  launchers: FileLauncher[],
  resource: JsonObject,
  template: JsonObject,
): FileLauncher[] {
  const isCodeDeployed = launchers.some(({ launcher }) => launcher.isCodeDeployed);
  if (!isCodeDeployed || hasBlueGreenHook(template) || mayCutRevision(resource)) return launchers;
  return launchers.map((one) => ({ ...one, isUpdatedByStack: true }));
}
