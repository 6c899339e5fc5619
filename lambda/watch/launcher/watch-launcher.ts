// One launcher's part of a scan.
import { outboxFull } from '../../../aws/client/failures';
import { familyRunBy } from '../../../aws/inventory/survey';
import { changedAtOf, checkedOf, neededBy } from '../../../aws/references/reference-check';
import { launchOf } from '../../../aws/revisions/read-snapshot';
import type { RevisionCache } from '../../../aws/revisions/revision-cache';
import { NOTHING_FOUND } from '../../../core/engine/evaluate';
import type { ReadLauncher } from '../../../core/kinds/shared/kind';
import { isOneTime } from '../../../core/launcher/change';
import { hasEnded, type Launch, type Launcher } from '../../../core/launcher/launcher';
import type { Runs } from '../../../core/task/runs';
import { launcherKey } from '../../state/keys';
import type { LauncherMemory } from '../../state/launcher-memory';
import { type AlertState, type LauncherRow, NO_ALERTS } from '../../state/rows';
import { withSentFailures } from '../../state/version-2';
import { roomForEvents, withinSizeLimit } from '../lifecycle/lifecycle';
import { DELETED, launcherChecked } from '../plan/plan';
import type { WatchContext } from '../shared/context';
import { isLauncherInProduction } from '../shared/owners';
import {
  alertsAfter,
  compareLauncher,
  comparisonOf,
  type LauncherComparison,
  memoryIn,
  memoryOfDeleted,
  REMEMBERED_AFTER_DELETION,
  successorOf,
  withCaller,
} from './launcher-events';
import { evaluatePresent, type InFamily } from './launcher-health';
import { isDoubtful, memoryAfter } from './launcher-memory';

/** A change, a rollback and a hidden size. */
const MAX_EVENTS_AT_ONCE = 3;

/** Whether the listing of ACTIVE revisions would show any change to the launcher's target. */
function listingTellsAll({ launcher, target }: Launch, active: readonly number[] | undefined): boolean {
  if (target.state === 'unresolvable') return true;
  if (target.state === 'unread' || !active) return false;
  const pin = launcher.reference?.revision;
  if (pin === undefined) return target.state === 'missing' || active.length > 0;
  if (target.state !== 'found') return false;
  // An INACTIVE revision may yet be deleted, but not while a service runs it.
  return target.active ? active.includes(pin) : launcher.kind === 'service';
}

/** When to evaluate it again although nothing has changed: in every scan, when its schedule ends, or never. */
function recheckTime(launch: Launch, active: readonly number[] | undefined, now: number): number | undefined {
  if (hasEnded(launch.launcher, now)) return undefined;
  return listingTellsAll(launch, active) ? launch.launcher.endsAt : 0;
}

/** While alerts cannot be sent, a change waits in the launcher itself rather than be lost. */
function hasRoom({ failures }: WatchContext, row: LauncherRow | undefined): boolean {
  if (!row || roomForEvents(row.outbox) >= MAX_EVENTS_AT_ONCE) return true;
  failures.add(row.kind, outboxFull());
  return false;
}

/** What to go on remembering, if this read of it is not to be compared. */
function heldMemory(
  context: WatchContext,
  launcher: Launcher,
  row: LauncherRow | undefined,
): LauncherMemory | undefined {
  const memory = memoryIn(context, row);
  if (!memory) return undefined;
  if (isDoubtful(launcher, memory)) return { ...memory, doubted: true };
  return launcher.deletion === 'under way' || !hasRoom(context, row) ? memory : undefined;
}

/** What it needs now, to be stored. The scan is told what of that is worth a look at once. */
function needsAfter(
  { references, config, isBaseline, now }: WatchContext,
  launch: Launch,
  { stored, runs }: { readonly stored?: LauncherRow; readonly runs?: Runs },
  cache: RevisionCache | undefined,
): LauncherRow['needs'] {
  const isNew = !isBaseline && !stored?.memory;
  const key = launcherKey(launch.launcher);
  const needed = neededBy(launch, cache, now);
  if (!needed) return stored?.needs ?? (isNew ? { all: [] } : undefined);

  const all = checkedOf(needed, config);
  references.noteChange(key, stored?.needs?.all ?? (isNew ? [] : undefined), all);
  if (runs?.lack) references.noteLack(key, runs.lack);
  return { all, changedAt: changedAtOf(launch) };
}

export async function watchLauncher(
  context: WatchContext,
  { launcher, address }: ReadLauncher,
  ofFamily: InFamily = {},
): Promise<void> {
  const { cache, abandoned = [], sentAsFailing = [] } = ofFamily;
  const { aws, state, config, tasks } = context;
  const key = launcherKey(launcher);
  const wasKnown = state.summaries.has(key) && state.summaries.get(key)?.checked?.launcher !== DELETED;
  const stored = await context.state.loadAs('launcher', key);
  const launch = await launchOf(context, launcher, cache);
  // Read after the target, so that a schedule whose target was not read for having ended counts as ended.
  const now = aws.clock.now();
  const active = cache?.reader.listed;

  const held = heldMemory(context, launcher, stored);
  const asDeleted = memoryOfDeleted(context, stored);
  const past = {
    address,
    memory: asDeleted ?? memoryIn(context, stored),
    wasKnown,
    wasDeleted: asDeleted !== undefined,
    siblings: ofFamily.launchers,
  };
  const comparison = held ? undefined : await compareLauncher(context, launch, past, cache?.reader);
  const memory = comparison ? memoryAfter(comparison.memory, launch, comparison.change, { config, now }) : held;
  const own = memory?.abandoned?.revision;
  const inFamily = { ...launch, abandoned: own ? [own, ...abandoned] : abandoned, by: comparison?.change.by };
  const tags = launcher.tags ?? stored?.tags;
  const inProduction = isLauncherInProduction(
    context,
    { kind: launcher.kind, reference: launcher.reference, tags },
    ofFamily,
  );
  const present = await evaluatePresent(context, inFamily, { stored, memory, now, inProduction }, ofFamily);
  const evaluation = { ...present.evaluation, conditions: withinSizeLimit(present.evaluation.conditions) };
  const before = withSentFailures(stored ?? NO_ALERTS, evaluation, sentAsFailing, now);

  const family = familyRunBy(launcher, state.scope);
  const seenBefore = stored?.family === family ? stored?.highestSeen : undefined;
  await state.save(key, {
    type: 'launcher',
    kind: launcher.kind,
    address,
    family,
    highestSeen: cache && Math.max(seenBefore ?? 0, cache.reader.highestSeen),
    revision: launcher.reference?.revision,
    memory,
    runs: present.runs,
    needs: needsAfter(context, launch, { stored, runs: present.runs }, cache),
    tags,
    checked: launcherChecked(context, launcher, active),
    recheckAt: held || present.needsWatching ? 0 : recheckTime(launch, active, now),
    ...(await alertsAfter(context, key, before, evaluation, comparison && { ...comparison, inProduction })),
  });
  tasks.markCounted(launcher, present.uncounted);
  state.release(key);
}

/** Keeps the row of a launcher that is gone until nothing is left to send or to remember. */
async function saveRemains(
  context: WatchContext,
  key: string,
  row: LauncherRow,
  alerts: AlertState,
  deleted?: LauncherRow['deleted'],
): Promise<void> {
  const { state, version, now } = context;
  context.references.noteChange(key, row.needs?.all, []);
  if (row.memory) await state.own.update({ history: { lastDeletionAt: now } });
  if (!deleted && alerts.conditions.length + alerts.outbox.length === 0) return state.remove(key);

  const { kind, address, tags } = row;
  let recheckAt = alerts.conditions.length === 0 ? 0 : undefined;
  if (deleted) recheckAt = deleted.at + REMEMBERED_AFTER_DELETION;
  const checked = { version, launcher: DELETED };
  await state.save(key, { type: 'launcher', kind, address, tags, checked, recheckAt, deleted, ...alerts });
}

/** What to remember of a launcher that is gone. A one-time schedule is not worth it: there may be thousands a day. */
function remainsOf(context: WatchContext, row: LauncherRow): LauncherRow['deleted'] {
  const memory = memoryIn(context, row);
  if (!memory) return memoryOfDeleted(context, row) && row.deleted;
  if (isOneTime(memory.seen)) return undefined;
  return { at: context.now, memory: { ...memory, changeCount: memory.changeCount + 1, doubted: undefined } };
}

async function deletionOf(
  context: WatchContext,
  row: LauncherRow,
  memory: LauncherMemory,
  siblings: readonly Launcher[],
): Promise<LauncherComparison> {
  const { seen: launcher } = memory;
  const successor = await successorOf(context, launcher, memory, siblings);
  const deletion = comparisonOf({ launcher, edit: { type: 'deleted' }, successor }, memory, context.now);
  const inProduction = isLauncherInProduction(context, { ...launcher, tags: row.tags });
  return { ...withCaller(context, row.address, deletion), inProduction };
}

/** Its conditions resolve. `siblings` are the launchers of its family that this scan has read. */
export async function watchDeletedLauncher(
  context: WatchContext,
  key: string,
  siblings: readonly Launcher[],
): Promise<void> {
  const row = await context.state.loadAs('launcher', key);
  if (!row) return context.state.remove(key);
  const memory = memoryIn(context, row);
  if (memory && !hasRoom(context, row)) return;
  const comparison = memory && (await deletionOf(context, row, memory, siblings));
  const alerts = await alertsAfter(context, key, row, NOTHING_FOUND, comparison);
  await saveRemains(context, key, row, alerts, remainsOf(context, row));
}

/** Reports a launcher that was pointed at a family that is not watched. Gives false if it is the settings that changed. */
export async function watchDepartedLauncher(context: WatchContext, key: string, launcher: Launcher): Promise<boolean> {
  const row = await context.state.loadAs('launcher', key);
  const memory = memoryIn(context, row);
  if (!row || !memory || !context.config.watchesLauncherOf(memory.seen.reference?.family)) return false;
  if (!hasRoom(context, row)) return true;
  const launch: Launch = { launcher, target: { state: 'unresolvable' } };
  const comparison = await compareLauncher(context, launch, { address: row.address, memory, wasKnown: true });
  // Nobody knows whether its conditions are over, so they go without a resolution.
  const before = { conditions: [], outbox: row.outbox };
  await saveRemains(context, key, row, await alertsAfter(context, key, before, NOTHING_FOUND, comparison));
  return true;
}
