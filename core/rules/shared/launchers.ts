// What the rules on a launcher share: which changed setting a finding is about, and the advice on a dead target.
import type { Change } from '../../definition/diff/diff';
import { type Draft, type Line, tagged } from '../../findings/draft';
import type { Finding } from '../../findings/finding';
import { CONTAINER_SIZES, DEFINITION_SETTING } from '../../launcher/fields';
import { kindInWords, type Launch } from '../../launcher/launcher';
import { referenceName } from '../../util/arn';
import { MINUTE } from '../../util/time';

type Part = Pick<Finding, 'part'>;

/** The `part` of a finding on the task's own size. No container can have this name. */
export const TASK = '(task)';

/** The path of the override of a container, or of the task. */
const overridePath = (part = TASK): string => (part === TASK ? 'overrides' : `overrides.containerOverrides[${part}]`);

export const isDefinition = ({ path }: Change): boolean => path === DEFINITION_SETTING;

export function isSize({ path }: Change, { part }: Part, sizes: readonly string[] = CONTAINER_SIZES): boolean {
  return sizes.some((size) => path === `${overridePath(part)}.${size}`);
}

/** A provider sets all the sizes to zero together, and the fix restates them together. */
export const isZeroSize = (change: Change, finding: Part): boolean =>
  isSize(change, finding) && (change.before === 0 || change.after === 0);

export const SERVICE_EXCEPTION = 'warning for a service, which keeps running';

function advice({ launcher, newest, abandoned = [] }: Launch): Line {
  const { family = '' } = launcher.reference ?? {};
  const kind = kindInWords(launcher.kind);
  if (newest === undefined) return tagged(`register a revision of ${family} and point the ${kind} at it`, 'none');
  if (!abandoned.includes(newest)) return `point the ${kind} at ${family}:${newest}`;
  const fix = `register a working revision of ${family} and point the ${kind} at that; a service was rolled back from ${family}:${newest}`;
  return tagged(fix, 'abandoned');
}

export function deadTarget(launch: Launch, since?: number): Pick<Draft, 'severity' | 'fix' | 'grace'> {
  const { launcher } = launch;
  const { family = '', revision } = launcher.reference ?? {};
  return {
    severity: launcher.kind === 'service' ? 'warning' : 'critical',
    fix: advice(launch),
    // Terraform deregisters, registers and only then updates the launcher.
    grace: { duration: 10 * MINUTE, since, about: referenceName({ family, revision }) },
  };
}
