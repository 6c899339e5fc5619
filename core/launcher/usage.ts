// Whether anything runs a revision.
import type { Affected } from '../findings/finding';
import type { Step } from '../revision/step';

/** What is known of the launchers that run one family. */
export interface Usage {
  readonly affected: readonly Affected[];
  /** Every kind of launcher was read to its end, so that `affected` holds all there are. */
  readonly isComplete: boolean;
}

export interface FamilyUsage extends Usage {
  /** The newest ACTIVE revision, which is the one that a launcher without a pin runs. */
  readonly newest: number;
}

/** `superseded`: nothing runs it, but something runs a later one. */
export type RunState = 'running' | 'superseded' | 'not running' | 'unknown';

function runStateOf(number: number, { affected, isComplete, newest }: FamilyUsage): RunState {
  const inUse = affected.map(({ revision }) => (revision === 'newest' ? newest : revision));
  if (inUse.includes(number)) return 'running';
  if (inUse.some((other) => other > number)) return 'superseded';
  return isComplete ? 'not running' : 'unknown';
}

export function withUsage(steps: readonly Step[], usage: FamilyUsage): Step[] {
  return steps.map((step) => ({ ...step, runState: runStateOf(step.revision.number ?? 0, usage) }));
}
