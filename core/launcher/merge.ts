// A definition's sizes with a launcher's overrides laid over them.
import type { ContainerSizes, Facts, Size } from '../definition/analysis/facts';
import type { Overrides } from './launcher';

export interface MergedContainer extends ContainerSizes {
  /** What the launcher sets on this container. */
  readonly override: ContainerSizes;
}

/** Other rules report a zero, and what ECS does with one is uncertain, so here a zero leaves the defined size in place. */
function overlay(override: Size | undefined, defined: Size | undefined): Size | undefined {
  if (override === undefined || override === 0) return defined;
  return override;
}

export const positive = (size: Size | undefined): number | undefined =>
  typeof size === 'number' && size > 0 ? size : undefined;

export const containerNamed = (facts: Facts | undefined, name: string | undefined): ContainerSizes | undefined =>
  name === undefined ? undefined : facts?.containers.find((container) => container.name === name);

export function mergeContainers(facts: Facts, overrides: Overrides): MergedContainer[] {
  return facts.containers.map((defined) => {
    // Where either name is not known, the override could land on this container.
    const possible = overrides.containers.filter(({ name }) => name === undefined || defined.name === undefined);
    const override = overrides.containers.findLast(({ name }) => name !== undefined && name === defined.name) ?? {};
    const size = (field: 'cpu' | 'memory' | 'memoryReservation'): Size | undefined =>
      possible.some((other) => other[field]) ? 'unknown' : overlay(override[field], defined[field]);
    return {
      name: defined.name,
      cpu: size('cpu'),
      memory: size('memory'),
      memoryReservation: size('memoryReservation'),
      override,
    };
  });
}

/** The memory that ECS sets aside for a container: its soft limit, or else its hard one. */
export const reservedMemory = (container: ContainerSizes): Size | undefined =>
  container.memoryReservation ?? container.memory;

/** Whether it sets any size above zero. */
export function overridesSize({ overrides }: { readonly overrides: Overrides }): boolean {
  const ofContainers = overrides.containers.flatMap(({ cpu, memory, memoryReservation }) => [
    cpu,
    memory,
    memoryReservation,
  ]);
  return [overrides.cpu, overrides.memory, ...ofContainers].some((size) => positive(size) !== undefined);
}
