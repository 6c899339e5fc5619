// A role's part of a scan: the RunTask calls that were refused under it, and whether its launchers have started a task since.
//
// Every scan counts the refusals that wait as hints. Counting one again changes nothing.
import { concurrently } from '../../../aws/client/timing';
import { latestStartIn, readStarts } from '../../../aws/tasks/latest-start';
import { evaluate } from '../../../core/engine/evaluate';
import type { Hint, RefusalSubject } from '../../../core/events/hint';
import type { LauncherSnapshot } from '../../../core/launcher/change';
import { hasEnded } from '../../../core/launcher/launcher';
import { isAnyInProduction } from '../../../core/settings/production';
import {
  callsSinceStart,
  isEnoughRefused,
  lastTwoCalls,
  launchCluster,
  type RefusalReason,
  type RefusedLaunch,
  withoutRolePath,
} from '../../../core/task/refusal';
import { fitsStarter } from '../../../core/task/starter';
import { unique } from '../../../core/util/collections';
import { digest } from '../../../core/util/json';
import { latest, MINUTE } from '../../../core/util/time';
import { callsIn } from '../../state/hints';
import { arnOfSharedKey, isSharedKey, markOfKey, sharedKey } from '../../state/keys';
import { NO_ALERTS, type RoleRow, type StoredRefusal } from '../../state/rows';
import { alertStateAfter, type WatchContext } from '../shared/context';
import { isLauncherInProduction } from '../shared/owners';

/** So that the row fits one item. Further refusals join the last. */
const MAX_REFUSALS = 20;

/** Refusals that follow each other this closely are a flood. */
const FLOOD_GAP = MINUTE;

const EMPTY_ROLE: RoleRow = { type: 'role', ...NO_ALERTS, refusals: [] };

interface Caller {
  readonly mark: string;
  readonly launcher: LauncherSnapshot;
  readonly lastStartAt?: number;
}

/** Leaves out those that are switched off or deleted. */
async function loadCallers({ state, now }: WatchContext, keys: readonly string[]): Promise<Caller[]> {
  await concurrently(keys, (key) => state.load(key));
  const callers: Caller[] = [];
  for (const key of keys) {
    const row = await state.loadAs('launcher', key);
    const launcher = row?.memory?.seen;
    if (!launcher?.enabled || hasEnded(launcher, now)) continue;
    callers.push({ mark: markOfKey(key), launcher, lastStartAt: row?.runs?.lastStartAt });
  }
  return callers;
}

/** The launchers that may have made the call. With none, it was somebody's own code. */
async function callersOf(context: WatchContext, { role, family, cluster, starter }: RefusalSubject): Promise<Caller[]> {
  const wanted = withoutRolePath(role);
  const keys: string[] = [];
  for (const [key, { launcher, role: own }] of context.state.summaries) {
    if (!launcher || own !== wanted || (starter && !fitsStarter(starter, launcher))) continue;
    if (family === undefined || (launcher.family ?? family) === family) keys.push(key);
  }
  const callers = await loadCallers(context, keys);
  return callers.filter(({ launcher }) => cluster === undefined || (launchCluster(launcher) ?? cluster) === cluster);
}

/** A call joins the refusal that shares a launcher with it, so that one launcher is in one finding. */
function withCall(
  refusals: readonly StoredRefusal[],
  hint: Hint,
  reason: RefusalReason,
  callers: readonly Caller[],
): StoredRefusal[] {
  const marks = new Set(callers.map(({ mark }) => mark));
  const joined =
    refusals.find(({ launchers }) => launchers.some((mark) => marks.has(mark))) ?? refusals[MAX_REFUSALS - 1];
  const launchers = unique([...(joined?.launchers ?? []), ...marks]).sort();
  const calls = lastTwoCalls([...(joined?.calls ?? []), ...callsIn(hint)]);
  if (!joined) return [...refusals, { id: digest(launchers, 8), reason, calls, launchers }];

  const isNewest = calls[0]?.eventId === hint.eventId;
  const updated = { ...joined, reason: isNewest ? reason : joined.reason, calls, launchers };
  return refusals.map((refusal) => (refusal === joined ? updated : refusal));
}

type CheckedRefusal = RefusedLaunch & { readonly refusal: StoredRefusal };

/** Tasks are read only while the finding is open, or would be. */
async function checkStarts(
  context: WatchContext,
  role: string,
  row: RoleRow,
  stored: StoredRefusal,
): Promise<CheckedRefusal> {
  const { state, tasks } = context;
  const marks = new Set(stored.launchers);
  const callers = await loadCallers(
    context,
    [...state.summaries.keys()].filter((key) => marks.has(markOfKey(key))),
  );
  const launchers = callers.map(({ launcher }) => launcher);
  const isOpen = row.conditions.some(
    ({ state, finding }) => state === 'firing' && finding.key.endsWith(`/${stored.id}`),
  );
  const known = [
    stored.lastStartAt,
    latestStartIn(tasks.reading.tasks, launchers),
    ...callers.map(({ lastStartAt }) => lastStartAt),
  ];
  const refusal = { ...stored, lastStartAt: latest(known) };
  if (!isEnoughRefused(refusal, isOpen)) return { role, refusal, launchers, isOpen, areStartsKnown: false };

  const starts = await readStarts(context, tasks.reading, launchers, refusal.calls[0]?.at ?? 0);
  const lastStartAt = latest([refusal.lastStartAt, starts.lastStartAt]);
  return { role, refusal: { ...refusal, lastStartAt }, launchers, isOpen, areStartsKnown: starts.areKnown };
}

/** Nobody knows whether the refusal of launchers that are no longer watched is over, so it goes without a resolution. */
async function withoutUnwatched({ state }: WatchContext, row: RoleRow): Promise<RoleRow> {
  const keysByMark = new Map([...state.summaries.keys()].map((key) => [markOfKey(key), key]));
  async function isWatched(mark: string): Promise<boolean> {
    const launcher = await state.loadAs('launcher', keysByMark.get(mark) ?? '');
    return (launcher?.memory ?? launcher?.deleted) !== undefined;
  }

  const dropped: StoredRefusal[] = [];
  for (const refusal of row.refusals) {
    const watched = await Promise.all(refusal.launchers.map(isWatched));
    if (!watched.includes(true)) dropped.push(refusal);
  }
  const conditions = row.conditions.filter(({ finding }) => !dropped.some(({ id }) => finding.key.endsWith(`/${id}`)));
  return { ...row, conditions, refusals: row.refusals.filter((refusal) => !dropped.includes(refusal)) };
}

async function watchRole(context: WatchContext, role: string): Promise<void> {
  const { state, config, hints } = context;
  const key = sharedKey(role);
  const stored = await state.loadAs('role', key);
  const row = stored ? await withoutUnwatched(context, stored) : EMPTY_ROLE;

  let all = row.refusals;
  for (const hint of hints) {
    const { subject } = hint;
    if (subject.type !== 'refusal' || subject.role !== role) continue;
    const callers = await callersOf(context, subject);
    if (callers.length > 0) all = withCall(all, hint, subject.reason, callers);
  }
  const checked: CheckedRefusal[] = [];
  for (const refusal of config.isOff('launch-refused') ? [] : all) {
    checked.push(await checkStarts(context, role, row, refusal));
  }

  const evaluations = checked.map((refused) => {
    const inProduction = isAnyInProduction(
      refused.launchers.map((launcher) => isLauncherInProduction(context, launcher)),
    );
    return evaluate({ scope: state.scope, refusals: [refused], inProduction }, config);
  });
  const conditions = evaluations.flatMap((one) => one.conditions);
  const undecided = evaluations.flatMap((one) => one.undecided);
  const alerts = alertStateAfter(context, key, row, { conditions, undecided, events: [] });
  const refusals = checked
    .filter(({ refusal, launchers }) => launchers.length > 0 && callsSinceStart(refusal).length > 0)
    .map(({ refusal }) => refusal);
  if (refusals.length + alerts.conditions.length + alerts.outbox.length === 0) return state.remove(key);
  const isWatched = refusals.length > 0 || alerts.conditions.length === 0;
  await state.save(key, { type: 'role', ...alerts, refusals, recheckAt: isWatched ? 0 : undefined });
}

/** Evaluates the roles that the hints name, and those among the rows with these keys. Call it after the launchers are stored. */
export async function watchRoles(
  context: WatchContext,
  hints: readonly Hint[],
  keys: readonly string[],
): Promise<void> {
  const hinted = hints.flatMap(({ subject }) => (subject.type === 'refusal' ? subject.role : []));
  const stored: string[] = [];
  for (const key of keys.filter(isSharedKey)) {
    const row = await context.state.load(key);
    if (!row) await context.state.remove(key);
    else if (row.type === 'role') stored.push(arnOfSharedKey(key));
  }
  await concurrently(unique([...hinted, ...stored]), (role) => watchRole(context, role), context.aws.concurrency);
}

/** No watched launcher can have made the call, as far as the index shows. */
export const isNobodys = async (context: WatchContext, subject: RefusalSubject): Promise<boolean> =>
  (await callersOf(context, subject)).length === 0;

/** Whether the next refusal like this one would open a finding, and is not just one more of a flood. */
export async function awaitsNextRefusal(
  { state }: WatchContext,
  hint: Hint,
  { role }: RefusalSubject,
): Promise<boolean> {
  const row = await state.loadAs('role', sharedKey(role));
  const refusal = row?.refusals.find(({ calls }) => calls.some(({ eventId }) => eventId === hint.eventId));
  if (!refusal || isEnoughRefused(refusal, false)) return false;
  return hint.at - (refusal.calls[1]?.at ?? -Infinity) > FLOOD_GAP;
}
