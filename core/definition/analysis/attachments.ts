// What a definition has that a service can refer to: ports, port names, and volumes that are configured at launch.
import { asObjects, byteSize, type JsonObject } from '../../util/json';
import { allEntries, allNames, isAbsent, isWhole, literalText } from '../schema/literal';
import { isSecretName } from '../schema/mask';
import { isSensitive, type SensitiveValues } from '../schema/redact';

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
  if (!list || byteSize(list) > MAX_LIST_BYTES) return undefined;
  return list.some((item) => typeof item === 'string' && isSecretName(item)) ? undefined : list;
}

export function attachmentsOf(definition: JsonObject, secrets: SensitiveValues = {}): Attachments {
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
