// A template's task definitions.
import { TASK_DEFINITION } from '../../core/definition/schema/fields';
import { toRevision } from '../../core/revision/revision';
import { groupBy, unique } from '../../core/util/collections';
import { asObject, type Json, type JsonObject } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import { type Scenario, scenariosOf } from '../model/branches';
import type { FileDefinition } from '../model/contents';
import { respellObject } from '../model/respell';
import type { Resolver } from './intrinsics';
import type { Origins } from './origins';

export const DEFINITION_TYPE = 'AWS::ECS::TaskDefinition';

const LAUNCHER_FACTS = ['containerDefinitions', 'networkMode', 'requiresCompatibilities', 'volumes', 'cpu', 'memory'];

/** A template as it is deployed once: by itself, or as one nested stack. */
export interface Deployment {
  readonly file: string;
  readonly resolver: Resolver;
  /** What holds whenever the stack exists. */
  readonly start: Scenario;
  /** Goes before each logical id, where several stacks are made from one template. */
  readonly prefix: string;
}

export function readDefinition(id: string, resource: JsonObject, deployment: Deployment): FileDefinition {
  const { file, resolver, start, prefix } = deployment;
  const varying = resolver.varying(resource, start, (resolved) => {
    // Where all the properties are unknown, so is each that a launcher is held against.
    const allUnknown = Object.fromEntries(LAUNCHER_FACTS.map((name) => [name, resolved]));
    const properties = isUnknown(resolved) ? allUnknown : asObject(resolved);
    const body = respellObject(TASK_DEFINITION, properties, 'json');
    return { body, sensitive: new Set(resolver.origins.secretsIn(body)) };
  });
  const branches = scenariosOf(varying).map((scenario) => ({ scenario, ...varying.read(scenario, 'rules').value }));
  const general = varying.read(varying.start, 'rules').value;
  const sensitive = new Set([general, ...branches].flatMap((one) => [...one.sensitive]));
  return { ...toRevision(general.body, prefix + id), file, declared: true, sensitive, branches, varying };
}

/** Gives the one definition that a resolved value is computed from, or whose family it is. */
export type DefinitionFinder = (value: Json | undefined) => FileDefinition | undefined;

export function definitionFinder(definitions: readonly FileDefinition[], origins: Origins): DefinitionFinder {
  const withOpenFamily = definitions.filter(({ body }) => isUnknown(body.family));
  const byOpenFamily = groupBy(withOpenFamily, ({ body }) => body.family);
  return (value) => {
    const referred = unique((origins.behind(value).resources ?? []).flatMap((link) => link() ?? []));
    const named = referred.length > 0 ? referred : (byOpenFamily.get(value) ?? []);
    return named.length === 1 ? named[0] : undefined;
  };
}
