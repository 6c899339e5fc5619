// A template's launchers, each tied to its task definition, and read again in each branch of its conditions.
import { type LauncherDescriptor, readDeclared } from '../../core/launcher/descriptor';
import { dig, knownText } from '../../core/launcher/loose';
import { groupBy, unique } from '../../core/util/collections';
import type { JsonObject } from '../../core/util/json';
import { marksOf } from '../model/api-shape';
import type { FileLauncher, LauncherBranch } from '../model/contents';
import type { Scenario } from './conditions';
import type { TemplateDefinitions } from './definitions';
import { decideBy, isConditional, type Resolver } from './intrinsics';
import { launcherProperties } from './properties';
import { branchScenarios, scenarioOf } from './scenarios';

/** A launcher as it is in one scenario. */
interface Variant extends FileLauncher {
  readonly scenario: Scenario;
  /** The same for one launcher in every scenario. */
  readonly id: string;
  /** False while a condition that is open decides which definition it runs, if any. */
  readonly isSettled: boolean;
}

/** One that could not be tied comes first, so that it is listed as unjudged. */
function representativeOf(variants: readonly Variant[]): Variant | undefined {
  const settled = variants.filter(({ isSettled }) => isSettled);
  return settled.find(({ definition }) => !definition) ?? settled[0];
}

export class TemplateLaunchers {
  constructor(
    private readonly resolver: Resolver,
    private readonly definitions: TemplateDefinitions,
    private readonly file: string,
  ) {}

  of(id: string, resource: JsonObject, descriptor: LauncherDescriptor): FileLauncher[] {
    const { conditions } = this.resolver;
    const written = resource.Properties ?? {};
    const read = (scenario: Scenario): Variant[] => {
      const properties = launcherProperties(descriptor, this.resolver.resolve(written, decideBy(scenario)));
      return this.#variantsIn(properties, scenario, id, descriptor);
    };

    const start = scenarioOf(resource, conditions);
    const general = read(start);
    const ofOwnBranches = branchScenarios(written, start, conditions).flatMap(read);
    const tied = unique([...general, ...ofOwnBranches].flatMap(({ definition }) => definition ?? []));
    const ofDefinitionBranches = tied.flatMap((one) => this.definitions.scenariosOf(one, start)).flatMap(read);

    const all = [...general, ...ofOwnBranches, ...ofDefinitionBranches];
    return [...groupBy(all, (variant) => variant.id).values()].flatMap((variants) => {
      const main = representativeOf(variants);
      if (!main) return [];
      const branches = variants.filter((variant) => !general.includes(variant));
      return [
        { launcher: main.launcher, definition: main.definition, branches: branches.map((one) => this.#branchOf(one)) },
      ];
    });
  }

  #branchOf({ launcher, definition, scenario }: Variant): LauncherBranch {
    const inScenario = definition && this.definitions.inScenario(definition, scenario);
    return { when: scenario.words, launcher, definition: inScenario };
  }

  #variantsIn(properties: JsonObject, scenario: Scenario, resource: string, descriptor: LauncherDescriptor): Variant[] {
    const name = knownText(descriptor.identify(properties).name) ?? resource;
    const identity = { name, resource, file: this.file };
    const marks = marksOf({ values: properties });
    const declared = readDeclared(descriptor, properties, { identity, provider: 'native', pending: true, marks });
    return declared.map(({ launcher, definitionPath }, index) => {
      const value = definitionPath && dig(properties, ...definitionPath);
      const definition = launcher.reference ? undefined : this.definitions.namedBy(value);
      const id = launcher.targetId ?? `#${index}`;
      return { launcher, definition, scenario, id, isSettled: !isConditional(value) };
    });
  }
}
