// A plan that undoes what was deployed outside Terraform.
import type { Difference } from '../../core/definition/diff/compare';
import { IMAGE_PATH } from '../../core/definition/schema/image';
import type { Snapshot } from '../../core/engine/snapshot';
import { serviceReference } from '../../core/kinds/service/launcher';
import { isOlderRevision } from '../../core/launcher/rollback';
import { diffRevisions } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { type Reference, referenceName, sameScope } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { equal } from '../../core/util/json';
import type { Contents, FileDefinition, Replacement, ServiceChange } from '../../iac/model/contents';

function imageDifferences(before: FileDefinition, after: FileDefinition, config: Config): Difference[] {
  return diffRevisions(before, after, config).differences.filter(({ path }) => IMAGE_PATH.test(path));
}

/** Whether a container's image went from A to B outside Terraform, and the plan takes it back to A. */
export function revertsImage({ recorded, before, after }: Replacement, config: Config): boolean {
  if (!recorded) return false;
  const deployed = imageDifferences(recorded, before, config);
  if (deployed.length === 0) return false;
  return imageDifferences(before, after, config).some((planned) =>
    deployed.some(({ path, before: old }) => path === planned.path && equal(old.meaning, planned.after.meaning)),
  );
}

/** A service whose revision rose outside Terraform, and that the plan lowers. */
export function judgeRollback({ launcher, recorded, before }: ServiceChange): Snapshot[] {
  const running = serviceReference(before);
  const planned = launcher.reference;
  if (!recorded || !running || !planned) return [];
  if (!isOlderRevision(serviceReference(recorded), running) || !isOlderRevision(planned, running)) return [];
  return [{ plannedRollback: { launcher, running, planned } }];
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
    const reference = change ? serviceReference(change.before) : launcher.reference;
    return { address: launcher.resource, file: launcher.file, reference };
  });
}

/** Gives a sentence for each service of the plan that runs a later revision than the one that is replaced. */
export function laterRevisions(contents: Contents): (replaced: FileDefinition) => string[] {
  const byFamily = groupBy(runningServices(contents), ({ reference }) => reference?.family);
  return ({ family, number, scope, file }) => {
    const replaced = { family, revision: number };
    return (byFamily.get(family) ?? []).flatMap(({ address, reference, file: serviceFile }) => {
      if (!reference || serviceFile !== file || !isOlderRevision(replaced, reference)) return [];
      if (scope && reference.scope && !sameScope(scope, reference.scope)) return [];
      const running = referenceName(reference);
      return `${address} runs ${running}, but the plan replaces ${referenceName(replaced)}. The new revision does not build on ${running}.`;
    });
  };
}
