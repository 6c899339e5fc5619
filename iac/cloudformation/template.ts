// CloudFormation templates, and so the CDK's. CloudFormation sends no zero for a size that is left out.
import type { Unjudged } from '../../core/findings/report';
import type { LauncherDescriptor } from '../../core/launcher/descriptor';
import { knownText, listItems, pick } from '../../core/launcher/loose';
import { asObject, isObject, type Json, type JsonObject, mapTexts } from '../../core/util/json';
import { isUnknown, UNKNOWN } from '../../core/util/unknown';
import type { Contents, FileLauncher } from '../model/contents';
import { whyKindIsUnread } from '../model/resource';
import { whyTargetIsUnknown } from '../resources/unknown-launcher';
import { hasMacro, LOOP_PREFIX, MACRO } from './calls';
import { DEFINITION_TYPE, TemplateDefinitions } from './definitions';
import { Resolver } from './intrinsics';
import { TemplateLaunchers } from './launchers';
import { withoutLoops } from './loops';
import { DESCRIPTORS_BY_TYPE, launcherProperties } from './properties';
import { branchScenarios, MAX_SCENARIOS, scenarioOf } from './scenarios';

const STACK_TYPES: readonly unknown[] = [
  'AWS::CloudFormation::Stack',
  'AWS::CloudFormation::StackSet',
  'AWS::Serverless::Application',
];

function whyLauncherIsUnjudged(
  descriptor: LauncherDescriptor,
  resolved: Json | undefined,
  resolver: Resolver,
): string | undefined {
  const properties = launcherProperties(descriptor, resolved);
  const asPlanned = mapTexts(properties, (text) => (resolver.isLeftOpen(text) ? UNKNOWN : text));
  const type = { role: 'launcher', provider: 'native', descriptor } as const;
  return descriptor.whyUnread?.(properties) ?? whyTargetIsUnknown({ type, values: asObject(asPlanned) });
}

function whyDefinitionIsUnjudged(resolved: Json | undefined): string | undefined {
  const containers = listItems(pick(resolved, 'containerDefinitions'));
  return containers.some(isUnknown) ? 'some of its containers are known only after apply' : undefined;
}

/** Undefined for a resource that is judged in full, or that has nothing to do with ECS. */
export function whyUnjudged(id: string, resource: JsonObject, resolver: Resolver): string | undefined {
  const { Type, Properties = {} } = resource;
  if (id === MACRO || (Type === undefined && MACRO in resource)) {
    return 'a macro adds resources here that the file does not show; check the processed template';
  }
  if (STACK_TYPES.includes(Type)) return 'it is a nested stack; run drift-watch check on its template too';
  const descriptor = DESCRIPTORS_BY_TYPE.get(Type);
  if (!descriptor && Type !== DEFINITION_TYPE) return whyKindIsUnread(Type);
  if (hasMacro(resource)) return 'a macro writes part of it; check the processed template';

  const start = scenarioOf(resource, resolver.conditions);
  const branches = branchScenarios(Properties, start, resolver.conditions);
  if (branches.length > MAX_SCENARIOS) return `only the first ${MAX_SCENARIOS} branches of its conditions were judged`;
  for (const scenario of [start, ...branches]) {
    // Each branch has its own turn, so a condition that is open here hides nothing.
    const resolved = resolver.resolve(Properties, (condition) => scenario.valueOf(condition) ?? true);
    const reason = descriptor
      ? whyLauncherIsUnjudged(descriptor, resolved, resolver)
      : whyDefinitionIsUnjudged(resolved);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

export function isTemplate({ Resources }: JsonObject): boolean {
  if (!isObject(Resources)) return false;
  return Object.entries(Resources).some(
    ([id, resource]) =>
      id === MACRO || id.startsWith(LOOP_PREFIX) || knownText(asObject(resource).Type)?.includes('::'),
  );
}

export function readTemplate(written: JsonObject, file: string): Partial<Contents> {
  const template = withoutLoops(written, file);
  const resources = asObject(template.Resources);
  const resolver = new Resolver(template);
  const definitions = new TemplateDefinitions(resources, resolver, file);
  const reader = new TemplateLaunchers(resolver, definitions, file);

  const launchers: FileLauncher[] = [];
  const unread: Unjudged[] = [];
  for (const [id, value] of Object.entries(resources)) {
    const resource = asObject(value);
    const descriptor = DESCRIPTORS_BY_TYPE.get(resource.Type);
    if (descriptor) launchers.push(...reader.of(id, resource, descriptor));
    const reason = whyUnjudged(id, resource, resolver);
    if (reason !== undefined) unread.push({ resource: id, file, reason });
  }
  return { definitions: definitions.all, launchers, unread };
}
