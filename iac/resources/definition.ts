// Turns a task definition resource into the ECS API's form.
import { CONTAINERS, TASK_DEFINITION } from '../../core/definition/schema/fields';
import { placeholderIn } from '../../core/definition/schema/placeholders';
import type { Provider } from '../../core/launcher/descriptor';
import { fold, knownText, pick } from '../../core/launcher/loose';
import { type Revision, toRevision } from '../../core/revision/revision';
import { asList, asObject, isObject, type Json, type JsonObject, leaves, own, tryParse } from '../../core/util/json';
import { holdsUnknown, isUnknown } from '../../core/util/unknown';
import type { FileDefinition } from '../model/contents';
import type { Resource } from '../model/resource';
import { respell, respellObject } from '../model/respell';
import { FileError } from '../text/file-error';
import { parseJson } from '../text/json';

/** The tool's own bookkeeping, which ECS never sees. */
const NOT_SENT = new Set([
  'arn',
  'arnwithoutrevision',
  'id',
  'revision',
  'taskdefinitionarn',
  'skipdestroy',
  'tracklatest',
  'tagsall',
  'region',
  'timeouts',
]);

function withHostPath(volume: Json): Json {
  if (!isObject(volume)) return volume;
  const { host_path: snake, hostPath: camel, ...rest } = volume;
  const sourcePath = snake ?? camel;
  return sourcePath ? { ...rest, host: { sourcePath } } : rest;
}

export function decodeContainers(containers: Json, place: string): Json {
  if (typeof containers !== 'string' || isUnknown(containers)) return respell(CONTAINERS, containers, 'json');
  // A leaked placeholder often breaks the JSON around it, and is then the thing to report.
  const strict = tryParse(containers);
  if (Array.isArray(strict)) return respell(CONTAINERS, strict, 'json');
  if (placeholderIn(containers)) return containers;
  const [parsed] = parseJson(containers, `${place}, container definitions`);
  if (Array.isArray(parsed)) return respell(CONTAINERS, parsed, 'json');
  throw new FileError(place, 'its container definitions are not a JSON list; fix them in the configuration');
}

/** Undoes what the classic provider words its own way. */
function fromClassic(classic: JsonObject, place: string): JsonObject {
  const body = { ...classic };
  body.containerDefinitions = decodeContainers(classic.containerDefinitions ?? null, place);
  if (Array.isArray(classic.volumes)) body.volumes = classic.volumes.map(withHostPath);
  const proxy = asObject(classic.proxyConfiguration);
  if (isObject(proxy.properties)) {
    const properties = Object.entries(proxy.properties).map(([name, value]) => ({ name, value }));
    body.proxyConfiguration = { ...proxy, properties };
  }
  return body;
}

function bodyOf(values: JsonObject, provider: Provider, place: string): JsonObject {
  const sent = Object.entries(values).filter(([key]) => !NOT_SENT.has(fold(key)));
  const body = respellObject(TASK_DEFINITION, Object.fromEntries(sent), 'hcl');
  return provider === 'classic' ? fromClassic(body, place) : body;
}

export function definitionOf(resource: Resource, file: string): FileDefinition {
  const { address, values, inputs, type, sensitive, masked, action, writtenContainers } = resource;
  const place = `${file}, at ${address}`;
  const body = bodyOf(values, type.provider, place);
  const arn = knownText(pick(values, 'arn', 'taskDefinitionArn'));
  const registered = arn === undefined ? body : { ...body, taskDefinitionArn: arn };
  // Node 20 takes several times as long to spread an object and then add to it.
  return Object.assign(toRevision(registered, address), {
    resource: address,
    file,
    terraform: type.provider === 'classic',
    sensitive,
    pending: arn === undefined && (action === 'create' || action === 'replace'),
    writtenContainers: writtenContainers && respell(CONTAINERS, writtenContainers, 'json'),
    inputBody: inputs && placeholderIn(inputs) ? bodyOf(inputs, type.provider, place) : undefined,
    maskedBody: masked && holdsUnknown(masked) ? bodyOf(masked, type.provider, place) : undefined,
  });
}

/**
 * A sensitive place is so in every revision, whatever that holds there.
 * Entries may have been added, renamed or reordered, so a mark in one entry of a list holds for all of them.
 */
function valuesAtMarks(value: Json | undefined, masked: Json | undefined): string[] {
  if (isUnknown(masked)) return leaves(value);
  if (Array.isArray(masked)) {
    return masked.flatMap((maskedEntry) => asList(value).flatMap((entry) => valuesAtMarks(entry, maskedEntry)));
  }
  if (!isObject(masked)) return [];
  return Object.entries(masked).flatMap(([key, inner]) => valuesAtMarks(own(asObject(value), key), inner));
}

/** The revision, with all that it holds at the sensitive places of the `declared` definitions marked as sensitive. */
export function withSensitivePlaces<T extends Revision>(revision: T, declared: readonly FileDefinition[]): T {
  const values = declared.flatMap(({ maskedBody }) => valuesAtMarks(revision.body, maskedBody));
  if (values.length === 0) return revision;
  return { ...revision, sensitive: new Set([...(revision.sensitive ?? []), ...values]) };
}
