import type { Sizes } from '../definition/analysis/facts';
import type { Change } from '../definition/diff/diff';
import { eachLauncherChange } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { launcherLabel } from '../kinds';
import type { SizedRevision, Succession } from '../launcher/change';
import { CONTAINER_SIZES } from '../launcher/fields';
import { positive } from '../launcher/merge';

export const overrideMasksChange: Rule<'override-masks-change'> = {
  id: 'override-masks-change',
  kind: 'event',
  severity: 'warning',
  exceptions: 'info for a launcher that is switched off',
  meaning:
    'A revision changes a CPU or memory size, but a launcher that runs it still overrides that size with the old value. An override that never matched the definition is not reported.',
  why: "The override wins, so the new size never takes effect. This often happens after sizes were copied into a Pipe's override to fix override-zero-memory.",
  howToFix: 'Set the override to the new size. Better still, set both from one variable in your infrastructure code.',
  check: eachLauncherChange(({ launcher, succession }) => {
    const masked = succession ? maskedSizes(succession) : [];
    if (!succession || masked.length === 0) return [];
    const { name } = succession.current;
    return [
      {
        severity: launcher.enabled ? 'warning' : 'info',
        title: `${launcherLabel(launcher)} hides the new size of ${name} with its override`,
        signature: [launcher.reference?.family],
        field: 'overrides',
        changes: masked.map(toChange),
        evidence: masked.map((one) => `Tasks still get ${one.size} ${one.overridden} for ${ownerOf(one)}.`),
        fix: `in its override, set ${masked.map((one) => `${one.size} to ${one.defined} for ${ownerOf(one)}`).join(', and ')}`,
      },
    ];
  }),
};

interface MaskedSize {
  /** Absent for a size of the task. */
  readonly container?: string;
  readonly size: keyof Sizes;
  readonly overridden: number;
  readonly defined: number;
}

const ownerOf = ({ container }: MaskedSize): string =>
  container === undefined ? 'the task' : `container "${container}"`;

function toChange({ container, size, overridden, defined }: MaskedSize): Change {
  const path = container === undefined ? size : `containerDefinitions[${container}].${size}`;
  return { path, kind: 'modified', before: overridden, after: defined };
}

function sizesIn({ sizes }: SizedRevision, container: string | undefined): Sizes | undefined {
  return container === undefined ? sizes : sizes.containers.find(({ name }) => name === container);
}

function maskedBy(override: Sizes, container: string | undefined, { current, earlier }: Succession): MaskedSize[] {
  return CONTAINER_SIZES.flatMap((size) => {
    const overridden = positive(override[size]);
    const defined = positive(sizesIn(current, container)?.[size]);
    if (overridden === undefined || defined === undefined || overridden === defined) return [];
    const wasDefined = earlier.some((revision) => sizesIn(revision, container)?.[size] === overridden);
    return wasDefined ? [{ container, size, overridden, defined }] : [];
  });
}

function maskedSizes(succession: Succession): MaskedSize[] {
  const { overrides } = succession;
  const named = overrides.containers.filter(({ name }) => name !== undefined);
  const ofContainers = named.flatMap((override) => maskedBy(override, override.name, succession));
  return [...maskedBy(overrides, undefined, succession), ...ofContainers];
}
