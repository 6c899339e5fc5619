// What the three override-zero rules share: finding the zeros, and the numbers to write in their place.
import { sum } from '../../util/collections';
import type { ContainerSizes, Facts } from '../../definition/facts';
import { type Launch, type Launcher, launcherLabel } from '../../launcher/launcher';
import { containerNamed, positive, reservedMemory } from '../../launcher/merge';
import type { Draft, Verdict } from '../rule';
import { withDefinition } from '../rule';

const FIELDS = ['cpu', 'memory', 'memoryReservation'] as const;
type SizeField = (typeof FIELDS)[number];

const ZERO_OF: Readonly<Record<SizeField, string>> = {
  cpu: '0 CPU units',
  memory: '0 MiB of memory',
  memoryReservation: 'a memory reservation of 0',
};
const amount = (field: SizeField, size: number): string =>
  ({ cpu: `${size} CPU units`, memory: `${size} MiB`, memoryReservation: `a reservation of ${size} MiB` })[field];

/** A container with no limit of its own may use what the others leave of the task's memory. */
function memoryLeftFor(container: ContainerSizes, { launcher }: Launch, facts: Facts): number | undefined {
  const task = positive(launcher.overrides.memory) ?? positive(facts.memory);
  const others = facts.containers
    .filter((other) => other !== container)
    .map((other) => positive(reservedMemory(other)) ?? 0);
  return task && positive(task - sum(others));
}

function settingsLine(launcher: Launcher, sizes: readonly (readonly [SizeField, number])[]): string {
  if (launcher.kind !== 'pipe') return sizes.map(([field, size]) => `"${field}": ${size}`).join(', ');
  return sizes
    .map(([field, size]) => `${field === 'memoryReservation' ? 'memory_reservation' : field} = ${size}`)
    .join('  ');
}

function containerDraft(launch: Launch, override: ContainerSizes, field: SizeField): Draft {
  const { launcher, target } = launch;
  const found = target.state === 'found' ? target : undefined;
  const defined = containerNamed(found?.facts, override.name);
  const zeroed = FIELDS.filter((name) => override[name] === 0);
  const sizesBy = (sizeFor: (name: SizeField) => number | undefined): [SizeField, number][] =>
    zeroed.map((name): [SizeField, number] => [name, sizeFor(name) ?? 0]).filter(([, size]) => size > 0);
  const lost = sizesBy((name) => positive(defined?.[name]));
  const restated = sizesBy(
    (name) =>
      positive(defined?.[name]) ??
      (name === 'memory' && found && defined ? memoryLeftFor(defined, launch, found.facts) : undefined),
  );
  const effect = launcher.zerosImplied ? 'the override will send 0' : 'the override sets 0';
  const evidence = [
    ...(found && lost.length > 0
      ? [`${found.name} gives it ${lost.map((size) => amount(...size)).join(' and ')}; ${effect} instead.`]
      : []),
    ...(found && defined && field === 'memory' && !positive(defined.memory)
      ? [`${found.name} gives it no limit of its own; ${effect}, which ECS refuses in a definition.`]
      : []),
    ...(launcher.kind === 'pipe' ? ['Terraform and Pulumi send 0 for sizes left out of a container override.'] : []),
  ];
  const container = override.name === undefined ? 'a container' : `container "${override.name}"`;
  return {
    part: override.name ?? '?',
    title: `${launcherLabel(launcher)} ${launcher.zerosImplied ? 'would start' : 'starts'} ${container} with ${ZERO_OF[field]}`,
    evidence,
    fix: restated.some(([name]) => name === field)
      ? `in that override, set  ${settingsLine(launcher, restated)}`
      : "in that override, set cpu and memory to the container's sizes in the task definition, or remove the override",
  };
}

function taskDraft({ launcher, target }: Launch, field: 'cpu' | 'memory'): Draft {
  const defined = target.state === 'found' ? positive(target.facts[field]) : undefined;
  return {
    part: '(task)',
    title: `${launcherLabel(launcher)} starts its task with ${ZERO_OF[field]}`,
    evidence:
      target.state === 'found' && defined
        ? [`${target.name} gives it ${amount(field, defined)}; the override sets "0" instead.`]
        : [],
    fix: `remove the task-level ${field} from the override${defined ? `, or set it to "${defined}"` : ''}`,
  };
}

/** Zeros in `field`. With `onlyOverPositive`, those that replace nothing are left out. */
export function findZeros(launch: Launch, field: SizeField, onlyOverPositive: boolean): Verdict {
  const { overrides } = launch.launcher;
  const containers = overrides.containers.filter((override) => override[field] === 0);
  const taskField = field !== 'memoryReservation' && overrides[field] === 0 ? field : undefined;
  const drafts = (keepsTask: boolean, kept: readonly ContainerSizes[]): Draft[] => [
    ...(taskField && keepsTask ? [taskDraft(launch, taskField)] : []),
    ...kept.map((override) => containerDraft(launch, override, field)),
  ];
  if (!onlyOverPositive || (!taskField && containers.length === 0)) return drafts(true, containers);
  return withDefinition(launch.target, ({ facts }) =>
    drafts(
      Boolean(taskField && positive(facts[taskField])),
      containers.filter(({ name }) => positive(containerNamed(facts, name)?.[field])),
    ),
  );
}
