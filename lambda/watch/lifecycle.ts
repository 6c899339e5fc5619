// When a finding is told. Pure: it takes a subject as stored, and gives it back as it should be stored.
import type { AlertFinding } from '../../core/findings/alert';
import { type Finding, isLoud, rank } from '../../core/findings/finding';
import { byteSize, digest } from '../../core/util/json';
import type { Policy } from '../../core/settings/policy';
import type { Observation } from '../../core/rules/rule';
import { DAY } from '../../core/util/time';
import type { Condition, Pending, Subject } from '../state/records';
import { brief, shorten } from '../notify/shorten';

export interface Moment {
  readonly now: number;
  readonly policy: Policy;
  /** The scope's first scan is not over. */
  readonly baseline: boolean;
}

/** What a scan saw of one subject. */
export interface Sighting {
  readonly conditions: readonly Observation[];
  readonly events?: readonly Observation[];
  /** Whether a stored condition that was not seen may still be true. */
  readonly isUndecided: (finding: Finding) => boolean;
}

export interface Outcome {
  readonly subject: Subject;
  /** Resolutions to tell. They hold for this scan only: an all-clear is never sent on old knowledge. */
  readonly resolved: readonly AlertFinding[];
}

const OUTBOX_BYTES = 32_000;
const SMALLEST_FINDING = 1_500;
const LARGEST_FINDING = 12_000;

/** How many more events a subject can hold. While alerts cannot be sent, its cursor waits rather than lose any. */
export const roomForEvents = ({ outbox }: Subject): number =>
  Math.max(0, Math.floor((OUTBOX_BYTES - byteSize(outbox)) / SMALLEST_FINDING));

function isNews(finding: Finding, told: Condition['told'], now: number): boolean {
  return (
    !told || rank(finding.severity) > rank(told.severity) || (finding.severity === 'critical' && now - told.at >= DAY)
  );
}

function whileTrue(
  finding: Finding,
  { grace }: Observation,
  stored: Condition | undefined,
  { now, policy }: Moment,
): { condition?: Condition; tell?: AlertFinding } {
  // Its end may have been told already, so it starts afresh.
  const earlier: Partial<Condition> = stored?.ending ? { openedAt: now } : (stored ?? {});
  if (grace && earlier.openedAt === undefined) {
    const since = grace.since ?? (earlier.waiting?.about === grace.about ? earlier.waiting.since : now);
    if (now - since < grace.duration)
      return grace.since === undefined
        ? { condition: { finding: brief(finding), waiting: { about: grace.about, since } } }
        : {};
  }
  const condition = { finding: brief(finding), openedAt: earlier.openedAt ?? now, told: earlier.told };
  if (!isLoud(finding, policy.minSeverity) || !isNews(finding, earlier.told, now)) return { condition };
  return {
    condition: { ...condition, told: { at: now, severity: finding.severity } },
    tell: { ...finding, id: digest([finding.key, now]), status: 'firing' },
  };
}

function withinBudget(waiting: readonly Pending[], added: readonly Pending[]): Pending[] {
  const share = Math.floor((OUTBOX_BYTES - byteSize(waiting)) / added.length) - 40;
  const bytes = Math.min(LARGEST_FINDING, Math.max(SMALLEST_FINDING - 40, share));
  return [...waiting, ...added.map((pending) => ({ ...pending, finding: shorten(pending.finding, bytes) }))];
}

export function advance(subject: Subject, sighting: Sighting, moment: Moment): Outcome {
  const { now, policy, baseline } = moment;
  const unseen = new Map(subject.conditions.map((condition) => [condition.finding.key, condition]));
  const conditions: Condition[] = [];
  const added: Pending[] = [];
  const resolved: AlertFinding[] = [];
  const withdrawn = new Set<string>();

  for (const { finding: seen } of sighting.events ?? []) {
    const finding = policy.apply(seen, now);
    // The revision alone makes the id, so that it stays the same however often the revision is judged.
    if (finding && isLoud(finding, policy.minSeverity))
      added.push({ finding: { ...finding, id: digest(finding.resource), status: 'firing' } });
  }

  for (const observation of sighting.conditions) {
    const finding = policy.apply(observation.finding, now);
    if (!finding) continue;
    const { condition, tell } = whileTrue(finding, observation, unseen.get(finding.key), moment);
    unseen.delete(finding.key);
    if (condition) conditions.push(condition);
    if (tell) {
      withdrawn.add(finding.key);
      added.push({ finding: tell, ...(baseline && { baseline }) });
    }
  }

  for (const [key, condition] of unseen) {
    const { muted, ...stored } = condition.finding;
    const finding = policy.apply(stored, now);
    if (finding && sighting.isUndecided(finding)) conditions.push(condition);
    else if (baseline) withdrawn.add(key);
    else if (finding && !finding.muted && condition.told) {
      conditions.push({ ...condition, ending: true });
      resolved.push({
        ...finding,
        severity: condition.told.severity,
        id: digest([key, condition.openedAt, 'resolved']),
        status: 'resolved',
      });
    }
  }

  const waiting = subject.outbox.filter(({ finding }) => !withdrawn.has(finding.key));
  return { subject: { ...subject, conditions, outbox: withinBudget(waiting, added) }, resolved };
}
