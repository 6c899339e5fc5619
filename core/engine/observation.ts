// Turns a rule's draft into a whole finding.
import { consoleLink } from '../findings/console-link';
import type { Finding } from '../findings/finding';
import { groupKey } from '../findings/group';
import type { RuleId } from '../rules';
import type { Config } from '../settings/config';
import type { Scope } from '../util/arn';
import { digest } from '../util/json';
import type { Draft, GracePeriod, Rule } from './rule';

/** What a finding is about. */
export interface Subject extends Pick<Finding, 'resource' | 'targetId' | 'family' | 'file' | 'by' | 'at' | 'affected'> {
  /** Its part of a finding's key. A scope needs none. */
  readonly id?: string;
  readonly scope?: Scope;
}

/** A finding before the settings and its grace period are applied. */
export interface Observation {
  readonly finding: Finding;
  readonly grace?: GracePeriod;
}

/** An observation of something that happened once. */
export interface EventObservation extends Observation {
  /** The same however often the event is evaluated. */
  readonly id: string;
}

/** What the rules found for one family, launcher or scope. */
export interface Evaluation {
  readonly conditions: readonly Observation[];
  readonly events: readonly EventObservation[];
  /** Rules that lacked the data to decide. Their open conditions stay open. */
  readonly undecided: readonly RuleId[];
}

export const NOTHING_FOUND: Evaluation = { conditions: [], events: [], undecided: [] };

export function observe(rule: Rule, subject: Subject, draft: Draft): Observation {
  const { id, scope, resource, ...about } = subject;
  const { part, grace, severity = rule.severity, ...wording } = draft;
  const keyParts = [scope?.account, scope?.region, about.file, rule.id, id, part];
  const finding: Finding = {
    key: keyParts.filter((piece) => piece !== undefined).join('/'),
    rule: rule.id as RuleId,
    severity,
    resource,
    part,
    ...wording,
    ...scope,
    ...about,
    link: consoleLink(resource),
  };
  // Findings that share a digest are grouped whatever their evidence, to keep it short.
  const group = groupKey(rule.gathered ? { ...finding, evidence: [] } : finding);
  return { finding: Object.assign(finding, { group }), grace };
}

export function observeEvent(rule: Rule, subject: Subject, draft: Draft): EventObservation {
  const { finding } = observe(rule, subject, draft);
  return { finding, id: digest(rule.idFromRevision ? finding.resource : finding.key) };
}

/** A single scan keeps no state, so it can apply a grace period only if AWS gives the start time. */
function isDue({ grace }: Observation, now: number): boolean {
  if (grace?.since === undefined) return true;
  return now - grace.since >= grace.duration;
}

/** The findings of a scan or check that keeps no state. */
export function toFindings(observations: readonly Observation[], config: Config, now: number): Finding[] {
  return observations
    .filter((observation) => isDue(observation, now))
    .flatMap(({ finding }) => config.apply(finding, now) ?? []);
}
