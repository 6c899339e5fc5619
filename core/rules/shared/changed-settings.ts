// Which of a launcher's changed settings a finding is about.
import type { Change } from '../../definition/diff/diff';
import type { Finding } from '../../findings/finding';
import { CONTAINER_SIZES } from '../../launcher/fields';

type Part = Pick<Finding, 'part'>;

/** The `part` of a finding on the task's own size. No container can have this name. */
export const TASK = '(task)';

/** The path of the override of a container, or of the task. */
const overridePath = (part = TASK): string => (part === TASK ? 'overrides' : `overrides.containerOverrides[${part}]`);

export const isDefinition = ({ path }: Change): boolean => path === 'taskDefinition';

export function isSize({ path }: Change, { part }: Part, sizes: readonly string[] = CONTAINER_SIZES): boolean {
  return sizes.some((size) => path === `${overridePath(part)}.${size}`);
}

/** A provider sets all the sizes to zero together, and the fix restates them together. */
export const isZeroSize = (change: Change, finding: Part): boolean =>
  isSize(change, finding) && (change.before === 0 || change.after === 0);
