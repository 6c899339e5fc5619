// What happened to a launcher, as the rules are given it.
import type { Facts } from '../definition/analysis/facts';
import type { Change, DiffConfig } from '../definition/diff/diff';
import type { UndoneFix } from '../revision/hot-fix';
import { parseReference, type Reference, sameScope, type Scope } from '../util/arn';
import { asText } from '../util/json';
import { diffLauncher, filtersFor } from './diff';
import { DEFINITION_SETTING, ENABLED_SETTING, fieldAt, SETTINGS_VERSION } from './fields';
import type { Launch, Launcher, LauncherName, Overrides } from './launcher';
import { knownText } from './loose';
import { isOlderRevision, type Rollback } from './rollback';
import { type HasSettings, settingsOf, type StoredSettings, storedSettings } from './settings';

/** What the watch keeps of a launcher, to compare it with later. */
export type LauncherSnapshot = LauncherName &
  Pick<Launcher, 'reference' | 'enabled' | 'endsAt' | 'deletion' | 'modifiedAt' | 'deploymentId' | 'deployedAt'> & {
    readonly settings?: StoredSettings;
  };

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
  /** The changes by people that it undoes. */
  readonly undone?: readonly UndoneFix[];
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
  /** Those of them that people had made. */
  readonly undone?: readonly UndoneFix[];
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

export interface Successor {
  /** As in `cluster second`, or `target nightly`. */
  readonly place: string;
  /** An earlier finding has said so. */
  readonly isKnown?: boolean;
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
  /** It has stopped or gone, and another has taken over its work. */
  readonly successor?: Successor;
  readonly rollback?: Rollback;
  readonly abandoned?: Abandoned;
  readonly succession?: Succession;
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

/** A reference without a scope means the launcher's `own`. */
function isSameFamily(before: Reference | undefined, after: Reference, own?: Scope): boolean {
  if (before?.family !== after.family) return false;
  return !own || sameScope(before.scope ?? own, after.scope ?? own);
}

export function snapshotOf(launcher: Launcher, config: DiffConfig): LauncherSnapshot {
  const { kind, name, resource, targetId, cluster, reference, enabled, endsAt, deletion } = launcher;
  const { modifiedAt, deploymentId, deployedAt } = launcher;
  const identity = { kind, name, resource, targetId, cluster };
  const settings = storedSettings(launcher, filtersFor(launcher, config).reveal);
  return { ...identity, reference, enabled, settings, endsAt, deletion, modifiedAt, deploymentId, deployedAt };
}

function directionOf(before: LauncherSnapshot, { launcher, newest }: Launch): Move['direction'] {
  const { reference, scope } = launcher;
  if (!reference || !isSameFamily(before.reference, reference, scope)) return 'elsewhere';
  const ranBefore = { family: reference.family, revision: before.reference?.revision ?? newest };
  return isOlderRevision(reference, ranBefore) ? 'back' : 'forward';
}

const wasKnownIn = (version: number, path: string): boolean => (fieldAt(path)?.since ?? 1) <= version;

/** The launcher as the release that stored this version of the settings would have read it. */
function asReadIn(version: number, launcher: Launcher): Launcher {
  if (version === SETTINGS_VERSION) return launcher;
  const values = new Map([...settingsOf(launcher)].filter(([path]) => wasKnownIn(version, path)));
  // Version 1 took a reference as it is written, without the account of the role that a state assumes.
  const asWritten = parseReference(knownText(values.get(DEFINITION_SETTING)?.written) ?? '');
  return { ...launcher, values, reference: version === 1 ? asWritten : launcher.reference };
}

/** `seen` was stored under this `version` of the settings. Undefined if the launcher means the same as then. */
export function modificationOf(
  seen: LauncherSnapshot,
  version: number,
  launch: Launch,
  config: DiffConfig,
): Modification | undefined {
  const launcher = asReadIn(version, launch.launcher);
  const known = Object.entries(seen.settings ?? {}).filter(([path]) => wasKnownIn(version, path));
  const current = { ...snapshotOf(launcher, config), scope: launcher.scope };
  const diff = diffLauncher(
    { ...seen, settings: seen.settings ? Object.fromEntries(known) : current.settings },
    current,
    config,
  );
  if (diff.changes.length === 0) return undefined;

  const moved = diff.changes.find(({ path }) => path === DEFINITION_SETTING);
  const switched = diff.changes.find(({ path }) => path === ENABLED_SETTING);
  return {
    type: 'modified',
    // A switch that the settings ignore is none.
    before: switched ? seen : { ...seen, enabled: launcher.enabled },
    changes: diff.changes.filter((change) => change !== moved && change !== switched),
    move: moved && { direction: directionOf(seen, { ...launch, launcher }), change: moved },
  };
}

export const isOneTime = (launcher: HasSettings): boolean =>
  asText(settingsOf(launcher).get('schedule')?.value)?.startsWith('at(') === true;
