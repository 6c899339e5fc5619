import type { Change } from '../definition/diff/diff';
import { allOf, eachLauncherChange } from '../engine/checks';
import type { Result, Rule } from '../engine/rule';
import type { PlannedRollback, Snapshot } from '../engine/snapshot';
import { aboutLauncher, type Draft, type Line, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { LauncherChange } from '../launcher/change';
import type { Rollback } from '../launcher/rollback';
import type { UndoneFix } from '../revision/hot-fix';
import { isPerson, referenceName } from '../util/arn';
import { hotFixAdvice, namesIn, undoneFirst, undoneLines } from './shared/step-wording';

export const serviceRolledBack: Rule<'service-rolled-back'> = {
  id: 'service-rolled-back',
  kind: 'event',
  severity: 'warning',
  exceptions:
    "info when a person moves the service between two revisions that are identical in meaning; critical in production when it undoes a person's change, and neither a person nor ECS did that",
  meaning:
    "A service goes back to an older revision, either by hand or because ECS undid a deployment. The deployed watch sees both. `scan` and `check` see a rollback by ECS until the next deployment, as long as it is still in the service's events. They see a rollback by hand only while it is in progress. `check` also reports a Terraform plan or Pulumi preview that would move a service back from a revision deployed outside that tool.",
  why: 'The service looks healthy, but the release is not live, and the next apply will try it again.',
  howToFix: 'Find out why the newer revision failed, and fix that before the next deploy.',
  check: allOf(
    eachLauncherChange((change, inProduction) =>
      change.rollback ? [rollbackDraft(change, change.rollback, inProduction)] : [],
    ),
    checkPlan,
  ),
};

function checkPlan({ plannedRollback }: Snapshot): Result[] {
  if (!plannedRollback) return [];
  return [{ about: aboutLauncher(plannedRollback.launcher), draft: plannedRollbackDraft(plannedRollback) }];
}

function plannedRollbackDraft({ launcher: service, running, planned, isHcl }: PlannedRollback): Draft {
  const ignoring = isHcl ? 'lifecycle { ignore_changes = [task_definition] }' : 'ignoreChanges: ["taskDefinition"]';
  const from = referenceName(running);
  const to = referenceName(planned);
  return {
    title: `${launcherLabel(service)} would be rolled back from ${from} to ${to}`,
    signature: [running.family, planned.family],
    phrasing: { shortTitle: `${launcherLabel(service)} would be rolled back` },
    evidence: [`${from} was deployed outside this configuration.`],
    fix: `unless this is a rollback, point the service at ${from} before you apply\n(if a pipeline deploys it, add  ${ignoring}  to the service)`,
  };
}

/** A forced deployment, or one that changed only the service's own settings. */
function keptRevision({ launcher, abandoned }: LauncherChange): boolean {
  if (!abandoned || !launcher.reference) return false;
  return referenceName(abandoned.reference) === referenceName(launcher.reference);
}

function headline(
  change: LauncherChange,
  { by, superseded }: Rollback,
): Pick<Draft, 'title' | 'signature' | 'phrasing'> {
  const { launcher, abandoned } = change;
  const isByEcs = by === 'ECS';
  const opening = `${launcherLabel(launcher)} was rolled back${isByEcs ? ' by ECS' : ''}`;
  if (keptRevision(change)) return { title: `${opening} to its previous deployment`, signature: [isByEcs] };

  const from = abandoned?.isCertain ? abandoned.reference : undefined;
  const to = superseded ? undefined : launcher.reference;
  let title = opening;
  if (from) title += ` from ${referenceName(from)}`;
  if (to) title += ` to ${referenceName(to)}`;
  if (superseded) title += ', and has been deployed again since';
  // Between two revisions of one family, the numbers are all that the title would add.
  const phrasing = from && from.family === to?.family ? { shortTitle: opening } : undefined;
  return { title, signature: [isByEcs, from?.family, to?.family, superseded === true], phrasing };
}

function abandonedLines(change: LauncherChange): Line[] {
  const { abandoned } = change;
  if (!abandoned) return [tagged('ECS no longer says which revision failed.', 'unknown')];
  const { reference, isCertain, changes } = abandoned;
  const name = referenceName(reference);
  if (keptRevision(change)) return [`Both deployments run ${name}.`];
  const lines: Line[] = [];
  if (!isCertain) {
    lines.push(tagged(`ECS no longer says which revision failed; ${name} was the newest at the time.`, name));
  }
  if (changes?.length === 0) lines.push(tagged(`${name} means the same as the revision that runs now.`, 'equivalent'));
  return lines;
}

/** Under the title of a rollback, a bare `old -> new` would be read as what has just happened. */
const markUndone = (change: Change): Change => ({ ...change, note: 'now undone' });

/** The changes by people that a tool has undone. Whoever is not known may be a tool. */
function undoneByTool({ abandoned, by }: LauncherChange, rollback: Rollback): readonly UndoneFix[] {
  const isDeliberate = rollback.by === 'ECS' || rollback.reason !== undefined || isPerson(by);
  return isDeliberate || !abandoned?.isCertain ? [] : (abandoned.undone ?? []);
}

function hotFixDraft(change: LauncherChange, undone: readonly UndoneFix[], inProduction: boolean): Draft {
  const { launcher, abandoned } = change;
  const { reference } = launcher;
  const lost = `${launcherLabel(launcher)} lost a change by ${namesIn(undone)} in a rollback`;
  return {
    severity: inProduction ? 'critical' : 'warning',
    title: reference ? `${lost} to ${referenceName(reference)}` : lost,
    signature: ['hot fix', namesIn(undone), reference?.family],
    phrasing: { shortTitle: lost },
    changes: undoneFirst(abandoned?.changes ?? [], undone).map(markUndone),
    evidence: undoneLines(undone),
    fix: hotFixAdvice(undone),
  };
}

function rollbackDraft(change: LauncherChange, rollback: Rollback, inProduction = false): Draft {
  const undone = undoneByTool(change, rollback);
  if (undone.length > 0) return hotFixDraft(change, undone, inProduction);

  const { abandoned } = change;
  const { by, reason } = rollback;
  const whoDidIt = by !== 'ECS' && change.by === undefined ? ['CloudTrail shows who moved the service.'] : [];
  const reasonLines = reason === undefined ? [] : [tagged(`ECS says: ${reason}`, reason)];
  const changesNothing = by !== 'ECS' && reason === undefined && abandoned?.changes?.length === 0;

  return {
    severity: changesNothing ? 'info' : 'warning',
    ...headline(change, rollback),
    changes: abandoned?.changes?.map(markUndone),
    evidence: [...abandonedLines(change), ...reasonLines, ...whoDidIt],
    fix:
      by === 'ECS'
        ? "see in the service's stopped tasks why the deployment failed, and correct that before the next deploy"
        : 'the next deploy brings back what was undone, unless it is changed at its source',
  };
}
