import type { ContainerSizes } from '../definition/analysis/facts';
import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { Launcher } from '../launcher/launcher';
import { containerNamed, positive } from '../launcher/merge';
import { isSize } from './shared/launchers';

export const overrideReservationAboveMemory: Rule<'override-reservation-above-memory'> = {
  id: 'override-reservation-above-memory',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "With the override applied, a container's soft memory limit (memoryReservation) is above its hard limit (memory). Equal limits are allowed.",
  why: 'ECS does not allow it, so no task starts.',
  howToFix: 'Lower memoryReservation, or raise memory with it.',
  isAbout: (change, finding) => isSize(change, finding, ['memory', 'memoryReservation']),
  check: eachLauncher(({ launcher, target }) => {
    const overrides = launcher.overrides.containers.filter(
      ({ memory, memoryReservation }) => positive(memory) ?? positive(memoryReservation),
    );
    const needsNoDefinition = overrides.every(
      ({ memory, memoryReservation }) => memory !== undefined && memoryReservation !== undefined,
    );
    if (needsNoDefinition || target.state === 'unresolvable') {
      return overrides.flatMap((override) => checkContainer(launcher, override));
    }
    return withDefinition(target, ({ facts }) =>
      overrides.flatMap((override) => checkContainer(launcher, override, containerNamed(facts, override.name))),
    );
  }),
};

function checkContainer(launcher: Launcher, override: ContainerSizes, defined?: ContainerSizes): Draft[] {
  // override-zero-memory-reservation reports a zero.
  if (override.memoryReservation === 0) return [];
  const hard = positive(override.memory ?? defined?.memory);
  const soft = positive(override.memoryReservation ?? defined?.memoryReservation);
  if (!hard || !soft || soft <= hard) return [];

  const { name = '?' } = override;
  const source = (field: 'memory' | 'memoryReservation'): string =>
    override[field] === undefined ? 'the definition' : 'the override';
  return [
    {
      part: name,
      title: `${launcherLabel(launcher)} reserves ${soft} MiB for container "${name}", above its limit of ${hard}`,
      signature: [soft, hard],
      field: 'overrides',
      evidence: [
        tagged(
          `The reservation comes from ${source('memoryReservation')}, the limit from ${source('memory')}.`,
          override.memoryReservation,
          override.memory,
        ),
      ],
      fix: `in that override, set memoryReservation to at most ${hard}, or memory to at least ${soft}`,
    },
  ];
}
