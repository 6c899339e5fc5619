// What a plan or preview would do to the definitions and services that are already there.
import type { NoopPlan, Snapshot } from '../../core/engine/snapshot';
import { aboutRevision } from '../../core/findings/draft';
import { compareRevisions, type Comparison, type Step } from '../../core/revision/step';
import { revisionReverted } from '../../core/rules/revision-reverted';
import type { Config } from '../../core/settings/config';
import { groupBy } from '../../core/util/collections';
import type { Contents, FileDefinition, Replacement } from '../../iac/model/contents';
import { judgeService } from './judge-service';
import { withoutPlaceholderGains } from './open-values';
import { type CheckResult, joinResults } from './result';
import { judgeRollback, laterRevisions, revertsImage } from './undone-deploy';

interface ReplacementResult {
  readonly comparison: Comparison;
  readonly snapshots: readonly Snapshot[];
  readonly notes: readonly string[];
}

/** Changing things is what a change is for, so only a gain of privilege is a finding. */
export function gainsIn(given: Step): Snapshot[] {
  const step = withoutPlaceholderGains(given);
  return step.gains.length === 0 ? [] : [{ steps: [step] }];
}

/** `remarks` go into the replacement's finding, or else into the report's notes. */
function judgeReplacement(replacement: Replacement, remarks: readonly string[], config: Config): ReplacementResult {
  const { before, after, recorded } = replacement;
  const planned = after.scope || !before.scope ? after : { ...after, scope: before.scope };
  const step = { ...compareRevisions(before, planned, [], config), revision: after };
  const { comparison } = step;

  if (comparison.kind === 'noop') {
    const plan: NoopPlan = { address: after.resource, verb: 'replaced', diff: comparison, ...replacement };
    return {
      comparison,
      snapshots: [{ noopPlan: { about: aboutRevision(after, after.resource), plan }, remarks }],
      notes: [],
    };
  }
  // With its own rule off, a revert may still be a gain of privilege.
  const reportsReverts = !config.isOff(revisionReverted.id);
  if (recorded && reportsReverts && revertsImage(replacement, config)) {
    const snapshots = [{ plannedRevert: { step, recorded, deployed: before }, remarks }];
    return { comparison: { ...comparison, kind: 'revert' }, snapshots, notes: [] };
  }
  return { comparison, snapshots: gainsIn(step), notes: remarks };
}

export function judgePlan(contents: Contents, config: Config): CheckResult {
  const results: Partial<CheckResult>[] = [];
  const comparisons = new Map<FileDefinition, Comparison>();
  const laterRevisionsThan = laterRevisions(contents);
  for (const replacement of contents.replacements) {
    const remarks = laterRevisionsThan(replacement.before);
    const { comparison, snapshots, notes } = judgeReplacement(replacement, remarks, config);
    comparisons.set(replacement.after, comparison);
    results.push({ comparisons: [comparison], snapshots, notes });
  }

  const byFamily = groupBy(contents.definitions, ({ family }) => family);
  for (const change of contents.serviceChanges) {
    const comparison = change.definition && comparisons.get(change.definition);
    const definitionsOf = (family: string): FileDefinition[] =>
      (byFamily.get(family) ?? []).filter(({ file }) => file === change.launcher.file);
    results.push(judgeService(change, comparison, definitionsOf, config), { snapshots: judgeRollback(change) });
  }
  return joinResults(results);
}
