// Finds the task definition that a planned launcher will run, while its ARN is not known yet.
import { asObject, asText, type Json, type JsonObject } from '../../core/util/json';
import { dig } from '../../core/launcher/loose';
import type { ResourceType } from '../resources/resource';
import { type Site, sourcesOf } from './configuration';
import { expressionsAt } from './unset';

const DEFINITION_AT: Readonly<Partial<Record<ResourceType['kind'], readonly string[]>>> = {
  service: ['task_definition'],
  pipe: ['target_parameters', 'ecs_task_parameters', 'task_definition_arn'],
  target: ['ecs_target', 'task_definition_arn'],
  schedule: ['target', 'ecs_parameters', 'task_definition_arn'],
};

/** The one definition in the plan whose ARN is not known yet, if there is only one and it is no data source. */
export function onlyNewDefinition(changes: readonly JsonObject[]): string | undefined {
  const [only, ...others] = changes.filter(
    ({ type, change }) =>
      asText(type)?.endsWith('_ecs_task_definition') &&
      dig(asObject(change).after_unknown, asText(type)?.startsWith('awscc') ? 'task_definition_arn' : 'arn') === true,
  );
  return others.length === 0 && only?.mode !== 'data' ? asText(only?.address) : undefined;
}

/** The addresses that its definition is taken from. A plan shows neither locals nor dynamic blocks: behind those, an unknown ARN can only be `onlyNew`. */
export function definitionSources(
  { kind }: ResourceType,
  unknownMarks: Json | undefined,
  site: Site | undefined,
  onlyNew: string | undefined,
): string[] {
  const path = DEFINITION_AT[kind];
  if (!path || !site) return [];
  const expressions = expressionsAt(site.block.expressions, path);
  const sources = expressions.flatMap((expression) => sourcesOf(expression, site));
  const addresses = sources.flatMap((source) => (source === 'opaque' ? [] : (asText(source.change.address) ?? [])));
  const isOutOfSight = addresses.length === 0 && (expressions.length === 0 || sources.length > 0);
  return isOutOfSight && onlyNew !== undefined && dig(unknownMarks, ...path) === true ? [onlyNew] : addresses;
}
