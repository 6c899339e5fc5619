// Where a change takes a service: back to an older revision, somewhere that only CodeDeploy may, or nowhere at all.
import type { Snapshot } from '../../core/engine/snapshot';
import { launcherLabel } from '../../core/kinds';
import { serviceReference } from '../../core/kinds/service/launcher';
import { DEFINITION_SETTING } from '../../core/launcher/fields';
import type { Launcher } from '../../core/launcher/launcher';
import { isOlderRevision } from '../../core/launcher/rollback';
import { revisionName } from '../../core/revision/revision';
import { compareRevisions } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { type Reference, referenceName, sameScope } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { equal } from '../../core/util/json';
import type {
  Contents,
  FileDefinition,
  FileLauncher,
  LauncherUpdate,
  Replacement,
  ServiceChange,
} from '../../iac/model/contents';

/** A service whose revision rose outside Terraform or Pulumi, and that the plan lowers. */
export function findPlannedRollback({ launcher, recorded, before, stored = before, isHcl }: ServiceChange): Snapshot[] {
  const running = serviceReference(stored);
  const planned = launcher.reference;
  if (!recorded || !running || !planned) return [];
  if (!isOlderRevision(serviceReference(recorded), running) || !isOlderRevision(planned, running)) return [];
  return [{ plannedRollback: { launcher, running, planned, isHcl } }];
}

/** A family without a revision may mean the one that runs. */
function namesAnother(before: Reference | undefined, after: Reference | undefined): boolean {
  if (!before || !after) return false;
  if (before.family !== after.family) return true;
  return before.revision !== undefined && after.revision !== undefined && before.revision !== after.revision;
}

export function findCodeDeployMove({ verb, current, launcher, definition }: ServiceChange): Snapshot[] {
  if (verb !== 'updated' || !current.isCodeDeployed || !launcher.isCodeDeployed) return [];
  const moves = definition?.pending === true || namesAnother(current.reference, launcher.reference);
  return moves ? [{ codeDeployMove: launcher }] : [];
}

/** CloudFormation makes a new service for these, and a new one may start with any revision. */
function isReplaced(before: Launcher, after: Launcher): boolean {
  const differs = (path: string): boolean => !equal(before.values?.get(path)?.value, after.values?.get(path)?.value);
  return before.name !== after.name || differs('cluster') || differs('launchType');
}

function getsNewRevision(before: FileLauncher, after: FileLauncher, config: Config): boolean {
  if (!before.definition || !after.definition) return false;
  const followsFamily = after.launcher.values?.get(DEFINITION_SETTING)?.written === after.definition.body.family;
  if (followsFamily) return false;
  if (before.definition.resource !== after.definition.resource) return true;
  const { kind } = compareRevisions(before.definition, after.definition, [], config).comparison;
  return kind !== 'noop' && kind !== 'unknown';
}

/** The same for the launchers of templates, each with its earlier version. */
export function findCodeDeployMovesInStacks(
  pairs: readonly Pick<LauncherUpdate, 'before' | 'after'>[],
  config: Config,
): Snapshot[] {
  return pairs.flatMap(({ before, after }) => {
    const { launcher, definition } = after;
    if (!after.isUpdatedByStack || !before.launcher.isCodeDeployed || isReplaced(before.launcher, launcher)) return [];
    const family = launcher.reference?.family ?? definition?.family;
    if (family === undefined || !config.watchesLauncherOf(family)) return [];
    const moves = namesAnother(before.launcher.reference, launcher.reference) || getsNewRevision(before, after, config);
    return moves ? [{ codeDeployMove: { ...launcher, reference: launcher.reference ?? { family } } }] : [];
  });
}

function leftBehindNote(service: Launcher, running: string, { resource }: FileDefinition): string {
  return `${launcherLabel(service)} stays on ${running}, so the change to ${resource} will not reach it until something deploys the new revision.`;
}

/** Gives a note for each service that runs the family of a changed definition, and will not get its new revision. */
export function servicesLeftBehind({ launchers, definitions }: Contents): (replacement: Replacement) => string[] {
  const services = launchers.map(({ launcher }) => launcher).filter(({ kind }) => kind === 'service');
  const byFamily = groupBy(services, ({ reference }) => reference?.family);
  const kept = new Set(definitions.map((one) => `${one.file ?? ''} ${revisionName(one)}`));

  return ({ before, after }) =>
    (byFamily.get(before.family) ?? []).flatMap((service) => {
      const { reference, file = '', pending } = service;
      if (!reference || file !== after.file) return [];
      if (before.scope && reference.scope && !sameScope(before.scope, reference.scope)) return [];
      const isPinned = reference.revision !== undefined;
      // An update may resolve a bare family anew, and a pin may be to another definition of the same family.
      if (isPinned ? kept.has(`${file} ${referenceName(reference)}`) : pending) return [];
      const running = isPinned ? referenceName(reference) : 'the revision that it runs';
      return leftBehindNote(service, running, after);
    });
}

/** The same for Terraform source, in which a service says that it ignores its definition. */
export function servicesThatIgnore(launchers: readonly FileLauncher[]): (changed: FileDefinition) => string[] {
  const services = launchers.filter(({ ignoresDefinition }) => ignoresDefinition);
  const byFamily = groupBy(services, ({ launcher, definition }) => definition?.family ?? launcher.reference?.family);
  return (changed) =>
    (byFamily.get(changed.family) ?? [])
      .filter(({ launcher }) => launcher.file === changed.file)
      .map(({ launcher }) => leftBehindNote(launcher, 'the revision that it runs', changed));
}
