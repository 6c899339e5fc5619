// Finds the task definition that a planned launcher will run, while its ARN is not known yet.
import { dig, type Path } from '../../core/launcher/loose';
import { asObject, asText, type Json, type JsonObject } from '../../core/util/json';
import { snakeCase } from '../parse/respell';
import { type Site, type Source, sourcesOf } from './configuration';
import { typeNamed } from './types';
import { expressionsAt } from './unset';

function isNewDefinition(resource: JsonObject): boolean {
  const type = typeNamed(resource.type);
  if (type?.role !== 'definition') return false;
  const arnAttribute = type.provider === 'native' ? 'task_definition_arn' : 'arn';
  return dig(asObject(resource.change).after_unknown, arnAttribute) === true;
}

/** The one definition in the plan whose ARN is not known yet, if there is only one and it is no data source. */
export function onlyNewDefinition(changes: readonly JsonObject[]): string | undefined {
  const [only, ...others] = changes.filter(isNewDefinition);
  if (!only || others.length > 0 || only.mode === 'data') return undefined;
  return asText(only.address);
}

const addressOf = (source: Source): string | undefined =>
  source === 'opaque' ? undefined : asText(source.change.address);

/** The addresses that the definition named at `path` is taken from. */
export function definitionSources(
  path: Path,
  unknownMarks: Json | undefined,
  site: Site | undefined,
  onlyNew: string | undefined,
): string[] {
  if (!site) return [];
  const attributes = path.map((step) => (typeof step === 'string' ? snakeCase(step) : step));
  const expressions = expressionsAt(site.block.expressions, attributes);
  const sources = expressions.flatMap((expression) => sourcesOf(expression, site));
  const addresses = sources.map(addressOf).filter((address) => address !== undefined);
  if (addresses.length > 0) return addresses;

  // A plan shows neither locals nor dynamic blocks. Behind those, an unknown ARN can only be that of a new definition.
  const isHidden = expressions.length === 0 || sources.length > 0;
  const isArnUnknown = dig(unknownMarks, ...path) === true;
  return isHidden && isArnUnknown && onlyNew !== undefined ? [onlyNew] : [];
}
