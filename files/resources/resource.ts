// A resource of Terraform or Pulumi, which wraps Terraform's provider and shares its quirks.
import { scopeOfArn } from '../../core/util/arn';
import { CONTAINERS, TASK_DEFINITION } from '../../core/definition/fields';
import { placeholderIn } from '../../core/definition/placeholders';
import { asObject, asText, isObject, type Json, type JsonObject, leaves, tryParse } from '../../core/util/json';
import type { Launcher } from '../../core/launcher/launcher';
import { fold, knownText, pick } from '../../core/launcher/loose';
import { readPipe, readRuleTarget, readSchedule, readService } from '../../core/launcher/read';
import { toRevision } from '../../core/revision/revision';
import { isUnknown } from '../../core/util/unknown';
import type { FileDefinition } from '../parse/contents';
import { FileError } from '../parse/file-error';
import { parseJson } from '../parse/json';
import { respell, respellObject } from '../parse/respell';

export interface ResourceType {
  readonly kind: 'definition' | 'service' | 'pipe' | 'rule' | 'target' | 'schedule';
  /** `classic` is the hand-written AWS provider; `native` the one generated from CloudFormation's schemas. */
  readonly provider: 'classic' | 'native';
}

export interface Resource extends ResourceType {
  readonly address: string;
  readonly values: JsonObject;
  readonly sensitive: ReadonlySet<string>;
}

/** The scalars of a sensitive value. A string of JSON is sensitive in each of its parts. */
export const sensitiveParts = (value: Json | undefined): string[] =>
  leaves(value).flatMap((text) => [text, ...(/^\s*[[{]/.test(text) ? leaves(tryParse(text)) : [])]);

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

function decodeContainers(containers: Json, place: string): Json {
  if (typeof containers !== 'string' || isUnknown(containers)) return respell(CONTAINERS, containers, 'json');
  // A leaked placeholder often breaks the JSON around it, and is then the thing to report.
  if (placeholderIn(containers) && !Array.isArray(tryParse(containers))) return containers;
  const [parsed] = parseJson(containers, `${place}, container definitions`);
  if (Array.isArray(parsed)) return respell(CONTAINERS, parsed, 'json');
  throw new FileError(place, 'its container definitions are not a JSON list; mend them in the configuration');
}

/** Undoes what the classic provider words its own way. */
function fromClassic(body: JsonObject, place: string): JsonObject {
  const { containerDefinitions: containers, volumes, proxyConfiguration: proxy } = body;
  const { properties } = asObject(proxy);
  return {
    ...body,
    containerDefinitions: decodeContainers(containers ?? null, place),
    ...(Array.isArray(volumes) && { volumes: volumes.map(withHostPath) }),
    ...(isObject(properties) && {
      proxyConfiguration: {
        ...asObject(proxy),
        properties: Object.entries(properties).map(([name, value]) => ({ name, value })),
      },
    }),
  };
}

export function definitionOf({ address, values, provider, sensitive }: Resource, file: string): FileDefinition {
  const sent = Object.fromEntries(Object.entries(values).filter(([key]) => !NOT_SENT.has(fold(key))));
  const respelt = respellObject(TASK_DEFINITION, sent, 'hcl');
  const body = provider === 'classic' ? fromClassic(respelt, `${file}, at ${address}`) : respelt;
  const arn = knownText(pick(values, 'arn', 'taskDefinitionArn'));
  const revision = toRevision({ ...body, ...(arn !== undefined && { taskDefinitionArn: arn }) }, address);
  return { ...revision, resource: address, file, terraform: provider === 'classic', sensitive };
}

/** `pending`: it is about to be sent to AWS. `ruleStates` holds the state of each EventBridge rule, by name. */
export function launcherOf(
  resource: Resource,
  file: string,
  pending: boolean,
  ruleStates: ReadonlyMap<unknown, Json | undefined>,
): Launcher | undefined {
  const { kind, provider, address, values, sensitive } = resource;
  const scope = scopeOfArn(pick(values, kind === 'target' ? 'roleArn' : 'arn', 'serviceArn'));
  const given = knownText(
    kind === 'target' ? pick(values, 'rule') : (pick(values, 'name') ?? pick(values, 'serviceName')),
  );
  const name = given === undefined || sensitive.has(given) ? address : given;
  const identity = {
    name,
    resource: address,
    file,
    scope: scope?.region ? scope : undefined,
  };
  if (kind === 'pipe') return readPipe(values, identity, pending && provider === 'classic');
  if (kind === 'target') return readRuleTarget({ ...values, id: null }, ruleStates.get(given), identity);
  if (kind === 'schedule') return readSchedule(values, identity);
  return kind === 'service' ? readService(values, identity) : undefined;
}

export function ruleStatesIn(resources: readonly Resource[]): Map<unknown, Json | undefined> {
  const rules = resources.filter(({ kind, values }) => kind === 'rule' && knownText(values.name) !== undefined);
  return new Map(
    rules.map(({ values }) => [asText(values.name), pick(values, 'isEnabled') === false ? 'DISABLED' : values.state]),
  );
}
