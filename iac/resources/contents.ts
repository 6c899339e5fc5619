// Turns the resources of a plan, preview or state into a file's contents.
import type { Unjudged } from '../../core/findings/report';
import { knownText, pick } from '../../core/launcher/loose';
import type { JsonObject } from '../../core/util/json';
import type { Contents, FileDefinition, FileLauncher, Replacement, ServiceChange } from '../model/contents';
import type { Resource, Tool } from '../model/resource';
import { definitionOf } from './definition';
import { LauncherReader, valuesBefore } from './launchers';
import { plannedChanges, resourcesBefore } from './planned';
import { replacementOf } from './replacement';
import { whyTargetIsUnknown } from './unknown-launcher';

/** What runs ECS tasks in a template, or may bring in something that does. */
const SIGN_OF_ECS =
  /AWS::ECS::|Ecs(Task)?Parameters|ecs:runTask|AWS::CloudFormation::Stack|AWS::Serverless::(Application|StateMachine)|AWS::Include|DefinitionS3Location/;

function whyStackIsUnread(stack: JsonObject): string | undefined {
  const written = pick(stack, 'templateBody');
  const template = typeof written === 'object' ? JSON.stringify(written) : knownText(written);
  if (template === undefined) {
    return 'it is a CloudFormation stack whose template the file does not show; check that template too';
  }
  if (!SIGN_OF_ECS.test(template)) return undefined;
  return 'it is a CloudFormation stack, and embedded templates are not read; check that template separately';
}

function withAdvice(reason: string | undefined, { advice }: Resource): string | undefined {
  if (advice === undefined || !reason?.endsWith('known only after apply')) return reason;
  return `${reason}; ${advice}`;
}

function whyUnjudged(resource: Resource): string | undefined {
  const { type, values } = resource;
  if (type.role === 'unread') return type.reason;
  if (type.role === 'stack') return whyStackIsUnread(values);
  if (type.role !== 'launcher') return undefined;
  return withAdvice(type.descriptor.whyUnread?.(values) ?? whyTargetIsUnknown(resource), resource);
}

export function unjudgedIn(resources: readonly Resource[], file: string): Unjudged[] {
  return resources.flatMap((resource) => {
    const reason = whyUnjudged(resource);
    return reason === undefined ? [] : [{ resource: resource.address, file, reason }];
  });
}

function serviceChangeOf(
  resource: Resource,
  service: FileLauncher,
  reader: LauncherReader,
  tool: Tool,
): ServiceChange | undefined {
  const { action, before, values, sensitive, unset = [], cause, recorded, clusterStrategy } = resource;
  if (service.launcher.kind !== 'service' || !before) return undefined;
  if (action !== 'update' && action !== 'replace') return undefined;
  const [current] = reader.launchersWith(resource, valuesBefore);
  if (!current) return undefined;
  const verb = action === 'update' ? 'updated' : 'replaced';
  const isHcl = tool === 'terraform';
  return {
    ...service,
    verb,
    current: current.launcher,
    before,
    after: values,
    stored: resource.stored,
    recorded,
    clusterStrategy,
    sensitive,
    unset,
    cause,
    isHcl,
  };
}

export function contentsOf(resources: readonly Resource[], file: string, tool: Tool): Contents {
  const definitions = new Map<string, FileDefinition>();
  const replacements: Replacement[] = [];
  for (const resource of resources) {
    if (resource.type.role !== 'definition') continue;
    const definition = Object.assign(definitionOf(resource, file), { declared: resource.action !== undefined });
    definitions.set(resource.address, definition);
    if (resource.action === 'replace' && resource.before) {
      replacements.push(replacementOf(resource, definition, file, tool));
    }
  }

  const reader = new LauncherReader(resources, definitions, file);
  const launchers: FileLauncher[] = [];
  const serviceChanges: ServiceChange[] = [];
  for (const resource of resources) {
    for (const launcher of reader.launchersOf(resource)) {
      launchers.push(launcher);
      const change = serviceChangeOf(resource, launcher, reader, tool);
      if (change) serviceChanges.push(change);
    }
  }
  const unread = unjudgedIn(resources, file);
  return {
    definitions: [...definitions.values()],
    launchers,
    replacements,
    serviceChanges,
    unread,
    toolFiles: [{ file, tool, planned: [] }],
  };
}

/** For a plan or preview. `deleted` are the resources that it removes, as they are now. */
export function plannedContentsOf(
  resources: readonly Resource[],
  deleted: readonly Resource[],
  file: string,
  tool: Tool,
): Contents {
  const contents = contentsOf(resources, file, tool);
  const planned = plannedChanges(resources, deleted, contents, file);
  const before = (): Contents => contentsOf([...resourcesBefore(resources), ...deleted], file, tool);
  return { ...contents, toolFiles: [{ file, tool, planned, before }] };
}

export function contentsOfState(resources: readonly Resource[], file: string, tool: Tool): Contents {
  return { ...contentsOf(resources, file, tool), states: [{ file, tool, resources }] };
}
