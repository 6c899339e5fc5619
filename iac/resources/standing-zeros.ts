// The zeros that a Pipe holds now, where a plan does not show its overrides afterwards.
import { type ContainerSizes, factsOf } from '../../core/definition/analysis/facts';
import type { Launcher, PipeLauncher } from '../../core/launcher/launcher';
import { pick } from '../../core/launcher/loose';
import { containerNamed } from '../../core/launcher/merge';
import type { JsonObject } from '../../core/util/json';
import type { FileDefinition, FileLauncher } from '../model/contents';

const hasZero = ({ cpu, memory, memoryReservation }: ContainerSizes): boolean =>
  [cpu, memory, memoryReservation].includes(0);

/** A size that the Pipe restates now may change in the plan, so only its zeros are carried over. */
function onlyZeros({ name, cpu, memory, memoryReservation }: ContainerSizes): ContainerSizes {
  const zeroOrUnknown = (size: ContainerSizes['cpu']): ContainerSizes['cpu'] => (size === 0 ? 0 : 'unknown');
  return {
    name,
    cpu: zeroOrUnknown(cpu),
    memory: zeroOrUnknown(memory),
    memoryReservation: zeroOrUnknown(memoryReservation),
  };
}

/** The fix needs the sizes that the containers will have. A renamed container has them only in the old revision. */
function definitionWithContainers(
  family: readonly FileDefinition[],
  containers: readonly ContainerSizes[],
): FileDefinition | undefined {
  const [definition, ...others] = family;
  if (!definition || others.length > 0) return undefined;
  const facts = factsOf(definition.body, { terraform: definition.terraform });
  return containers.every(({ name }) => containerNamed(facts, name)) ? definition : undefined;
}

/** Whether the plan shows the container's memory, or that it has no override any more. */
function isShownAfter({ name }: ContainerSizes, planned: Launcher | undefined): boolean {
  if (!planned) return false;
  const mayBeIt = planned.overrides.containers.filter((other) => other.name === undefined || other.name === name);
  return mayBeIt.every(({ memory }) => memory !== 'unknown');
}

/** `planned` is as much of the Pipe as the plan shows, and `after` its planned attributes. */
export function standingZeros(
  current: PipeLauncher,
  planned: FileLauncher | undefined,
  after: JsonObject,
  byFamily: ReadonlyMap<string, readonly FileDefinition[]>,
): FileLauncher | undefined {
  const zeroed = current.overrides.containers.filter(hasZero);
  const containers = zeroed.filter((container) => !isShownAfter(container, planned?.launcher)).map(onlyZeros);
  if (containers.length === 0) return undefined;

  if (planned?.launcher.kind === 'pipe') {
    const { overrides } = planned.launcher;
    const others = overrides.containers.filter(({ name }) => !containers.some((standing) => standing.name === name));
    const merged = { ...overrides, containers: [...others, ...containers] };
    return { ...planned, launcher: { ...planned.launcher, overrides: merged, zerosStanding: true } };
  }

  const { kind, name, resource, scope, file, reference } = current;
  const definition = definitionWithContainers(byFamily.get(reference?.family ?? '') ?? [], containers);
  const launcher: Launcher = {
    kind,
    name,
    resource,
    scope,
    file,
    reference: definition ? undefined : reference,
    enabled: pick(after, 'desiredState') !== 'STOPPED',
    overrides: { containers, placeholders: [] },
    zerosStanding: true,
  };
  return { launcher, definition };
}
