// A task definition that a plan replaces, with what is needed to name the fields at fault.
import type { Ignored } from '../../core/definition/diff/diff';
import { fold, knownText, pick } from '../../core/launcher/loose';
import { asObjects, equal, isObject, type Json, type JsonObject, own } from '../../core/util/json';
import type { FileDefinition, Replacement } from '../model/contents';
import type { Resource, Tool } from '../model/resource';
import { snakeCase } from '../model/respell';
import { definitionOf } from './definition';

const SORTED_BY_PROVIDER = ['', 'environment', 'secrets'];
const DEFAULTED_BY_PROVIDER = /^(essential|cpu|healthCheck\.(interval|retries|timeout)|portMappings.*\.protocol)$/;

/** What the classic provider itself ignores when it compares definitions, as of its version 6. */
function classicIgnores({ path, cause, before, after }: Ignored, networkMode: Json | undefined): boolean {
  const inContainer = /^containerDefinitions(?:\[[^\]]*\]\.(.*))?$/.exec(path);
  if (!inContainer) {
    if (cause === 'default') return after === undefined || after === null;
    return cause !== 'spelling';
  }
  const [, field = ''] = inContainer;
  if (cause === 'order') return SORTED_BY_PROVIDER.includes(field);
  if (cause === 'empty') return /^\w+$/.test(field) && !isObject(before) && !isObject(after);
  if (cause !== 'default') return false;
  if (field.endsWith('.hostPort')) return networkMode !== 'host';
  return DEFAULTED_BY_PROVIDER.test(field);
}

const singular = (attribute: string): string => fold(attribute).replace(/s$/, '');

function forcesReplacement({ forcedBy = [], cause }: Resource, path: string): boolean {
  // When the tool gives no reason, any attribute may be the one.
  if (forcedBy.length === 0) return !cause;
  const topLevel = singular(path.replace(/\W.*/s, ''));
  return forcedBy.some((attribute) => singular(attribute) === topLevel);
}

function inRegion(definition: FileDefinition, region: Json): FileDefinition {
  return { ...definition, body: { ...definition.body, region } };
}

/** Most of a container is alike on both sides. Keeping one copy saves memory, and makes comparing them quick. */
function shareEqualFields(before: FileDefinition, after: FileDefinition): void {
  const plannedContainers = asObjects(after.body.containerDefinitions);
  for (const [index, container] of asObjects(before.body.containerDefinitions).entries()) {
    const planned = plannedContainers[index] ?? {};
    for (const name in container) {
      if (equal(container[name], own(planned, name))) container[name] = planned[name];
    }
  }
}

const CAPITALS_IN_STATE: Resource['cause'] = {
  values: ['capitals'],
  says: "The state spells the containers' keys with capitals, and the configuration does not.",
  fix: 'upgrade the provider, and then refresh the state',
};

function hasCapitalKeys(values: JsonObject): boolean {
  const text = knownText(pick(values, 'containerDefinitions')) ?? '';
  return /^\s*\[\s*\{\s*"[A-Z]/.test(text);
}

export function replacementOf(resource: Resource, planned: FileDefinition, file: string, tool: Tool): Replacement {
  const { values, before: oldValues = {}, forcedBy = [], unset = [], cause, recorded } = resource;
  const isClassic = resource.type.provider === 'classic';
  let before = definitionOf({ ...resource, values: oldValues }, file);
  shareEqualFields(before, planned);
  let after = planned;
  // The same definition in another region is another definition.
  if (oldValues.region && values.region && oldValues.region !== values.region) {
    before = inRegion(before, oldValues.region);
    after = inRegion(after, values.region);
  }

  function spell(path: string, name: string): string {
    // The classic provider takes its containers as JSON, in the API's own spelling.
    const isJson = isClassic && path.startsWith('containerDefinitions');
    return tool === 'pulumi' || isJson ? name : snakeCase(name);
  }

  return {
    before,
    after,
    recorded: recorded && definitionOf({ ...resource, values: recorded }, file),
    spell,
    isHcl: tool === 'terraform',
    blames: (path) => forcesReplacement(resource, path),
    overlooks: (difference) => isClassic && classicIgnores(difference, planned.body.networkMode),
    unset: unset.filter((name) => forcedBy.includes(name)),
    cause: cause ?? (hasCapitalKeys(oldValues) && !hasCapitalKeys(values) ? CAPITALS_IN_STATE : undefined),
  };
}
