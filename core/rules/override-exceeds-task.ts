import { mayBeWindows, type Size, type Sizes } from '../definition/analysis/facts';
import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { FoundTarget, Launcher } from '../launcher/launcher';
import { mergeContainers, type MergedContainer, positive, reservedMemory } from '../launcher/merge';
import { runsOnFargate } from '../launcher/settings';
import { sum } from '../util/collections';

type SizeField = 'cpu' | 'memory';

/** What one container takes of the task. */
interface Share {
  readonly name: string;
  readonly size: number;
}

const total = (shares: readonly Share[]): number => sum(shares.map(({ size }) => size));

function setsSize(override: Sizes, field: SizeField): boolean {
  if (positive(override[field])) return true;
  return field === 'memory' && positive(override.memoryReservation) !== undefined;
}

/** Unknown sizes count as nothing, so what is reported holds whatever they turn out to be. */
function sharesOf(containers: readonly MergedContainer[], sizeOf: (container: Sizes) => Size | undefined): Share[] {
  return containers
    .map((container) => ({ name: container.name ?? '?', size: positive(sizeOf(container)) ?? 0 }))
    .filter(({ size }) => size > 0);
}

/** The containers' CPU must fit together, and so must their reservations. A memory limit must fit alone. */
function largestDemand(containers: readonly MergedContainer[], field: SizeField): Share[] {
  if (field === 'cpu') return sharesOf(containers, ({ cpu }) => cpu);
  let largest = sharesOf(containers, reservedMemory);
  for (const limit of sharesOf(containers, ({ memory }) => memory)) {
    if (limit.size > total(largest)) largest = [limit];
  }
  return largest;
}

function excess(launcher: Launcher, target: FoundTarget, field: SizeField): Draft[] {
  const { overrides } = launcher;
  const task = positive(overrides[field] ?? target.facts[field]);
  const containers = mergeContainers(target.facts, overrides);
  const isOverridden = setsSize(overrides, field) || containers.some(({ override }) => setsSize(override, field));
  if (!task || !isOverridden) return [];

  const shares = largestDemand(containers, field);
  const demand = total(shares);
  if (demand <= task) return [];

  const unit = field === 'cpu' ? 'CPU units' : 'MiB';
  const breakdown = shares.map(({ name, size }) => `${name} ${size}`).join(' + ');
  return [
    {
      part: field,
      title: `${launcherLabel(launcher)} asks for ${demand} ${unit} in a task of ${task}`,
      signature: [demand, task],
      field: 'overrides',
      evidence: [tagged(`${target.name} with the override: ${breakdown} ${unit}.`, target.family, shares)],
      fix: `lower the containers' ${field} by ${demand - task}, or raise the task's ${field} to at least ${demand}`,
    },
  ];
}

export const overrideExceedsTask: Rule<'override-exceeds-task'> = {
  id: 'override-exceeds-task',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "With the override applied, the containers' CPU or reserved memory adds up to more than the task has, or one container's memory limit is above the task's. Using exactly the task's size is allowed.",
  why: 'RunTask refuses the call, so no task starts.',
  howToFix: "Lower the container's size, or override the task's size as well.",
  isAbout: ({ path }, { part }) => path.startsWith('overrides.') && path.endsWith(`.${part ?? ''}`),
  check: eachLauncher(({ launcher, target }) => {
    const allSizes = [launcher.overrides, ...launcher.overrides.containers];
    if (!allSizes.some((sizes) => setsSize(sizes, 'cpu') || setsSize(sizes, 'memory'))) return [];
    return withDefinition(target, (found) => {
      if (mayBeWindows(found.facts) && !runsOnFargate(launcher)) return [];
      return [...excess(launcher, found, 'cpu'), ...excess(launcher, found, 'memory')];
    });
  }),
};
