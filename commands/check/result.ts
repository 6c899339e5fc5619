import type { Snapshot } from '../../core/engine/snapshot';
import type { Unjudged } from '../../core/findings/report';
import type { Comparison } from '../../core/revision/step';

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
