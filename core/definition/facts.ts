import { asNumber, asObject, asObjects, asText, type Json, type JsonObject } from '../util/json';
import { isUnknown } from '../util/unknown';
import { contextOf, type Reading, readTree } from './canonical';
import { findPlaceholders, type Placeholder } from './placeholders';
import { toInteger } from './quirks';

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
}

/** All that the launcher rules need of a definition. It holds no hidden value, so it may be stored. */
export interface Facts extends Omit<Sizes, 'memoryReservation'> {
  /** Absent when it is not known. */
  readonly networkMode?: string;
  readonly windows: boolean;
  readonly containers: readonly ContainerSizes[];
  readonly placeholders: readonly Placeholder[];
}

export function sizeOf(value: Json | undefined): Size | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  return asNumber(toInteger(value)) ?? 'unknown';
}

/** Names are letters, digits, hyphens and underscores, so these marks mean a path, placeholder or template. */
export const literalName = (value: Json | undefined): string | undefined =>
  isUnknown(value) || /[$<{]/.test(asText(value) ?? '') ? undefined : asText(value);

export function factsOf(definition: JsonObject, reading?: Reading): Facts {
  const context = contextOf(definition, reading);
  const tree = readTree(definition, context);
  const { cpu, memory, networkMode, containerDefinitions } = asObject(tree.meaning);
  const listed = asObjects(containerDefinitions);
  const containers = listed.map((container) => ({
    name: literalName(container.name),
    cpu: sizeOf(container.cpu),
    memory: sizeOf(container.memory),
    memoryReservation: sizeOf(container.memoryReservation),
  }));
  const areAllKnown = Array.isArray(containerDefinitions) && containerDefinitions.length === listed.length;
  return {
    cpu: sizeOf(cpu),
    memory: sizeOf(memory),
    networkMode: networkMode === undefined ? (context.windows ? 'default' : 'bridge') : literalName(networkMode),
    windows: context.windows,
    containers: areAllKnown ? containers : [...containers, {}],
    placeholders: findPlaceholders(tree).slice(0, 20),
  };
}
