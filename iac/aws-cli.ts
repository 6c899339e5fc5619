// What the AWS CLI, the console and Cloud Control print, and what the CLI takes as input.
import { basename } from 'node:path';
import { type Field, OPAQUE } from '../core/definition/schema/field';
import { TASK_DEFINITION } from '../core/definition/schema/fields';
import { placeholderIn } from '../core/definition/schema/placeholders';
import { LAUNCHER_DESCRIPTORS } from '../core/kinds';
import { isServiceFile, serviceDescriptor } from '../core/kinds/service/launcher';
import { type Identity, readDeclared } from '../core/launcher/descriptor';
import { dig, hasAll, knownText, pick } from '../core/launcher/loose';
import { type Revision, toRevision } from '../core/revision/revision';
import { hasKnownEnding, readStoppedTask } from '../core/task/stopped-task';
import { scopeOfArn } from '../core/util/arn';
import {
  asObject,
  asObjects,
  asText,
  digest,
  isObject,
  type Json,
  type JsonObject,
  mapTexts,
  mapValues,
  tryParse,
} from '../core/util/json';
import { latest } from '../core/util/time';
import { holdsUnknown, isUnknown, unknownFrom } from '../core/util/unknown';
import { marksOf, toApiShape } from './model/api-shape';
import { type Contents, joinContents, joinRecognised } from './model/contents';
import { respellObject } from './model/respell';
import { FileError } from './text/file-error';
import { holdsPlaceholder, unknownFor } from './text/placeholders';

/** Many tools' files have a name and an image, so a lone container needs a key that is ECS's own. */
const ECS_CONTAINER_KEYS = ['essential', 'portMappings', 'logConfiguration', 'memoryReservation', 'mountPoints'];

type Extent = Pick<Revision, 'containersOnly' | 'loneContainer'>;
const CONTAINER_LIST: Extent = { containersOnly: true };
const LONE_CONTAINER: Extent = { containersOnly: true, loneContainer: true };

const TAKES_TEXT: readonly Field['type'][] = ['text', 'ignored', 'opaque'];

/** Where no text belongs, a placeholder is an unknown value. An unknown key may stand for any field that is not written. */
function withOpenValues(field: Field, value: Json): Json {
  if (typeof value === 'string') {
    const isOpen = !TAKES_TEXT.includes(field.type) && !isUnknown(value) && holdsPlaceholder(value);
    return isOpen && !placeholderIn(value) ? unknownFor(value) : value;
  }
  if (field.type === 'list' && Array.isArray(value)) return value.map((item) => withOpenValues(field.item, item));
  if (field.type !== 'object' || !isObject(value) || field.others) return value;

  const openKeys = Object.keys(value).filter(isUnknown);
  const written = mapValues(value, (inner, key) =>
    isUnknown(key) ? undefined : withOpenValues(field.fields.get(key) ?? OPAQUE, inner),
  );
  if (openKeys.length === 0) return written;
  const unknown = unknownFrom(digest(openKeys));
  const settable = [...field.fields].filter(([, { type }]) => type !== 'ignored');
  return { ...Object.fromEntries(settable.map(([name]) => [name, unknown])), ...written };
}

function readDefinition(object: JsonObject, file: string, extent: Extent = {}): Partial<Contents> {
  const written = respellObject(TASK_DEFINITION, object, 'json');
  // In a revision that AWS gave, all text is literal.
  const isInput = toRevision(written).pending === true || holdsUnknown(written);
  const body = isInput ? asObject(withOpenValues(TASK_DEFINITION, written)) : written;
  const containers = body.containerDefinitions;
  const isList = Array.isArray(containers) && containers.every((item) => isObject(item) || isUnknown(item));
  if (!isList && !isUnknown(containers)) {
    throw new FileError(
      `${file}, at containerDefinitions`,
      'must be a list of objects; for the expected format, see the output of aws ecs describe-task-definition',
    );
  }
  return { definitions: [{ ...toRevision(body, file), file, editable: true, ...extent }] };
}

function identityOf(object: Json, file: string): Identity {
  const arn = asText(pick(object, 'arn', 'serviceArn', 'stateMachineArn'));
  const name =
    knownText(pick(object, 'name', 'serviceName', 'stateMachineName', 'rule', 'service')) ?? arn?.split('/').pop();
  const address = name ? `${file}#${name}` : file;
  return { name: name ?? `in ${file}`, resource: arn ?? address, scope: scopeOfArn(arn), file };
}

function readLaunchers(output: JsonObject, file: string): Partial<Contents> | undefined {
  for (const descriptor of LAUNCHER_DESCRIPTORS) {
    const launchers = descriptor.readCliOutput(output, (object) => identityOf(object, file));
    if (!launchers) continue;
    const reason = descriptor.whyUnread?.(output);
    const unread = reason === undefined ? [] : [{ resource: identityOf(output, file).resource, file, reason }];
    return { launchers: launchers.map((launcher) => ({ launcher })), unread };
  }
  return undefined;
}

const isTask = (item: Json): boolean => hasAll(item, 'taskArn', 'taskDefinitionArn');

/** Some SDKs print keys with a capital, and some tools quote numbers. */
function respellTask(object: JsonObject): JsonObject {
  const entries = Object.entries(object).map(([key, value]): [string, Json | undefined] => {
    const name = key.charAt(0).toLowerCase() + key.slice(1);
    if (name === 'containers') return [name, asObjects(value).map(respellTask)];
    const isQuotedNumber = typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) && /^exitCode$|At$/.test(name);
    return [name, isQuotedNumber ? Number(value) : value];
  });
  return Object.fromEntries(entries);
}

function readTask(object: JsonObject, file: string): Partial<Contents> {
  const task = respellTask(object);
  const scope = scopeOfArn(asText(task.taskArn));
  const isRunning = task.lastStatus !== undefined && !task.stoppedAt && !hasKnownEnding(task);
  if (isRunning) return { tasks: [{ file, scope }] };
  const stopped = readStoppedTask(task, NaN);
  if (!stopped || Number.isNaN(stopped.stoppedAt) || !task.stopCode || !task.containers) {
    const reason =
      'a task lacks its cluster, containers, stop code or times; save all that aws ecs describe-tasks prints';
    return { tasks: [], unread: [{ resource: file, file, reason }] };
  }
  return { tasks: [{ file, scope, stopped }] };
}

/** The services of one answer were described at the same moment. */
function withTimeOfAnswer(contents: Partial<Contents> | undefined): Partial<Contents> | undefined {
  const { launchers = [] } = contents ?? {};
  const describedAt = latest(launchers.map(({ launcher }) => launcher.state?.lastActivityAt));
  return contents && { ...contents, launchers: launchers.map((launcher) => ({ ...launcher, describedAt })) };
}

function isContainer(item: Json): boolean {
  return hasAll(item, 'name') && ECS_CONTAINER_KEYS.some((key) => hasAll(item, key));
}

function isContainerList(list: Json[]): boolean {
  const isGap = (item: Json): boolean => typeof item === 'string' && (isUnknown(item) || holdsPlaceholder(item));
  const allMayBeContainers = list.every((item) => hasAll(item, 'name') || hasAll(item, 'image') || isGap(item));
  return allMayBeContainers && list.some((item) => hasAll(item, 'name', 'image') || isContainer(item));
}

function readList(list: Json[], file: string): Partial<Contents> | undefined {
  if (isContainerList(list)) return readDefinition({ containerDefinitions: list }, file, CONTAINER_LIST);
  const parts = list.map((item) => readAwsOutput(item, file));
  const problem = 'this entry is neither a task definition nor a launcher, unlike the others; remove it';
  return joinRecognised(parts, (position) => new FileError(`${file}, at entry ${position} of the list`, problem));
}

/** Gives undefined for a document of none of these forms. */
export function readAwsOutput(document: Json | undefined, file: string): Partial<Contents> | undefined {
  if (Array.isArray(document)) return readList(document, file);
  if (!isObject(document)) return undefined;
  if (hasAll(document, 'containerDefinitions')) return readDefinition(document, file);
  if (isContainer(document)) return readDefinition({ containerDefinitions: [document] }, file, LONE_CONTAINER);

  if (isTask(document)) return readTask(document, file);
  const tasks = pick(document, 'tasks');
  if (Array.isArray(tasks) && tasks.some(isTask)) return readList(tasks, file);

  if (isServiceInput(document, file)) return readServiceInput(document, file);
  const launchers = readLaunchers(document, file);
  if (launchers) return launchers;

  const cloudControl = dig(document, 'resourceDescription', 'properties');
  if (typeof cloudControl === 'string') {
    const properties = asObject(tryParse(cloudControl));
    return readLaunchers(toApiShape(properties), file) ?? readAwsOutput(properties, file);
  }

  const wrapped = pick(document, 'taskDefinition', 'taskDefinitions', 'service', 'services') ?? null;
  const items = Array.isArray(wrapped) ? wrapped : [wrapped];
  // Other tools have lists of services with a name and an image, which are no container definitions.
  return isContainerList(items) ? undefined : withTimeOfAnswer(readList(items, file));
}

/** The keys of create-service and update-service, and those of an answer that `ecspresso init` leaves in. */
const SERVICE_KEYS =
  /^(availabilityZoneRebalancing|capacityProviderStrategy|clientToken|cluster|createdBy|deployment(Configuration|Controller)|(desired|pending|running)Count|enable(ECSManagedTags|ExecuteCommand)|forceNewDeployment|healthCheckGracePeriodSeconds|launchType|loadBalancers|networkConfiguration|placement(Constraints|Strategy)|platform(Family|Version)|propagateTags|role(Arn)?|schedulingStrategy|service(ConnectConfiguration|Name|Registries)?|tags|taskDefinition|(volume|vpcLattice)Configurations)$/i;
/** The input of run-task, and a target's parameters, have none of these. */
const ONLY_FOR_SERVICES = [
  'service',
  'serviceName',
  'desiredCount',
  'deploymentConfiguration',
  'loadBalancers',
  'schedulingStrategy',
];
const SHARE_OF_SERVICE_KEYS = 0.8;

/** Other tools' settings have a `desiredCount` or a `launchType` too, but among keys of their own. */
function isServiceInput(document: JsonObject, file: string): boolean {
  const keys = Object.keys(document).filter((key) => !isUnknown(key));
  const known = keys.filter((key) => SERVICE_KEYS.test(key));
  if (known.length < keys.length * SHARE_OF_SERVICE_KEYS || !isServiceFile(document)) return false;
  if (/service/i.test(basename(file))) return true;
  return known.length > 1 && pick(document, ...ONLY_FOR_SERVICES) !== undefined;
}

/** What a gap among the members may hold, and what an update leaves as it is. */
const MAY_BE_ELSEWHERE = ['networkConfiguration', 'launchType', 'platformVersion'];

function readServiceInput(document: JsonObject, file: string): Contents {
  const openText = (text: string): string => (isUnknown(text) || !holdsPlaceholder(text) ? text : unknownFor(text));
  const values = toApiShape(asObject(withOpenObjects(mapTexts(document, openText))));
  const isPartial = hasAll(document, 'service') || Object.keys(document).some(isUnknown);
  const elsewhere = isPartial ? MAY_BE_ELSEWHERE.map((key): [string, Json] => [key, unknownFrom(key)]) : [];
  const service = { ...Object.fromEntries(elsewhere), ...values };
  const context = {
    identity: identityOf(document, file),
    provider: 'native',
    pending: true,
    marks: marksOf({ values: service }),
  } as const;
  return joinContents([{ launchers: readDeclared(serviceDescriptor, service, context) }]);
}

/** Each inner object that has a gap among its members is unknown. */
function withOpenObjects(value: Json, depth = 0): Json {
  if (Array.isArray(value)) return value.map((item) => withOpenObjects(item, depth + 1));
  if (!isObject(value)) return value;
  if (depth > 0 && Object.keys(value).some(isUnknown)) return unknownFrom(digest(value));
  return mapValues(value, (inner, key) => (isUnknown(key) ? undefined : withOpenObjects(inner, depth + 1)));
}

/** A file that is known to be meant as a service, however little it holds. */
export function readServiceFile([document, ...others]: readonly Json[], file: string): Contents | undefined {
  if (!isObject(document) || others.length > 0 || !isServiceFile(document)) return undefined;
  return readServiceInput(document, file);
}
