// Runs the rules that judge a revision against the one before it, or as the first of its family.
import type { Affected, Finding } from '../findings/finding';
import { type Revision, revisionName } from '../revision/revision';
import type { Step } from '../revision/step';
import type { Config } from '../settings/config';
import { DAY } from '../util/time';
import { revisionSubject } from './definition';
import { type EventObservation, type Observation, observe, observeEvent } from './observation';

/** A condition that revisions raise ends when none has raised it for this long. */
export const QUIET_PERIOD = 7 * DAY;

/** A condition that revisions raise again and again: the latest finding, and how many there have been. */
export interface Recurrence {
  readonly finding: Finding;
  readonly count: number;
}

export interface StepResults {
  readonly events: readonly EventObservation[];
  /** Those that these steps raised. */
  readonly recurrences: readonly Recurrence[];
}

export function checkSteps(
  steps: readonly Step[],
  affected: readonly Affected[],
  config: Config,
  earlier: readonly Recurrence[] = [],
): StepResults {
  const events: EventObservation[] = [];
  const recurrences = new Map<string, Recurrence>();
  const counts = new Map<string, number>(earlier.map(({ finding, count }) => [finding.rule, count]));
  for (const step of steps) {
    const { revision } = step;
    for (const rule of config.rules) {
      const earlierCount = counts.get(rule.id) ?? 0;
      for (const draft of rule.checkStep?.({ step, config, earlierCount }) ?? []) {
        if (rule.kind === 'event') {
          events.push(observeEvent(rule, { ...revisionSubject(revision, revisionName(revision)), affected }, draft));
          continue;
        }
        const { finding } = observe(rule, { ...revisionSubject(revision), affected }, draft);
        counts.set(rule.id, earlierCount + 1);
        recurrences.set(finding.key, { finding, count: earlierCount + 1 });
      }
    }
  }
  return { events, recurrences: [...recurrences.values()] };
}

/** All that a series of steps raises, for a scan or check that keeps no state. */
export function judgeSteps(steps: readonly Step[], affected: readonly Affected[], config: Config): Observation[] {
  const { events, recurrences } = checkSteps(steps, affected, config);
  return [...events, ...recurrences];
}

/** `first` is a new revision with none before it. Unless it is number 1, the earlier ones were deleted. */
export function checkNewFamily(
  first: Revision | undefined,
  affected: readonly Affected[],
  config: Config,
): EventObservation[] {
  if (first?.number !== 1) return [];
  const subject = { ...revisionSubject(first, revisionName(first)), affected };
  return config.rules.flatMap((rule) => {
    const drafts = rule.checkNewFamily?.({ revision: first }) ?? [];
    return drafts.map((draft) => observeEvent(rule, subject, draft));
  });
}
