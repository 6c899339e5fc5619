// The report's list of what a plan, or a change against a base, does.
import type { Finding } from '../../core/findings/finding';
import type { PlannedChange } from '../../core/findings/report';
import { diffLauncher, ignoredNotes } from '../../core/launcher/diff';
import { DEFINITION_SETTING } from '../../core/launcher/fields';
import type { Launcher } from '../../core/launcher/launcher';
import { planNoop } from '../../core/rules/plan-noop';
import type { Config } from '../../core/settings/config';
import type { FileChange, FileLauncher, LauncherUpdate } from '../../iac/model/contents';
import { plannedLauncher } from '../../iac/resources/planned';

const WHOLE_TASK = '(task settings and overrides)';

/** A launcher whose definition has no ARN yet is known to run that definition's family. */
function withFamily({ launcher, definition }: FileLauncher): Launcher {
  return launcher.reference || !definition ? launcher : { ...launcher, reference: { family: definition.family } };
}

export interface PlannedList {
  readonly planned: readonly PlannedChange[];
  readonly notes: readonly string[];
}

function compareUpdate({ action, before, after, isTaskOpen }: LauncherUpdate, config: Config): PlannedList {
  const [earlier, later] = [withFamily(before), withFamily(after)];
  const diff = diffLauncher(earlier, later, config);
  // Every launcher that follows a new revision has an unknown ARN. That revision's comparison says what changes.
  const followsFamily = !after.launcher.reference && later.reference?.family === earlier.reference?.family;
  const changes = diff.changes.filter(({ path }) => path !== DEFINITION_SETTING || !followsFamily);
  const unknown = isTaskOpen ? [WHOLE_TASK] : (diff.unknown ?? []).filter((path) => path !== DEFINITION_SETTING);

  const entry = { ...plannedLauncher(action, after), changes };
  const notes = config.watchesLauncherOf(entry.family) ? ignoredNotes(entry.resource, diff) : [];
  if (unknown.length > 0) return { planned: [{ ...entry, unknown }], notes };
  return { planned: action === 'update' && changes.length === 0 ? [] : [entry], notes };
}

/** A service whose update is a no-op does not change. */
export function listPlanned(changes: readonly FileChange[], findings: readonly Finding[], config: Config): PlannedList {
  const lists = changes.map((change) =>
    'before' in change ? compareUpdate(change, config) : { planned: [change], notes: [] },
  );
  const noops = findings.filter(({ rule }) => rule === planNoop.id);
  const unchanged = new Set(noops.map(({ file = '', resource }) => `${file} ${resource}`));
  const isReal = ({ file, resource, family }: PlannedChange): boolean =>
    config.watchesLauncherOf(family) && !unchanged.has(`${file} ${resource}`);
  return {
    planned: lists.flatMap(({ planned }) => planned).filter(isReal),
    notes: lists.flatMap(({ notes }) => notes),
  };
}
