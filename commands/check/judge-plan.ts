// What a plan or preview would do to the definitions and services that are already there.
import { revisionSubject } from '../../core/engine/definition';
import { type Observation, observe } from '../../core/engine/observation';
import type { Draft, Rule } from '../../core/engine/rule';
import { checkSteps } from '../../core/engine/steps';
import type { Comparison } from '../../core/findings/report';
import { compareRevisions, type Step } from '../../core/revision/step';
import { planNoop, planNoopDraft } from '../../core/rules/plan-noop';
import { plannedRevertDraft, revisionReverted } from '../../core/rules/revision-reverted';
import type { Config } from '../../core/settings/config';
import { groupBy } from '../../core/util/collections';
import type { Contents, FileDefinition, Replacement } from '../../iac/model/contents';
import { judgeService } from './judge-service';
import { withoutPlaceholderGains } from './open-values';
import { type CheckResult, joinResults } from './result';
import { judgeRollback, laterRevisions, revertsImage } from './undone-deploy';

interface ReplacementResult {
  readonly comparison: Comparison;
  readonly observations: readonly Observation[];
  readonly notes: readonly string[];
}

/** Changing things is what a change is for, so only a gain of privilege is a finding. */
export function judgeGains(planned: Step, config: Config): readonly Observation[] {
  const step = withoutPlaceholderGains(planned);
  return step.gains.length === 0 ? [] : checkSteps([step], [], config).events;
}

/** `remarks` go into the replacement's finding, or else into the report's notes. */
function judgeReplacement(replacement: Replacement, remarks: readonly string[], config: Config): ReplacementResult {
  const { before, after, recorded } = replacement;
  const planned = after.scope || !before.scope ? after : { ...after, scope: before.scope };
  const step = { ...compareRevisions(before, planned, [], config), revision: after };
  const { comparison } = step;

  function observed(rule: Rule, draft: Draft): Observation[] {
    const evidence = [...draft.evidence, ...remarks];
    return [observe(rule, revisionSubject(after, after.resource), { ...draft, evidence })];
  }

  if (comparison.kind === 'noop') {
    const draft = planNoopDraft({ address: after.resource, verb: 'replaced', diff: comparison, ...replacement });
    return { comparison, observations: observed(planNoop, draft), notes: [] };
  }
  // With its own rule off, a revert may still be a gain of privilege.
  const reportsReverts = config.settings.rules?.[revisionReverted.id] !== 'off';
  if (recorded && reportsReverts && revertsImage(replacement, config)) {
    const observations = observed(revisionReverted, plannedRevertDraft(step, recorded, before));
    return { comparison: { ...comparison, kind: 'revert' }, observations, notes: [] };
  }
  return { comparison, observations: judgeGains(step, config), notes: remarks };
}

export function judgePlan(contents: Contents, config: Config): CheckResult {
  const results: Partial<CheckResult>[] = [];
  const comparisons = new Map<FileDefinition, Comparison>();
  const laterRevisionsThan = laterRevisions(contents);
  for (const replacement of contents.replacements) {
    const remarks = laterRevisionsThan(replacement.before);
    const { comparison, observations, notes } = judgeReplacement(replacement, remarks, config);
    comparisons.set(replacement.after, comparison);
    results.push({ comparisons: [comparison], observations, notes });
  }

  const byFamily = groupBy(contents.definitions, ({ family }) => family);
  for (const change of contents.serviceChanges) {
    const comparison = change.definition && comparisons.get(change.definition);
    const definitionsOf = (family: string): FileDefinition[] =>
      (byFamily.get(family) ?? []).filter(({ file }) => file === change.launcher.file);
    results.push(judgeService(change, comparison, definitionsOf), { observations: judgeRollback(change) });
  }
  return joinResults(results);
}
