// What the parts of a check add to its report.
import type { Snapshot } from '../../core/engine/snapshot';
import { tagged } from '../../core/findings/draft';
import { type Finding, worstFirst } from '../../core/findings/finding';
import type { Unjudged } from '../../core/findings/report';
import type { Comparison } from '../../core/revision/step';
import { groupBy } from '../../core/util/collections';
import { shortList } from '../../core/util/words';
import type { Branch } from '../../iac/model/contents';

/** What one part of a check adds to the report. */
export interface CheckResult {
  readonly comparisons: readonly Comparison[];
  readonly snapshots: readonly Snapshot[];
  readonly unjudged: readonly Unjudged[];
  readonly notes: readonly string[];
}

export function joinResults(parts: readonly Partial<CheckResult>[]): CheckResult {
  return {
    comparisons: parts.flatMap(({ comparisons = [] }) => comparisons),
    snapshots: parts.flatMap(({ snapshots = [] }) => snapshots),
    unjudged: parts.flatMap(({ unjudged = [] }) => unjudged),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}

/** A template's resources are checked in each branch of their conditions. */
export const inBranch = ({ when }: Branch, snapshot: Snapshot): Snapshot => ({
  ...snapshot,
  remarks: [tagged(`This applies when ${when.join(' and ')}.`, { when })],
});

/** Of findings that are the same but for their branch, the worst is kept, and among those the first. */
export function onePerFault(findings: readonly Finding[]): Finding[] {
  const alike = groupBy(findings, ({ key, resource }) => `${key} ${resource}`);
  return [...alike.values()].map((same) => same.reduce((kept, other) => (worstFirst(other, kept) < 0 ? other : kept)));
}

const MAX_FILES_NAMED = 4;

/** For a note: `a.json, b.json, c.json, d.json and 3 more`. */
export const fileList = (files: readonly string[]): string => shortList(files, MAX_FILES_NAMED);
