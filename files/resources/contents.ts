// Turns the resources of a plan, preview or state into a file's contents.
import type { Ignored } from '../../core/definition/diff';
import { isObject, type Json, type JsonObject } from '../../core/util/json';
import { fold } from '../../core/launcher/loose';
import type { NoopPlan, Speller } from '../../core/rules/plan-noop';
import type { Contents, FileDefinition, FileLauncher, Replacement, ServiceChange } from '../parse/contents';
import { definitionOf, launcherOf, type Resource, ruleStatesIn } from './resource';

/** A resource as it will be, with what the tool means to do to it. A state has no actions. */
export interface Deployed extends Resource {
  readonly action?: 'keep' | 'create' | 'update' | 'replace';
  readonly before?: JsonObject;
  /** The top-level attributes that the tool blames for a replacement. Empty if it does not say. */
  readonly blamed?: readonly string[];
  /** Top-level attributes that are planned as unknown only because the configuration leaves them out. */
  readonly unset?: readonly string[];
  readonly cause?: NoopPlan['cause'];
  /** The addresses that its task definition is taken from. */
  readonly runs?: () => readonly string[];
}

const snakeCase = (name: string): string =>
  name.replace(/GiB$/, 'Gib').replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const singular = (attribute: string): string => fold(attribute).replace(/s$/, '');

/** What the classic provider itself sets aside when it compares definitions, as of its version 6. */
function classicOverlooks({ path, cause, before, after }: Ignored, networkMode: Json | undefined): boolean {
  const inContainer = /^containerDefinitions(?:\[[^\]]*\]\.(.*))?$/.exec(path);
  if (!inContainer) return cause !== 'spelling' && (cause !== 'default' || after === undefined || after === null);
  const [, field = ''] = inContainer;
  if (cause === 'order') return ['', 'environment', 'secrets'].includes(field);
  if (cause === 'empty') return /^\w+$/.test(field) && [before, after].every((side) => !isObject(side));
  if (field.endsWith('.hostPort')) return cause === 'default' && networkMode !== 'host';
  return (
    cause === 'default' &&
    /^(essential|cpu|healthCheck\.(interval|retries|timeout)|portMappings.*\.protocol)$/.test(field)
  );
}

function replacementOf(
  resource: Deployed,
  after: FileDefinition,
  file: string,
  tool: 'terraform' | 'pulumi',
): Replacement {
  const { values, before: was = {}, provider, blamed = [], unset = [], cause } = resource;
  const before = definitionOf({ ...resource, values: was }, file);
  // The classic provider takes its containers as JSON, in the API's own spelling.
  const spell: Speller = (path, name) =>
    tool === 'pulumi' || (provider === 'classic' && path.startsWith('containerDefinitions')) ? name : snakeCase(name);
  const blames = (path: string): boolean =>
    (blamed.length === 0 && !cause) ||
    blamed.some((attribute) => singular(attribute) === singular(/^\w*/.exec(path)?.[0] ?? ''));
  // The same definition in another region is another definition.
  const moves = was.region && values.region && was.region !== values.region;
  const placed = (definition: FileDefinition, region: Json | undefined): FileDefinition =>
    moves ? { ...definition, body: { ...definition.body, region } } : definition;
  return {
    before: placed(before, was.region),
    after: placed(after, values.region),
    spell,
    blames,
    overlooks: (difference) => provider === 'classic' && classicOverlooks(difference, after.body.networkMode),
    unset: unset.filter((name) => blamed.includes(name)),
    cause,
  };
}

export function contentsOf(resources: readonly Deployed[], file: string, tool: 'terraform' | 'pulumi'): Contents {
  const definitions = new Map<string, FileDefinition>();
  const replacements: Replacement[] = [];
  for (const resource of resources.filter(({ kind }) => kind === 'definition')) {
    const definition = { ...definitionOf(resource, file), declared: resource.action !== undefined };
    definitions.set(resource.address, definition);
    if (resource.action === 'replace' && resource.before)
      replacements.push(replacementOf(resource, definition, file, tool));
  }

  const ruleStates = ruleStatesIn(resources);
  const launchers: FileLauncher[] = [];
  const serviceChanges: ServiceChange[] = [];
  for (const resource of resources) {
    const { kind, action = 'keep', before, values, sensitive, unset = [], cause } = resource;
    const launcher = launcherOf(resource, file, action !== 'keep', ruleStates);
    if (!launcher) continue;
    const candidates = new Set(
      launcher.reference ? [] : resource.runs?.().flatMap((address) => definitions.get(address) ?? []),
    );
    const tied = { launcher, definition: candidates.size === 1 ? [...candidates][0] : undefined };
    launchers.push(tied);
    if (kind === 'service' && before && (action === 'update' || action === 'replace')) {
      serviceChanges.push({
        ...tied,
        verb: action === 'update' ? 'updated' : 'replaced',
        before,
        after: values,
        sensitive,
        unset,
        cause,
      });
    }
  }
  return { definitions: [...definitions.values()], launchers, replacements, serviceChanges };
}
