import { sum } from '../util/collections';
import type { Size } from '../definition/facts';
import { type FoundTarget, type Launcher, launcherLabel } from '../launcher/launcher';
import { mergeContainers, type MergedContainer, positive, reservedMemory } from '../launcher/merge';
import { type Draft, type Rule, withDefinition } from './rule';

function excess(launcher: Launcher, target: FoundTarget, field: 'cpu' | 'memory'): Draft[] {
  const { overrides } = launcher;
  const task = positive(overrides[field] ?? target.facts[field]);
  const containers = mergeContainers(target.facts, overrides);
  const sets = ({ override }: MergedContainer): boolean =>
    Boolean(positive(override[field]) ?? (field === 'memory' && positive(override.memoryReservation)));
  if (!task || !(positive(overrides[field]) ?? containers.some(sets))) return [];

  // Unknown sizes count as nothing, so what is reported holds whatever they turn out to be.
  const shares = (sizeOf: (container: MergedContainer) => Size | undefined): [string, number][] =>
    containers
      .map((container): [string, number] => [container.name ?? '?', positive(sizeOf(container)) ?? 0])
      .filter(([, size]) => size > 0);
  const together = shares(field === 'cpu' ? ({ cpu }) => cpu : reservedMemory);
  const alone = field === 'memory' ? shares(({ memory }) => memory).map((share) => [share]) : [];
  const total = (group: [string, number][]): number => sum(group.map(([, size]) => size));
  const worst = [together, ...alone].sort((a, b) => total(b) - total(a))[0] ?? [];
  if (total(worst) <= task) return [];

  const unit = field === 'cpu' ? 'CPU units' : 'MiB';
  return [
    {
      part: field,
      title: `${launcherLabel(launcher)} asks for ${total(worst)} ${unit} in a task of ${task}`,
      evidence: [
        `${target.name} with the override: ${worst.map(([name, size]) => `${name} ${size}`).join(' + ')} ${unit}.`,
      ],
      fix: `lower the containers' ${field} by ${total(worst) - task}, or raise the task's ${field} to at least ${total(worst)}`,
    },
  ];
}

export const overrideExceedsTask: Rule<'override-exceeds-task'> = {
  id: 'override-exceeds-task',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "With the override merged in, the containers' CPU or reserved memory adds up to more than the task has, or one container's memory limit is above the task's. Equal is fine.",
  why: 'RunTask refuses the call, so no task starts.',
  howToFix: "Lower the container's size, or override the task's size as well.",
  checkLauncher({ launcher, target }) {
    const { cpu, memory, containers } = launcher.overrides;
    if (
      ![cpu, memory, ...containers.flatMap((sizes) => [sizes.cpu, sizes.memory, sizes.memoryReservation])].some(
        positive,
      )
    )
      return [];
    return withDefinition(target, (found) => {
      // Outside Fargate, Windows ignores the task's size.
      if (found.facts.windows && !launcher.fargate) return [];
      return [...excess(launcher, found, 'cpu'), ...excess(launcher, found, 'memory')];
    });
  },
};
