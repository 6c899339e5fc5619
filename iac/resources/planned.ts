// The entries of a report's `planned`, for plans and for a base alike.
import type { Change } from '../../core/definition/diff/diff';
import type { PlannedChange } from '../../core/findings/report';
import { DEFINITION_SETTING } from '../../core/launcher/change';
import { diffSettings, type LauncherSettings, type SettingValue } from '../../core/launcher/settings';
import { referenceName } from '../../core/util/arn';
import { type Json, someLeaf } from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import type { FileDefinition, FileLauncher } from '../model/contents';

type Action = PlannedChange['action'];

export function plannedDefinition(action: Action, { family, resource, file = '' }: FileDefinition): PlannedChange {
  return { action, kind: 'definition', name: family, resource, file, family, changes: [] };
}

export function plannedLauncher(action: Action, { launcher, definition }: FileLauncher): PlannedChange {
  const { kind, name, resource, file = '', targetId, reference } = launcher;
  return { action, kind, name, resource, file, targetId, family: reference?.family ?? definition?.family, changes: [] };
}

function definitionName({ launcher, definition }: FileLauncher): string {
  if (launcher.reference) return referenceName(launcher.reference);
  return definition?.family ?? '(unknown)';
}

/** The settings of the table, and those that the watch keeps beside it. */
function allSettings(fileLauncher: FileLauncher): LauncherSettings {
  const { settings, enabled, desiredCount } = fileLauncher.launcher;
  const others: Record<string, SettingValue> = { [DEFINITION_SETTING]: { value: definitionName(fileLauncher) } };
  if (desiredCount !== undefined) others.desiredCount = { value: desiredCount };
  else others.enabled = { value: enabled };
  return { ...others, ...settings };
}

export const withoutValues = ({ path, kind }: Change): Change => ({ path, kind, hidden: true });

/** A phrase such as a load balancer's may have an unknown part in the middle. */
const hasUnknownPart = (value: Json | undefined): boolean => someLeaf(value, (leaf) => String(leaf).includes(UNKNOWN));

const restsOnUnknown = ({ before, after }: Change): boolean => hasUnknownPart(before) || hasUnknownPart(after);

function differences(before: FileLauncher, after: FileLauncher): Change[] {
  const changes = diffSettings(allSettings(before), allSettings(after));
  // Where only one side has a desired count, that says it all.
  return changes.filter(({ path, kind }) => path !== 'enabled' || kind === 'modified');
}

export function diffLaunchers(before: FileLauncher, after: FileLauncher): Change[] {
  return differences(before, after).map((change) => (restsOnUnknown(change) ? withoutValues(change) : change));
}

/** For two templates, where either side may hold a value that only the deployment decides. */
export function plannedUpdate(before: FileLauncher, after: FileLauncher): PlannedChange[] {
  const all = differences(before, after);
  if (all.length === 0) return [];
  const entry = { ...plannedLauncher('update', after), changes: all.filter((change) => !restsOnUnknown(change)) };
  const unknown = all.filter(restsOnUnknown).map(({ path }) => path);
  return [unknown.length > 0 ? { ...entry, unknown } : entry];
}
