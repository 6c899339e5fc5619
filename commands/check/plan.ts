// What a plan or preview would do to the definitions and services that are already there.
import type { Difference } from '../../core/definition/diff/compare';
import { IMAGE_PATH } from '../../core/definition/schema/image';
import type { NoopPlan, Snapshot } from '../../core/engine/snapshot';
import { aboutRevision, type Tagged, tagged, textOf } from '../../core/findings/draft';
import { serviceReference } from '../../core/kinds/service/launcher';
import { isOlderRevision } from '../../core/launcher/rollback';
import { compareRevisions, type Comparison, diffRevisions, type Step } from '../../core/revision/step';
import { revisionReverted } from '../../core/rules/revision-reverted';
import type { Config } from '../../core/settings/config';
import { type Reference, referenceName, sameScope } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { equal } from '../../core/util/json';
import type { Contents, FileDefinition, Replacement } from '../../iac/model/contents';
import { withoutPlaceholderGains } from './open-values';
import { type CheckResult, joinResults } from './result';
import { findCodeDeployMove, findPlannedRollback, servicesLeftBehind } from './service-moves';
import { findServiceNoop } from './service-noop';

function imageDifferences(before: FileDefinition, after: FileDefinition, config: Config): Difference[] {
  return diffRevisions(before, after, config).differences.filter(({ path }) => IMAGE_PATH.test(path));
}

/** Whether a container's image went from A to B outside Terraform, and the plan takes it back to A. */
function revertsImage({ recorded, before, after }: Replacement, config: Config): boolean {
  if (!recorded) return false;
  const deployed = imageDifferences(recorded, before, config);
  if (deployed.length === 0) return false;
  return imageDifferences(before, after, config).some((planned) =>
    deployed.some(({ path, before: old }) => path === planned.path && equal(old.meaning, planned.after.meaning)),
  );
}

interface RunningService {
  readonly address: string;
  readonly file?: string;
  readonly reference?: Reference;
}

function runningServices({ launchers, serviceChanges }: Contents): RunningService[] {
  const changes = new Map(serviceChanges.map((change) => [change.launcher, change]));
  const services = launchers.filter(({ launcher }) => launcher.kind === 'service');
  return services.map(({ launcher }) => {
    const change = changes.get(launcher);
    const reference = change ? serviceReference(change.stored ?? change.before) : launcher.reference;
    return { address: launcher.resource, file: launcher.file, reference };
  });
}

/** Gives a sentence for each service of the plan that runs a later revision than the one that is replaced. */
function laterRevisions(contents: Contents): (replaced: FileDefinition) => Tagged[] {
  const byFamily = groupBy(runningServices(contents), ({ reference }) => reference?.family);
  return ({ family, number, scope, file }) => {
    const replaced = { family, revision: number };
    return (byFamily.get(family) ?? []).flatMap(({ address, reference, file: serviceFile }) => {
      if (!reference || serviceFile !== file || !isOlderRevision(replaced, reference)) return [];
      if (scope && reference.scope && !sameScope(scope, reference.scope)) return [];
      const running = referenceName(reference);
      const text = `${address} runs ${running}, but the plan replaces ${referenceName(replaced)}. The new revision does not build on ${running}.`;
      return tagged(text, { runBy: address });
    });
  };
}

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
function compareReplacement(replacement: Replacement, remarks: readonly Tagged[], config: Config): ReplacementResult {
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
  return { comparison, snapshots: gainsIn(step), notes: remarks.map(textOf) };
}

export function comparePlan(contents: Contents, config: Config): CheckResult {
  const results: Partial<CheckResult>[] = [];
  const comparisons = new Map<FileDefinition, Comparison>();
  const laterRevisionsThan = laterRevisions(contents);
  const leftBehindBy = servicesLeftBehind(contents);
  for (const replacement of contents.replacements) {
    const remarks = laterRevisionsThan(replacement.before);
    const { comparison, snapshots, notes } = compareReplacement(replacement, remarks, config);
    comparisons.set(replacement.after, comparison);
    results.push({ comparisons: [comparison], snapshots, notes });
    if (comparison.changes.length > 0) results.push({ notes: leftBehindBy(replacement) });
  }

  const byFamily = groupBy(contents.definitions, ({ family }) => family);
  for (const change of contents.serviceChanges) {
    const comparison = change.definition && comparisons.get(change.definition);
    const definitionsOf = (family: string): FileDefinition[] =>
      (byFamily.get(family) ?? []).filter(({ file }) => file === change.launcher.file);
    results.push(findServiceNoop(change, comparison, definitionsOf, config), {
      snapshots: [...findPlannedRollback(change), ...findCodeDeployMove(change)],
    });
  }
  return joinResults(results);
}
