// What a rule is, what it is given, and what it answers.
import type { Facts } from '../definition/analysis/facts';
import type { Change } from '../definition/diff/diff';
import type { Finding, Severity } from '../findings/finding';
import type { LauncherChange } from '../launcher/change';
import type { FoundTarget, Launch, Target } from '../launcher/launcher';
import type { Revision } from '../revision/revision';
import type { Step } from '../revision/step';
import type { Config } from '../settings/config';
import type { FailedTask } from '../task/failed-task';
import type { RecentChange, RevisionPast, Suspect } from '../task/recent-change';

/** How long something must last before an alert is sent, because an ordinary deploy passes through it. */
export interface GracePeriod {
  readonly duration: number;
  /** When it began, if AWS says. Otherwise the watch counts from the scan that first saw it. */
  readonly since?: number;
  /** What is waited on. When this changes, the wait starts again. */
  readonly about: string;
}

/** The part of a finding that a rule writes. `observe` adds the rest. */
export interface Draft extends Pick<Finding, 'title' | 'evidence' | 'fix' | 'changes' | 'omitted'> {
  /** Default: the rule's severity. */
  readonly severity?: Severity;
  /** Tells apart several findings of one rule on one subject: a container's name, say. */
  readonly part?: string;
  readonly grace?: GracePeriod;
}

/** A rule's findings. When it lacks the data to decide, an open condition stays open. */
export type Verdict = readonly Draft[] | 'cannot tell';

export interface DefinitionRuleInput {
  /** Its body holds every secret. Findings are stored and sent, so they must quote no value from it. */
  readonly revision: Revision;
  readonly facts: Facts;
}

export interface NewFamilyInput {
  /** The family's first revision. Its body holds every secret. */
  readonly revision: Revision;
}

export interface StepInput {
  readonly step: Step;
  readonly config: Config;
  /** For a condition: how many of the family's revisions have raised it so far. */
  readonly earlierCount: number;
}

export interface FailedTaskInput {
  readonly task: FailedTask;
  readonly past: RevisionPast;
  /** The launchers that may have started it. */
  readonly suspects: readonly Suspect[];
  /** What changed in those revisions and launchers, newest first. */
  readonly recent: readonly RecentChange[];
}

/** `by` and `at` are those of the change that it names. */
export interface FailedTaskDraft extends Draft, Pick<RecentChange, 'by' | 'at'> {}

/** A rule runs wherever the input of one of its checks is available: in the watch, `scan` and `check` alike. */
export interface Rule<Id extends string = string> {
  readonly id: Id;
  /** An event is sent once. A condition is sent when it opens, and again when it resolves. */
  readonly kind: 'event' | 'condition' | 'files only' | 'drift only';
  readonly severity: Severity;
  /** When a finding gets a different severity, in words for the manual. */
  readonly exceptions?: string;
  readonly meaning: string;
  readonly why: string;
  readonly howToFix: string;
  /** The alert's id is made from the revision alone. Only one rule of this sort may fire on a revision. */
  readonly idFromRevision?: true;
  /** Its resolutions, and its alerts on families less than a day old, share one message an hour at most. */
  readonly gathered?: true;
  /** ECS refuses to create or update such a service, so a desired count of 0 does not lower the severity. */
  readonly failsDeploy?: true;

  /** Whether its finding on a launcher is about this changed setting, so that the change needs no alert of its own. */
  isAbout?(change: Change, finding: Pick<Finding, 'part'>): boolean;

  /** Checks a family's newest definition. The watch caches the answer, so it may depend on nothing else. */
  checkDefinition?(input: DefinitionRuleInput): readonly Draft[];
  /** Checks a family that was created while it was watched. Only the watch can know that. */
  checkNewFamily?(input: NewFamilyInput): readonly Draft[];
  /** Checks a revision against the one before it. A condition lasts until no revision has raised it for a week. */
  checkStep?(input: StepInput): readonly Draft[];
  /** Checks a launcher with the definition that it runs. */
  checkLauncher?(launch: Launch): Verdict;
  /** Checks what happened to a launcher. Its findings are events. */
  checkLauncherChange?(change: LauncherChange): readonly Draft[];
  /** Checks a task that failed to start or ran out of memory. Only the watch gets those events. */
  checkFailedTask?(input: FailedTaskInput): readonly FailedTaskDraft[];
}

/** Runs a check that needs the launcher's definition, if that was found. */
export function withDefinition(target: Target, check: (found: FoundTarget) => Verdict): Verdict {
  if (target.state === 'found') return check(target);
  return target.state === 'unresolvable' ? [] : 'cannot tell';
}
