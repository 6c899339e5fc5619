import type { Observation } from '../../core/engine/observation';
import type { Comparison, Unjudged } from '../../core/findings/report';

/** What one part of a check adds to the report. */
export interface CheckResult {
  readonly comparisons: readonly Comparison[];
  readonly observations: readonly Observation[];
  readonly unjudged: readonly Unjudged[];
  readonly notes: readonly string[];
}

export function joinResults(parts: readonly Partial<CheckResult>[]): CheckResult {
  return {
    comparisons: parts.flatMap(({ comparisons = [] }) => comparisons),
    observations: parts.flatMap(({ observations = [] }) => observations),
    unjudged: parts.flatMap(({ unjudged = [] }) => unjudged),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}
