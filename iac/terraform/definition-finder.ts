// Finds the task definition that a planned launcher will run, while its ARN is not known yet.
import { dig, type Path } from '../../core/launcher/loose';
import { remember } from '../../core/util/collections';
import { asObject, asText, type JsonObject } from '../../core/util/json';
import { toApiShape } from '../model/api-shape';
import { snakeCase } from '../model/respell';
import { moduleSteps, type Site, type Source, sourcesOf, typeNamed } from './shared/configuration';
import { expressionsAt } from './unset';

function isNewDefinition(resource: JsonObject): boolean {
  const type = typeNamed(resource.type);
  if (type?.role !== 'definition') return false;
  const arnAttribute = type.provider === 'native' ? 'task_definition_arn' : 'arn';
  return dig(asObject(resource.change).after_unknown, arnAttribute) === true;
}

const addressOf = (source: Source): string | undefined =>
  source === 'opaque' ? undefined : asText(source.change.address);

/** `module.a.module.b[0]`, then `module.a`, then the root's `""`. */
function modulesAround({ module_address: address }: JsonObject): string[] {
  const steps = moduleSteps(asText(address) ?? '');
  const modules = steps.map((_, index) => steps.slice(0, index + 1).map(({ text }) => text));
  return ['', ...modules.map((texts) => texts.join('.'))].reverse();
}

/** The attribute names of a path, as Terraform spells them. */
export const inSnakeCase = (path: Path): Path =>
  path.map((step) => (typeof step === 'string' ? snakeCase(step) : step));

function sourcesAt(path: Path, site: Site): Source[] | undefined {
  const expressions = expressionsAt(site.block.expressions, inSnakeCase(path));
  if (expressions.length === 0) return undefined;
  return expressions.flatMap((expression) => sourcesOf(expression, site));
}

/** The types of the resources that the value at `path` is taken from, with `""` for what the plan does not show. */
export function sourceTypes(path: Path, site: Site | undefined): string[] {
  const sources = (site && sourcesAt(path, site)) ?? [];
  return sources.map((source) => (source === 'opaque' ? '' : (asText(source.change.type) ?? '')));
}

/** Ties launchers by what the plan alone shows. */
export class DefinitionFinder {
  /** The definitions whose ARN is not known yet, under each module instance that they are in, however deep. */
  private readonly newDefinitions = new Map<string, JsonObject[]>();

  constructor(changes: readonly JsonObject[]) {
    for (const definition of changes.filter(isNewDefinition)) {
      for (const module of modulesAround(definition)) remember(this.newDefinitions, module, () => []).push(definition);
    }
  }

  /** The addresses that the definition named at `path` is taken from. */
  definitionSources(launcher: JsonObject, path: Path, site: Site | undefined): string[] {
    if (!site) return [];
    const sources = sourcesAt(path, site);
    const addresses = (sources ?? []).map(addressOf).filter((address) => address !== undefined);
    if (addresses.length > 0) return addresses;

    // A plan shows neither locals nor dynamic blocks. Behind those, an unknown ARN can only be that of a new definition.
    const isHidden = sources === undefined || sources.length > 0;
    const isArnUnknown = dig(toApiShape(asObject(asObject(launcher.change).after_unknown)), ...path) === true;
    if (!isHidden || !isArnUnknown) return [];
    const only = this.onlyIn('') ?? this.onlyBeside(launcher, site);
    return only === undefined ? [] : [only];
  }

  /** A data source's ARN may be unknown too, and says nothing of what it holds. */
  private onlyIn(module: string): string | undefined {
    const definitions = this.newDefinitions.get(module) ?? [];
    const [only] = definitions;
    if (!only || definitions.length > 1 || only.mode === 'data') return undefined;
    return asText(only.address);
  }

  /** The one new definition in the launcher's module instance, unless the module's caller passes it another. */
  private onlyBeside(launcher: JsonObject, { module: { caller } }: Site): string | undefined {
    const only = this.onlyIn(asText(launcher.module_address) ?? '');
    if (only === undefined || !caller) return undefined;
    const passed = Object.values(asObject(caller.block.expressions)).flatMap((input) => sourcesOf(input, caller));
    const isGivenAnother = passed.some((source) => source !== 'opaque' && isNewDefinition(source.change));
    return isGivenAnother ? undefined : only;
  }
}
