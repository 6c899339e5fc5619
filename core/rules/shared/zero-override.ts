// What the three override-zero rules share: finding the zeros, and the numbers to write in their place.
import type { ContainerSizes, Facts, Sizes } from '../../definition/analysis/facts';
import { type Verdict, withDefinition } from '../../engine/checks';
import { type Draft, type Line, type Tagged, tagged } from '../../findings/draft';
import { launcherLabel } from '../../kinds';
import { CONTAINER_SIZES } from '../../launcher/fields';
import type { Launch, Launcher } from '../../launcher/launcher';
import { containerNamed, positive, reservedMemory } from '../../launcher/merge';
import { sum } from '../../util/collections';
import { TASK } from './launchers';

type SizeField = (typeof CONTAINER_SIZES)[number];

const TERRAFORM_NAMES: Readonly<Record<SizeField, string>> = {
  cpu: 'cpu',
  memory: 'memory',
  memoryReservation: 'memory_reservation',
};

const ZERO_OF: Readonly<Record<SizeField, string>> = {
  cpu: '0 CPU units',
  memory: '0 MiB of memory',
  memoryReservation: 'a memory reservation of 0',
};

interface SizeSetting {
  readonly field: SizeField;
  readonly size: number;
}

function amount({ field, size }: SizeSetting): string {
  if (field === 'cpu') return `${size} CPU units`;
  return field === 'memory' ? `${size} MiB` : `a reservation of ${size} MiB`;
}

/** A container with no limit of its own may use what the others leave of the task's memory. */
function memoryLeftFor(container: ContainerSizes, { launcher }: Launch, facts: Facts): number | undefined {
  const task = positive(launcher.overrides.memory) ?? positive(facts.memory);
  const others = facts.containers
    .filter((other) => other !== container)
    .map((other) => positive(reservedMemory(other)) ?? 0);
  return task && positive(task - sum(others));
}

/** A Pipe in an account may come from any tool, and most that have a zero come from Terraform. */
function mayBeInTerraform({ kind, resource }: Launcher): boolean {
  return kind === 'pipe' && /^arn:|\baws(cc)?_pipes_pipe\./.test(resource);
}

/** In words, since each tool spells the fields its own way. HCL takes one attribute a line. */
function restatingFix(launcher: Launcher, settings: readonly SizeSetting[]): Tagged {
  const inWords = `in that override, set ${settings.map(({ field, size }) => `${field} to ${size}`).join(' and ')}`;
  if (!mayBeInTerraform(launcher)) return tagged(inWords, settings);
  const attributes = settings.map(({ field, size }) => `  ${TERRAFORM_NAMES[field]} = ${size}`);
  return tagged([`${inWords}. In Terraform:`, ...attributes].join('\n'), settings, 'terraform');
}

/** The sizes that the override sets to 0, each with its value in `wanted`, where that has one. */
function zeroedSizes(override: Sizes, wanted: Sizes): SizeSetting[] {
  return CONTAINER_SIZES.filter((field) => override[field] === 0)
    .map((field) => ({ field, size: positive(wanted[field]) ?? 0 }))
    .filter(({ size }) => size > 0);
}

function containerEvidence({ launcher, target }: Launch, override: ContainerSizes, field: SizeField): Line[] {
  const lines: Line[] = [];
  const defined = target.state === 'found' && containerNamed(target.facts, override.name);
  if (defined) {
    const effect = launcher.zerosImplied ? 'the override will send 0' : 'the override sets 0';
    const lost = zeroedSizes(override, defined);
    if (lost.length > 0) {
      lines.push(
        tagged(`${target.name} gives it ${lost.map(amount).join(' and ')}; ${effect} instead.`, target.family, lost),
      );
    }
    if (field === 'memory' && !positive(defined.memory)) {
      lines.push(
        tagged(
          `${target.name} gives it no limit of its own; ${effect}, which ECS refuses in a definition.`,
          target.family,
        ),
      );
    }
  }
  if (launcher.zerosStanding) {
    lines.push(tagged('The Pipe holds this 0 now, and the plan does not show that it goes away.', 'standing'));
  }
  if (launcher.kind === 'pipe') lines.push('Terraform and Pulumi send 0 for sizes left out of a container override.');
  return lines;
}

function sizesToRestate(launch: Launch, override: ContainerSizes): SizeSetting[] {
  const { target } = launch;
  const defined = target.state === 'found' && containerNamed(target.facts, override.name);
  if (!defined) return [];
  const memory = positive(defined.memory) ?? memoryLeftFor(defined, launch, target.facts);
  return zeroedSizes(override, { ...defined, memory });
}

/** A zero is the same fault whether it is stored or about to be sent again. */
const ZERO: Pick<Draft, 'field' | 'faults'> = { field: 'overrides', faults: [] };

function containerDraft(launch: Launch, override: ContainerSizes, field: SizeField): Draft {
  const { launcher } = launch;
  const restated = sizesToRestate(launch, override);
  const isRestated = restated.some((setting) => setting.field === field);
  const verb = launcher.zerosImplied ? 'would start' : 'starts';
  const container = override.name === undefined ? 'a container' : `container "${override.name}"`;
  return {
    part: override.name ?? '?',
    title: `${launcherLabel(launcher)} ${verb} ${container} with ${ZERO_OF[field]}`,
    signature: [launcher.zerosImplied === true],
    phrasing: { ending: ZERO_OF[field] },
    remedy: isRestated ? 'restate' : 'look up',
    evidence: containerEvidence(launch, override, field),
    fix: isRestated
      ? restatingFix(launcher, restated)
      : "in that override, set cpu and memory to the container's sizes in the task definition, or remove the override",
    ...ZERO,
  };
}

function taskDraft({ launcher, target }: Launch, field: SizeField): Draft {
  const title = `${launcherLabel(launcher)} starts its task with ${ZERO_OF[field]}`;
  const fix = `remove the task-level ${field} from the override`;
  const draft = { ...ZERO, part: TASK, title, signature: [] };
  const size = target.state === 'found' && sizeIn(target.facts, field);
  if (!size) return { ...draft, evidence: [], fix };
  const line = `${target.name} gives it ${amount({ field, size })}; the override sets "0" instead.`;
  return { ...draft, evidence: [tagged(line, target.family, size)], fix: `${fix}, or set it to "${size}"` };
}

const sizeIn = (sizes: Sizes | undefined, field: SizeField): number | undefined => positive(sizes?.[field]);

/** The zeros in `field`. Given the `facts` of a definition, only those that replace one of its sizes. */
export function findZeros(launch: Launch, field: SizeField, facts?: Facts): Draft[] {
  const { overrides } = launch.launcher;
  const counts = (override: Sizes, defined: Sizes | undefined): boolean =>
    override[field] === 0 && (!facts || sizeIn(defined, field) !== undefined);
  const zeroed = overrides.containers.filter((override) => counts(override, containerNamed(facts, override.name)));
  const drafts = zeroed.map((override) => containerDraft(launch, override, field));
  return counts(overrides, facts) ? [taskDraft(launch, field), ...drafts] : drafts;
}

export function findZerosOverSizes(launch: Launch, field: SizeField): Verdict {
  const { overrides } = launch.launcher;
  const hasZero = [overrides, ...overrides.containers].some((sizes: Sizes) => sizes[field] === 0);
  return hasZero ? withDefinition(launch.target, ({ facts }) => findZeros(launch, field, facts)) : [];
}
