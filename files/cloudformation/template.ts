// CloudFormation templates, and so the CDK's. CloudFormation sends no zero for a size that is left out.
import { TASK_DEFINITION } from '../../core/definition/fields';
import { asList, asObject, isObject, type Json, type JsonObject, stableJson } from '../../core/util/json';
import type { Launcher } from '../../core/launcher/launcher';
import { dig, knownText, pick } from '../../core/launcher/loose';
import { readPipe, readRuleTarget, readSchedule, readService } from '../../core/launcher/read';
import { toRevision } from '../../core/revision/revision';
import type { Contents, FileDefinition, FileLauncher } from '../parse/contents';
import { namesIn, resolve } from './intrinsics';
import { respellObject } from '../parse/respell';

export function isTemplate({ Resources }: JsonObject): boolean {
  return (
    isObject(Resources) &&
    Object.values(Resources).some((resource) => knownText(asObject(resource).Type)?.includes('::'))
  );
}

/** Each launcher in a resource, with the unresolved expression that names its definition. */
function launchersIn(
  id: string,
  { Type, Properties = {} }: JsonObject,
  template: JsonObject,
  file: string,
): [Launcher | undefined, Json | undefined][] {
  const resolved = (value: Json): JsonObject => asObject(resolve(value, template));
  const identity = { name: knownText(pick(Properties, 'Name', 'ServiceName')) ?? id, resource: id, file };
  const named = (holder: Json | undefined, ...path: string[]): Json | undefined =>
    dig(holder, ...path, 'TaskDefinitionArn');
  switch (Type) {
    case 'AWS::Pipes::Pipe':
      return [[readPipe(resolved(Properties), identity), named(Properties, 'TargetParameters', 'EcsTaskParameters')]];
    case 'AWS::ECS::Service':
      return [[readService(resolved(Properties), identity), pick(Properties, 'TaskDefinition')]];
    case 'AWS::Scheduler::Schedule':
      return [
        [
          readSchedule(resolved(Properties), identity),
          named(Properties, 'Target', 'EcsParameters') ?? dig(Properties, 'Target', 'Input'),
        ],
      ];
    case 'AWS::Events::Rule':
      return asList(pick(Properties, 'Targets')).map((target) => [
        readRuleTarget(resolved(target), pick(Properties, 'State'), identity),
        named(target, 'EcsParameters'),
      ]);
    default:
      return [];
  }
}

export function readTemplate(template: JsonObject, file: string): Partial<Contents> {
  const resources = Object.entries(asObject(template.Resources)).map(
    ([id, resource]) => [id, asObject(resource)] as const,
  );
  const definitions = new Map<string, FileDefinition>();
  for (const [id, { Type, Properties = {} }] of resources) {
    if (Type !== 'AWS::ECS::TaskDefinition') continue;
    const body = respellObject(TASK_DEFINITION, asObject(resolve(Properties, template)), 'json');
    definitions.set(id, { ...toRevision(body, id), file, declared: true });
  }

  const tiedTo = (expression: Json | undefined): FileDefinition | undefined => {
    if (!isObject(expression) || stableJson(expression).includes('"Fn::If"')) return undefined;
    const [only, ...others] = new Set(namesIn(expression).flatMap((name) => definitions.get(name) ?? []));
    return others.length === 0 ? only : undefined;
  };
  const launchers = resources
    .flatMap(([id, resource]) => launchersIn(id, resource, template, file))
    .flatMap(([launcher, expression]): FileLauncher[] =>
      launcher ? [{ launcher, definition: tiedTo(expression) }] : [],
    );
  return { definitions: [...definitions.values()], launchers };
}
