// A template's resources are checked in each branch of their conditions.
import type { Snapshot } from '../../core/engine/snapshot';
import { type Finding, worstFirst } from '../../core/findings/finding';
import { groupBy } from '../../core/util/collections';
import type { Branch } from '../../iac/model/contents';

export const inBranch = ({ when }: Branch, snapshot: Snapshot): Snapshot => ({
  ...snapshot,
  remarks: [`This applies when ${when.join(' and ')}.`],
});

/** Of findings that are the same but for their branch, the worst is kept, and among those the first. */
export function onePerFault(findings: readonly Finding[]): Finding[] {
  const alike = groupBy(findings, ({ key, resource }) => `${key} ${resource}`);
  return [...alike.values()].map((same) => same.reduce((kept, other) => (worstFirst(other, kept) < 0 ? other : kept)));
}
