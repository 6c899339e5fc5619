// CloudFormation templates, and so the CDK's. CloudFormation sends no zero for a size that is left out.
import type { Unjudged } from '../../core/findings/report';
import { knownText } from '../../core/launcher/loose';
import { asObject, isObject, type JsonObject } from '../../core/util/json';
import type { Contents, FileLauncher } from '../model/contents';
import { LOOP_PREFIX, MACRO } from './calls';
import { TemplateDefinitions } from './definitions';
import { Resolver } from './intrinsics';
import { TemplateLaunchers } from './launchers';
import { withoutLoops } from './loops';
import { DESCRIPTORS_BY_TYPE } from './properties';
import { whyUnjudged } from './unjudged';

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
