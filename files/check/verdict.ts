import type { Comparison } from '../../core/findings/report';
import type { Observation } from '../../core/rules/observation';

/** What one part of a check adds to the report. */
export interface Verdict {
  readonly comparisons: readonly Comparison[];
  readonly observations: readonly Observation[];
  readonly notes: readonly string[];
}

export function joinVerdicts(parts: readonly Partial<Verdict>[]): Verdict {
  return {
    comparisons: parts.flatMap(({ comparisons = [] }) => comparisons),
    observations: parts.flatMap(({ observations = [] }) => observations),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}
