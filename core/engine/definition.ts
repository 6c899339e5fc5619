// Runs the definition rules. Checking and building the findings are separate steps, so that the watch can cache the drafts.
import type { Affected } from '../findings/finding';
import { factsOfRevision, type Revision } from '../revision/revision';
import type { RuleId } from '../rules';
import type { Config } from '../settings/config';
import { iso } from '../util/time';
import { type Observation, observe, type Subject } from './observation';
import type { Draft } from './rule';

export interface RuleDraft extends Draft {
  readonly rule: string;
}

/** A revision without its body. */
export type RevisionHeader = Pick<
  Revision,
  'family' | 'number' | 'resource' | 'scope' | 'file' | 'registeredAt' | 'registeredBy'
>;

/** `id` is the subject's part of a finding's key. */
export function revisionSubject(revision: RevisionHeader, id = revision.family): Subject {
  const { family, resource, scope, file, registeredAt, registeredBy } = revision;
  return { id, scope, resource, family, file, by: registeredBy, at: iso(registeredAt) };
}

export const definitionRuleIds = (config: Config): RuleId[] =>
  config.rules.filter((rule) => 'checkDefinition' in rule).map((rule) => rule.id);

export function checkDefinition(revision: Revision, config: Config, facts = factsOfRevision(revision)): RuleDraft[] {
  const drafts: RuleDraft[] = [];
  for (const rule of config.rules) {
    for (const draft of rule.checkDefinition?.({ revision, facts }) ?? []) drafts.push({ ...draft, rule: rule.id });
  }
  return drafts;
}

export function observeDrafts(drafts: readonly RuleDraft[], subject: Subject, config: Config): Observation[] {
  return drafts.flatMap(({ rule: id, ...draft }) => {
    const rule = config.rules.find((listed) => listed.id === id);
    return rule ? [observe(rule, subject, draft)] : [];
  });
}

/** Both steps at once, for a caller that caches nothing. */
export function judgeDefinition(
  revision: Revision,
  affected: readonly Affected[],
  config: Config,
  id?: string,
): Observation[] {
  const drafts = checkDefinition(revision, config);
  if (drafts.length === 0) return [];
  return observeDrafts(drafts, { ...revisionSubject(revision, id), affected }, config);
}
