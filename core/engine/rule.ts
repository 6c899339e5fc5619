// What a rule is, what it is given, and what it answers.
import type { Change, DiffConfig } from '../definition/diff/diff';
import type { About, Draft } from '../findings/draft';
import type { Finding, Severity } from '../findings/finding';
import type { Matcher } from '../util/glob';
import type { Need, Snapshot } from './snapshot';

/** What rules, and `evaluate`, ask of the settings. */
export interface RuleConfig extends DiffConfig {
  readonly rules: readonly Rule[];
  /** Whether a revision's `registeredBy` is one of the `trustedDeployers`. */
  readonly trusts: Matcher;
  isOff(ruleId: string): boolean;
  /** The finding as `rules` and `mute` leave it; undefined if its rule is off. */
  apply(finding: Finding, now: number): Finding | undefined;
}

/** One finding of a rule. Where a rule cannot tell, for lack of data, its open conditions stay open. */
export type Result = { readonly about: About; readonly draft: Draft } | 'cannot tell';

/** `rule` is the one that the check belongs to. */
export type Check = (snapshot: Snapshot, config: RuleConfig, rule: Rule) => readonly Result[];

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
  /** Its resolutions, and its alerts on families less than a day old, share one message an hour at most. */
  readonly gathered?: true;

  /** Whether its finding on a launcher is about this changed setting, so that the change needs no alert of its own. */
  isAbout?(change: Change, finding: Pick<Finding, 'part'>): boolean;

  /** What has to be read for it, beside definitions and launchers. A rule that is off is granted none of that. */
  readonly needs?: readonly Need[];
  /** It looks at the parts of the snapshot that it is about, and so runs wherever those are at hand. */
  readonly check: Check;
}
