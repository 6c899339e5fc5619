// Works out, from the survey and the index, what a scan has to evaluate, and in which order.
import { startAnywhere } from '../../../aws/client/scope-client';
import { coversAllLaunchers, familyRunBy, type Survey, usersByFamily } from '../../../aws/inventory/survey';
import type { ReadLauncher } from '../../../core/kinds/shared/kind';
import { type Launcher, launchersByFamily } from '../../../core/launcher/launcher';
import { type Affected, affectedBy, type Usage } from '../../../core/launcher/usage';
import { mayHaveFailed } from '../../../core/task/stopped-task';
import { nameInArn } from '../../../core/util/arn';
import { groupBy, interleave, lazy, unique } from '../../../core/util/collections';
import { familyKey, familyOfKey, isFamilyKey, isSharedKey, launcherArnOfKey, launcherKey } from '../../state/keys';
import type { Checked } from '../../state/rows';
import { hasChanged, launcherHash, listingMark, needsEvaluation } from '../shared/checked';
import type { WatchContext } from '../shared/context';
import { giveWayTime } from '../shared/rounds';
import { hintedRevisions } from './unlisted-revisions';

interface StoredUser {
  readonly family: string;
  readonly user: Affected;
}

function unreadUsers({ state }: WatchContext, { reading }: Survey): StoredUser[] {
  const users: StoredUser[] = [];
  for (const [key, { launcher }] of state.summaries) {
    if (launcher?.family === undefined || reading.resources.has(launcher.address)) continue;
    const resource = launcherArnOfKey(key);
    const name = nameInArn(resource);
    const { kind, family, revision = 'newest' } = launcher;
    users.push({ family, user: { kind, name, resource, revision } });
  }
  return users;
}

/** What runs each family: the launchers that this scan read, and those that it passed over, from the index. */
function usageByFamily(context: WatchContext, survey: Survey): (family: string) => Usage {
  const launchers = survey.reading.all.map(({ launcher }) => launcher);
  const read = usersByFamily(launchers, context.state.scope);
  const unread = groupBy(unreadUsers(context, survey), ({ family }) => family);
  const isComplete = survey.knowsOtherLaunchers ?? coversAllLaunchers(survey);
  return (family) => {
    const fromAccount = affectedBy(family, read.get(family) ?? [], context.now);
    const fromIndex = (unread.get(family) ?? []).map(({ user }) => user);
    return { affected: [...fromAccount, ...fromIndex], isComplete };
  };
}

export interface FamilyTask {
  readonly type: 'family';
  readonly family: string;
  /** Its ACTIVE revisions. Absent if the listing did not cover it. */
  readonly active?: readonly number[];
  /** All that run it, of the launchers that were read. */
  readonly launchers: readonly Launcher[];
  /** The same, with those that were not read. */
  readonly usage: Usage;
  /** Those of them that need evaluating. */
  readonly due: readonly ReadLauncher[];
  /** The revision that each of its launchers is pinned to, read or not; undefined for one that follows the newest. */
  readonly pins: ReadonlySet<number | undefined>;
  /** The revisions that events name; undefined for an event that gives no number. */
  readonly hinted: readonly (number | undefined)[];
  /** No turn starts after this time, so that waiting hints get theirs. */
  readonly giveWayAt: number;
}

export type Task =
  | FamilyTask
  // A launcher whose definition is out of sight.
  | { readonly type: 'launcher'; readonly read: ReadLauncher }
  | { readonly type: 'deleted launcher'; readonly key: string; readonly siblings: readonly Launcher[] }
  | { readonly type: 'unwatched'; readonly key: string; readonly launcher?: Launcher };

/** Each gets an equal share of a scan that is short of time. */
type Queue = 'changed' | 'new and in use' | 'new' | 'recheck';
const QUEUES: readonly Queue[] = ['changed', 'new and in use', 'new', 'recheck'];

interface QueuedTask {
  readonly queue: Queue;
  readonly task: Task;
}

/** The `launcher` hash of one that AWS says is gone. */
export const DELETED = 'deleted';

export function launcherChecked({ version }: WatchContext, launcher: Launcher, active?: readonly number[]): Checked {
  return { version, launcher: launcherHash(launcher), listing: listingMark(active, launcher.reference?.revision) };
}

function storedPins(
  { state }: WatchContext,
  readKeys: ReadonlySet<string>,
): Map<string | undefined, (number | undefined)[]> {
  const unread = [...state.summaries].flatMap(([key, { launcher }]) =>
    launcher && !readKeys.has(key) ? [launcher] : [],
  );
  const byFamily = groupBy(unread, ({ family }) => family);
  return new Map([...byFamily].map(([family, launchers]) => [family, launchers.map(({ revision }) => revision)]));
}

function planFamily(
  context: WatchContext,
  known: Omit<FamilyTask, 'type' | 'due' | 'pins'>,
  reads: readonly ReadLauncher[],
  otherPins: readonly (number | undefined)[],
): QueuedTask[] {
  const { state, tasks, version, now } = context;
  const { family, active, hinted } = known;
  const summary = state.summaries.get(familyKey(family));
  const checked = { version, listing: listingMark(active) };
  const exists = summary !== undefined || Boolean(active?.length);
  const mayHaveUnlisted = hinted.some((number = Infinity) => number > (summary?.cursor ?? 0));
  const isFamilyDue = active !== undefined && (mayHaveUnlisted || (exists && needsEvaluation(summary, checked, now)));

  const checks = reads.map((read) => ({
    read,
    stored: state.summaries.get(launcherKey(read.launcher)),
    current: launcherChecked(context, read.launcher, active),
  }));
  const changed = checks.filter(
    ({ read, stored, current }) => needsEvaluation(stored, current, now) || tasks.of(read.launcher).length > 0,
  );
  if (!isFamilyDue && changed.length === 0) return [];
  // What is open for a launcher may turn on its family's services: one may take over its work, or have other tags.
  const hasServiceChanged = changed.some(
    ({ read, stored, current }) => read.launcher.kind === 'service' && hasChanged(stored, current),
  );
  const isChanged = new Set(changed);
  const due = checks.filter((check) => isChanged.has(check) || (hasServiceChanged && check.stored?.open === true));

  const pins = new Set([...otherPins, ...reads.map(({ launcher }) => launcher.reference?.revision)]);
  const task: Task = { type: 'family', ...known, due: due.map(({ read }) => read), pins };
  if (!summary) return [{ task, queue: reads.length > 0 ? 'new and in use' : 'new' }];
  const hasNewRevision = (active?.[0] ?? 0) > (summary.cursor ?? Infinity);
  const hasFailures = due.some(({ read }) => tasks.of(read.launcher).some(({ task }) => mayHaveFailed(task)));
  const hasNews = hasNewRevision || hasFailures || due.some(({ stored, current }) => hasChanged(stored, current));
  return [{ task, queue: hasNews ? 'changed' : 'recheck' }];
}

function planFamilies(context: WatchContext, survey: Survey, watched: readonly ReadLauncher[]): QueuedTask[] {
  const { listing, reading } = survey;
  const { state, config, now } = context;
  const byFamily = groupBy(watched, ({ launcher }) => familyRunBy(launcher, state.scope));
  const allRead = reading.all.map(({ launcher }) => launcher);
  const users = usersByFamily(allRead, state.scope);
  const otherPins = storedPins(context, new Set(watched.map(({ launcher }) => launcherKey(launcher))));
  const usageOf = usageByFamily(context, survey);
  const launched = [...byFamily.keys()].filter((family) => family !== undefined);
  const stored = [...state.summaries.keys()].filter(isFamilyKey).map(familyOfKey).filter(config.watches);
  const hinted = hintedRevisions(context);
  const giveWayAt = giveWayTime(context);

  const families = unique([...launched, ...(listing?.families ?? []), ...stored, ...hinted.keys()]).flatMap(
    (family) => {
      const known = {
        family,
        active: listing?.active(family),
        launchers: users.get(family) ?? [],
        usage: usageOf(family),
        hinted: hinted.get(family) ?? [],
        giveWayAt,
      };
      return planFamily(context, known, byFamily.get(family) ?? [], otherPins.get(family) ?? []);
    },
  );
  const unresolvable = (byFamily.get(undefined) ?? []).filter(({ launcher }) =>
    needsEvaluation(state.summaries.get(launcherKey(launcher)), launcherChecked(context, launcher), now),
  );
  return [
    ...families,
    ...unresolvable.map((read): QueuedTask => ({ queue: 'changed', task: { type: 'launcher', read } })),
  ];
}

/** The rows of what is deleted or no longer watched. Only a resource that was read can be found deleted. */
function planLeftovers(context: WatchContext, survey: Survey, watched: readonly ReadLauncher[]): QueuedTask[] {
  const { state, config, version, now } = context;
  const read = new Map(survey.reading.all.map(({ launcher }) => [launcherKey(launcher), launcher]));
  const byFamily = lazy(() => launchersByFamily([...read.values()]));
  const watchedKeys = new Set(watched.map(({ launcher }) => launcherKey(launcher)));
  return [...state.summaries].flatMap(([key, summary]): QueuedTask[] => {
    const { launcher } = summary;
    if (watchedKeys.has(key) || isSharedKey(key)) return [];
    const isUnwatched = launcher
      ? read.has(key) || !survey.coverage.has(launcher.kind)
      : !config.watches(familyOfKey(key));
    if (isUnwatched) return [{ queue: 'recheck', task: { type: 'unwatched', key, launcher: read.get(key) } }];
    const wasRead = launcher && survey.reading.resources.has(launcher.address);
    if (!wasRead || !needsEvaluation(summary, { version, launcher: DELETED }, now)) return [];
    const siblings = byFamily().get(launcher.family ?? '') ?? [];
    return [{ queue: 'changed', task: { type: 'deleted launcher', key, siblings } }];
  });
}

export function planTasks(context: WatchContext, survey: Survey): Task[] {
  const { config, now } = context;
  const watched = survey.reading.all.filter(({ launcher }) => config.watchesLauncherOf(launcher.reference?.family));
  const queued = [...planFamilies(context, survey, watched), ...planLeftovers(context, survey, watched)];
  const byQueue = groupBy(queued, ({ queue }) => queue);
  const queues = QUEUES.map((queue) => startAnywhere(byQueue.get(queue) ?? [], now));
  return interleave(queues).map(({ task }) => task);
}
