// What the rules on launchers need to know of a definition: its sizes, and the names, ports and volumes that they refer to.
import { leadingWithin } from '../../util/collections';
import {
  asNumber,
  asObject,
  asObjects,
  asText,
  byteSize,
  digest,
  isObject,
  type Json,
  type JsonObject,
} from '../../util/json';
import { isPartlyKnown, isUnknown, shownText } from '../../util/unknown';
import { clip } from '../../util/words';
import { contextOf, type ReadOptions, readTree } from '../schema/canonical';
import {
  allEntries,
  allNames,
  findPlaceholders,
  isAbsent,
  isWhole,
  limitPlaceholders,
  literalText,
  type Placeholder,
  placeholderIn,
} from '../schema/placeholders';
import { toInteger } from '../schema/quirks';
import { isSecretName, isSensitive, MASK, type SensitiveValues } from '../schema/redact';

/** Bounds each stored list. A longer one counts as unknown. */
const MAX_LIST_BYTES = 2000;
const ANY_PORT = { from: 0, to: 65_535 };

export interface PortRange {
  readonly container: string;
  readonly from: number;
  readonly to: number;
}

/** A list that is absent is not known. */
export interface Attachments {
  /** A port that is not known is a range of all ports. */
  readonly ports?: readonly PortRange[];
  readonly portNames?: readonly string[];
  readonly launchVolumes?: readonly string[];
  /** Terraform or Pulumi marks some of them as sensitive. */
  readonly hidden?: boolean;
}

function rangeOf({ containerPort, containerPortRange }: JsonObject): Omit<PortRange, 'container'> {
  const written = literalText(isAbsent(containerPortRange) ? containerPort : containerPortRange);
  const [, from, to = from] = /^(\d{1,5})(?:-(\d{1,5}))?$/.exec(written ?? '') ?? [];
  return from === undefined ? ANY_PORT : { from: Number(from), to: Number(to) };
}

const mappingsOf = (container: JsonObject): JsonObject[] | undefined =>
  isWhole(container) ? allEntries(container.portMappings) : undefined;

function portsOf(container: JsonObject): PortRange[] {
  const name = literalText(container.name);
  if (name === undefined || isSecretName(name)) return [];
  const ranges = mappingsOf(container)?.map(rangeOf) ?? [ANY_PORT];
  return ranges.map((range) => ({ container: name, ...range }));
}

function portNamesOf(definition: JsonObject): string[] | undefined {
  const mappings = allEntries(definition.containerDefinitions)?.map(mappingsOf);
  if (!mappings?.every((list) => list !== undefined)) return undefined;
  return allNames(mappings.flat().filter(({ name }) => !isAbsent(name)));
}

function launchVolumesOf(definition: JsonObject): string[] | undefined {
  const mayBeConfigured = ({ configuredAtLaunch }: JsonObject): boolean =>
    !isAbsent(configuredAtLaunch) && literalText(configuredAtLaunch) !== 'false';
  return allNames(allEntries(definition.volumes)?.filter(mayBeConfigured));
}

function storable<T>(list: T[] | undefined): T[] | undefined {
  if (!list || list.length === 0) return list;
  if (byteSize(list) > MAX_LIST_BYTES) return undefined;
  return list.some((item) => typeof item === 'string' && isSecretName(item)) ? undefined : list;
}

function attachmentsOf(definition: JsonObject, secrets: SensitiveValues = {}): Attachments {
  if (!isWhole(definition)) return {};
  const containers = asObjects(definition.containerDefinitions);
  const launchVolumes = launchVolumesOf(definition);
  const mappings = containers.map(({ portMappings }) => portMappings ?? null);
  return {
    ports: storable(containers.flatMap(portsOf)),
    portNames: storable(portNamesOf(definition)),
    launchVolumes: storable(launchVolumes),
    hidden: isSensitive([mappings, launchVolumes ?? null], secrets) || undefined,
  };
}

// ECS allows 10 containers with names of 255 characters, so these only bound what is stored of absurd input.
export const MAX_CONTAINER_NAME_LENGTH = 255;
const MAX_CONTAINER_BYTES = 6000;
const SHORTENED_NAME_LENGTH = 60;

/** CPU units or MiB. `unknown` is a value that is set, but only at apply time or for each event. */
export type Size = number | 'unknown';

export interface Sizes {
  readonly cpu?: Size;
  readonly memory?: Size;
  readonly memoryReservation?: Size;
}

export interface ContainerSizes extends Sizes {
  /** Absent when it is not known. */
  readonly name?: string;
  /** A name of which a template gives only parts. */
  readonly partialName?: string;
}

/** All that the launcher rules need of a definition. It holds no hidden value, so it may be stored. */
export interface Facts extends Omit<Sizes, 'memoryReservation'> {
  /** Absent when it is not known. */
  readonly networkMode?: string;
  readonly windows: boolean;
  /** Its operating system is not known. Absent otherwise. */
  readonly isSystemOpen?: true;
  readonly containers: readonly ContainerSizes[];
  readonly placeholders: readonly Placeholder[];
  readonly attachments: Attachments;
  /** The containers whose exit does not stop a task. Absent if there is none. */
  readonly optional?: readonly string[];
}

export function sizeOf(value: Json | undefined): Size | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  return asNumber(toInteger(value)) ?? 'unknown';
}

/** Names are letters, digits, hyphens and underscores, so these marks mean a path, placeholder or template. */
const TEMPLATE_MARK = /[$<{]/;

/** A name as it may be shown and stored, unless it is not known yet. */
export function literalName(value: Json | undefined): string | undefined {
  const name = asText(value);
  if (name === undefined || isUnknown(name) || TEMPLATE_MARK.test(name)) return undefined;
  if (isSecretName(name)) return MASK;
  if (name.length <= MAX_CONTAINER_NAME_LENGTH) return name;
  // The hash keeps two long names apart.
  return clip(name, SHORTENED_NAME_LENGTH) + digest(name, 8);
}

export function partialName(value: Json | undefined): string | undefined {
  if (typeof value !== 'string' || !isPartlyKnown(value)) return undefined;
  const shown = shownText(value);
  return literalName(shown) === shown ? value : undefined;
}

function containerSizesOf(containerDefinitions: Json | undefined): ContainerSizes[] {
  const all: ContainerSizes[] = asObjects(containerDefinitions).map((container) => ({
    name: literalName(container.name),
    partialName: partialName(container.name),
    cpu: sizeOf(container.cpu),
    memory: sizeOf(container.memory),
    memoryReservation: sizeOf(container.memoryReservation),
  }));
  const containers = leadingWithin(all, MAX_CONTAINER_BYTES);
  const areAllKnown = Array.isArray(containerDefinitions) && containerDefinitions.length === containers.length;
  // A container with no name stands for those that are not known yet, or were left out.
  if (!areAllKnown) containers.push({});
  return containers;
}

function networkModeOf(networkMode: Json | undefined, windows: boolean): string | undefined {
  if (networkMode !== undefined) return literalName(networkMode);
  return windows ? 'default' : 'bridge';
}

/** Reading the rest of a definition would take ten times as long. */
function sizesAndNames({ cpu, memory, networkMode, containerDefinitions }: JsonObject): JsonObject {
  const slim = (container: Json): Json => {
    if (!isObject(container)) return container;
    const { name, image, cpu, memory, memoryReservation } = container;
    return { name, image, cpu, memory, memoryReservation };
  };
  const containers = Array.isArray(containerDefinitions) ? containerDefinitions.map(slim) : containerDefinitions;
  return { cpu, memory, networkMode, containerDefinitions: containers };
}

function optionalContainers({ containerDefinitions }: JsonObject): string[] | undefined {
  const optional = asObjects(containerDefinitions).filter(({ essential }) => essential === false);
  const names = optional.flatMap(({ name }) => literalName(name) ?? []);
  return names.length > 0 ? leadingWithin(names, MAX_CONTAINER_BYTES) : undefined;
}

function isSystemOpen({ runtimePlatform }: JsonObject): boolean {
  const system = isObject(runtimePlatform) ? runtimePlatform.operatingSystemFamily : runtimePlatform;
  return !isAbsent(system) && literalText(system) === undefined;
}

/** Outside Fargate, Windows ignores the task's size. */
export const mayBeWindows = (facts: Facts): boolean => facts.windows || facts.isSystemOpen === true;

export function factsOf(definition: JsonObject, options?: ReadOptions & SensitiveValues): Facts {
  const context = contextOf(definition, options);
  const canonical = asObject(readTree(sizesAndNames(definition), context).meaning);
  const placeholders = placeholderIn(definition) ? findPlaceholders(readTree(definition, context)) : [];
  return {
    cpu: sizeOf(canonical.cpu),
    memory: sizeOf(canonical.memory),
    networkMode: isWhole(definition) ? networkModeOf(canonical.networkMode, context.windows) : undefined,
    windows: context.windows,
    isSystemOpen: isSystemOpen(definition) || undefined,
    containers: containerSizesOf(canonical.containerDefinitions),
    placeholders: limitPlaceholders(placeholders),
    attachments: attachmentsOf(definition, options),
    optional: optionalContainers(definition),
  };
}
