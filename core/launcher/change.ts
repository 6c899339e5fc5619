// What happened to a launcher, as the rules are given it.
import type { Facts } from '../definition/analysis/facts';
import type { Change } from '../definition/diff/diff';
import { type Reference, referenceName, sameScope, type Scope, scopeName } from '../util/arn';
import { asText } from '../util/json';
import type { Launch, Launcher, LauncherName, Overrides } from './launcher';
import { isOlderRevision, type Rollback } from './rollback';
import { diffSettings } from './settings';

/** What the watch keeps of a launcher, to compare it with later. */
export type LauncherSnapshot = LauncherName &
  Pick<
    Launcher,
    'reference' | 'enabled' | 'settings' | 'endsAt' | 'deletion' | 'modifiedAt' | 'deploymentId' | 'deployedAt'
  >;

export interface Modification {
  readonly type: 'modified';
  readonly before: LauncherSnapshot;
  /** Its settings that differ, apart from its definition and from being switched on. */
  readonly changes: readonly Change[];
  readonly move?: Move;
  /** It has stopped, as it usually does. */
  readonly isHabit?: boolean;
  /** It was deleted in between, and `before` is what it was until then. */
  readonly wasDeleted?: boolean;
}

/** A change of the definition that it names. */
export interface Move {
  readonly direction: 'forward' | 'back' | 'elsewhere';
  readonly change: Change;
}

export interface Deletion {
  readonly type: 'deleted';
}

export type Edit = { readonly type: 'created' } | Modification | Deletion;

/** The revision that a service was rolled back from. */
export interface Abandoned {
  readonly reference: Reference;
  /** False if it is only the newest revision at the time. */
  readonly isCertain: boolean;
  /** From the revision that runs again to this one. Absent if either could not be read. */
  readonly changes?: readonly Change[];
}

export interface SizedRevision {
  readonly name: string;
  readonly sizes: Pick<Facts, 'cpu' | 'memory' | 'containers'>;
}

/** The revision that a launcher runs, after earlier ones of the same family. */
export interface Succession {
  readonly overrides: Overrides;
  readonly current: SizedRevision;
  readonly earlier: readonly SizedRevision[];
}

export interface LauncherChange {
  /** As it is now, or as it was last seen. */
  readonly launcher: LauncherSnapshot;
  /** Only the watch knows of edits. */
  readonly edit?: Edit;
  /** When it happened. */
  readonly at?: number;
  /** Tells this change from the launcher's others. It is the same when a scan is repeated after a crash. */
  readonly occurrence?: string;
  /** The ARN of whoever made the change, if an event says. */
  readonly by?: string;
  /** When the watch saw it. */
  readonly seenAt?: number;
  /** Whether another finding that is sent with it is about this changed field. */
  readonly isExplained?: (change: Change) => boolean;
  readonly rollback?: Rollback;
  readonly abandoned?: Abandoned;
  readonly succession?: Succession;
}

export function snapshotOf(launcher: Launcher): LauncherSnapshot {
  const { kind, name, resource, targetId, cluster, reference, enabled, settings, endsAt, deletion } = launcher;
  const { modifiedAt, deploymentId, deployedAt } = launcher;
  const identity = { kind, name, resource, targetId, cluster };
  return { ...identity, reference, enabled, settings, endsAt, deletion, modifiedAt, deploymentId, deployedAt };
}

export const sizedRevision = (name: string, { cpu, memory, containers }: Facts): SizedRevision => ({
  name,
  sizes: { cpu, memory, containers },
});

export const sizedTarget = ({ target }: Launch): SizedRevision | undefined =>
  target.state === 'found' ? sizedRevision(target.name, target.facts) : undefined;

export function successionOf(launch: Launch, earlier: readonly SizedRevision[]): Succession | undefined {
  const current = sizedTarget(launch);
  if (!current || earlier.length === 0) return undefined;
  return { overrides: launch.launcher.overrides, current, earlier };
}

/** The definition's name, with its scope if that is not the launcher's. */
export function definitionText({ reference, scope }: Pick<Launcher, 'reference' | 'scope'>): string {
  if (!reference) return '(chosen at run time)';
  const isElsewhere = reference.scope && scope && !sameScope(reference.scope, scope);
  return isElsewhere ? `${scopeName(reference.scope)}/${referenceName(reference)}` : referenceName(reference);
}

/** A reference without a scope means the launcher's `own`. */
function isSameFamily(before: Launcher['reference'], after: NonNullable<Launcher['reference']>, own?: Scope): boolean {
  if (before?.family !== after.family) return false;
  return !own || sameScope(before.scope ?? own, after.scope ?? own);
}

function moveOf(before: LauncherSnapshot, { launcher, newest }: Launch): Move | undefined {
  const { reference, scope, kind } = launcher;
  // A service names no definition only while it has no task set.
  if (kind === 'service' && !(reference && before.reference)) return undefined;
  const [from, to] = [definitionText({ ...before, scope }), definitionText(launcher)];
  if (from === to) return undefined;

  const change: Change = { path: 'taskDefinition', kind: 'modified', before: from, after: to };
  if (!reference || !isSameFamily(before.reference, reference, scope)) return { direction: 'elsewhere', change };
  const ranBefore = { family: reference.family, revision: before.reference?.revision ?? newest };
  return { direction: isOlderRevision(reference, ranBefore) ? 'back' : 'forward', change };
}

/** Undefined if it means the same as before. */
export function modificationOf(before: LauncherSnapshot, launch: Launch): Modification | undefined {
  const { settings, enabled } = launch.launcher;
  const changes = before.settings && settings ? diffSettings(before.settings, settings) : [];
  const move = moveOf(before, launch);
  if (changes.length === 0 && !move && enabled === before.enabled) return undefined;
  return { type: 'modified', before, changes, move };
}

export function isOneTime({ settings }: LauncherSnapshot): boolean {
  const schedule = settings?.schedule;
  return schedule !== undefined && 'value' in schedule && asText(schedule.value)?.startsWith('at(') === true;
}

/** The path under which a launcher's move to another definition is shown. */
export const DEFINITION_SETTING = 'taskDefinition';
