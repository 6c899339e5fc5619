import type { Scope } from '../util/arn';
import { consoleLink } from '../findings/console-link';
import type { Finding, RuleId, Severity } from '../findings/finding';
import type { FoundTarget, Launch, Target } from '../launcher/launcher';

/** A rule as `drift-watch rules` and the manual tell it. */
export interface Rule {
  readonly id: RuleId;
  /** An event is told once. A condition opens, stays quiet, and is told again when it resolves. */
  readonly kind: 'event' | 'condition' | 'files only';
  readonly severity: Severity;
  /** When the severity is another. */
  readonly exceptions?: string;
  readonly meaning: string;
  readonly why: string;
  readonly mend: string;
}

/** How long something must last before it is told, because an ordinary deploy passes through it. */
export interface Grace {
  readonly duration: number;
  /** When it began, if AWS says. Otherwise the watch counts from the scan that first saw it. */
  readonly since?: number;
  /** What is waited on. When this changes, the wait starts again. */
  readonly about: string;
}

/** A rule's own part of a finding. */
export interface Draft extends Pick<Finding, 'title' | 'evidence' | 'fix' | 'changes' | 'affected' | 'omitted'> {
  readonly severity?: Severity;
  /** Tells apart several findings of one rule on one subject: a container's name, say. */
  readonly part?: string;
  readonly grace?: Grace;
}

/** The rule's findings, or undefined when it cannot tell: an open condition then stays open. */
export type Verdict = readonly Draft[] | undefined;

export interface LauncherRule extends Rule {
  check(launch: Launch): Verdict;
}

/** Judges by the definition, if there is one to judge by. */
export function withDefinition(target: Target, check: (found: FoundTarget) => Verdict): Verdict {
  if (target.state === 'found') return check(target);
  return target.state === 'beyond' ? [] : undefined;
}

/** What a finding is about. */
export interface Subject extends Pick<Finding, 'resource' | 'family' | 'file' | 'by' | 'at'> {
  readonly id: string;
  readonly scope?: Scope;
}

export interface Observation {
  readonly finding: Finding;
  readonly grace?: Grace;
}

export function observe(
  rule: Rule,
  { id, scope, resource, ...about }: Subject,
  { part, grace, severity, ...draft }: Draft,
): Observation {
  const key = [scope?.account, scope?.region, about.file, rule.id, id, part]
    .filter((piece) => piece !== undefined)
    .join('/');
  return {
    finding: {
      key,
      rule: rule.id,
      severity: severity ?? rule.severity,
      resource,
      ...draft,
      ...scope,
      ...about,
      link: consoleLink(resource),
    },
    grace,
  };
}

/** For a single scan, which has no memory: what AWS does not date is reported. */
export const isDue = ({ grace }: Observation, now: number): boolean =>
  grace?.since === undefined || now - grace.since >= grace.duration;
