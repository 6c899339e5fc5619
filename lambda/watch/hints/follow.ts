// A scan of only what hints point at. It shares the rules, rows and outbox of the scheduled scan, and none of its bookmarks.
import { concurrently } from '../../../aws/client/timing';
import { LauncherReading } from '../../../aws/inventory/launcher-reading';
import type { FamilySubject, HintSubject, LauncherSubject } from '../../../core/events/hint';
import { nameInArn } from '../../../core/util/arn';
import { MINUTE } from '../../../core/util/time';
import type { Inbox, StoredHint } from '../../state/hints';
import { familyKey, familyOfKey, isFamilyKey } from '../../state/keys';
import { parkHints } from '../../state/parked-hints';
import type { ScopeState } from '../../state/scope-state';
import { heldResolutions, sendOrHold } from '../alerts/burst';
import { awaitsNextRefusal, isNobodys, watchRoles } from '../launcher/watch-role';
import { surveyMemory } from '../plan/bookmarks';
import { planTasks } from '../plan/plan';
import { watchChangedReferences } from '../references/watch-references';
import { runTasks } from '../run/run-tasks';
import type { WatchContext } from '../shared/context';
import { isSettled, isUncounted, readHintedTasks, readTasksOfTroubled } from './failed-tasks';
import { isWorthReading, surveySubjects } from './survey';

/** What the index held at one moment. */
export interface Progress {
  readonly cursors: ReadonlyMap<string, number | undefined>;
  /** The hashes of each resource's launchers, by its address. */
  readonly launchers: ReadonlyMap<string, string>;
}

function progressOf({ summaries }: ScopeState): Progress {
  const cursors = new Map<string, number | undefined>();
  const launchers = new Map<string, string>();
  for (const [key, { cursor, launcher, checked }] of summaries) {
    if (isFamilyKey(key)) cursors.set(familyOfKey(key), cursor);
    if (launcher) {
      launchers.set(launcher.address, `${launchers.get(launcher.address) ?? ''} ${checked?.launcher ?? ''}`);
    }
  }
  return { cursors, launchers };
}

function wasFound(
  state: ScopeState,
  subject: FamilySubject | LauncherSubject,
  before: Progress,
  after: Progress,
): boolean {
  if (subject.type === 'launcher') {
    return before.launchers.get(subject.address) !== after.launchers.get(subject.address);
  }
  if (subject.isRemoval) return true;
  const isUnsettled = state.summaries.get(familyKey(subject.family))?.recheckAt === 0;
  const wanted = subject.revision ?? (before.cursors.get(subject.family) ?? 0) + 1;
  return !isUnsettled && (after.cursors.get(subject.family) ?? 0) >= wanted;
}

/** After each miss, how long to wait before following a hint again. Then it is left to the schedule. */
const RETRY_DELAYS = [10_000, 45_000];
/** For a hint that the schedule cannot stand in for, until it expires. */
const OWED_RETRY_DELAY = 5 * MINUTE;

/** The hints that are read, and whose alerts are sent, together. */
export interface HintRound extends WatchContext {
  readonly inbox: Inbox;
  readonly followed: readonly StoredHint[];
}

/** Gives the subjects that were not found, or could not be read. */
async function scanSubjects(context: WatchContext, all: readonly HintSubject[]): Promise<HintSubject[]> {
  const { aws, failures, state, tasks } = context;
  const before = progressOf(state);
  const known = new Set(before.launchers.keys());
  const subjects = all.filter((subject) => isWorthReading(context, subject, known));
  if (subjects.length === 0) return [];
  await failures.attempt('account', () => aws.signIn());
  if (failures.leftUnread('account')) return subjects;

  const reading = new LauncherReading(context, surveyMemory(state).addressesById);
  await readHintedTasks(context, reading, subjects);
  const survey = await surveySubjects(context, reading, subjects);
  await readTasksOfTroubled(context, reading);
  await runTasks(context, planTasks(context, survey));
  await tasks.saveSeen();
  await watchChangedReferences(context);
  if (failures.deniedActions.size > 0) await state.own.update({ health: { hasDeniedReads: true } });
  if (failures.all.some(({ cause }) => cause !== 'time')) return subjects;

  const after = progressOf(state);
  // A task may have been evaluated before the launchers of its family were stored.
  const wasCutShort = failures.all.length > 0;
  return subjects.filter((subject) => {
    if (subject.type === 'task') return wasCutShort || isUncounted(context, subject);
    return (subject.type === 'family' || subject.type === 'launcher') && !wasFound(state, subject, before, after);
  });
}

/** Gives the refusals that are worth another try: a read failed, or their launcher may be too new for the index. */
async function scanRefusals(round: HintRound, held: readonly string[]): Promise<HintSubject[]> {
  await watchRoles(round, round.followed, held);
  const missed: HintSubject[] = [];
  for (const { subject } of round.followed) {
    if (subject.type !== 'refusal') continue;
    if (round.failures.all.length > 0 || (await isNobodys(round, subject))) missed.push(subject);
  }
  return missed;
}

/** What has to be read to evaluate a family's or a launcher's row. */
function subjectsOfKey({ state }: WatchContext, key: string): HintSubject[] {
  const launcher = state.summaries.get(key)?.launcher;
  if (launcher) return [{ type: 'launcher', kind: launcher.kind, address: launcher.address }];
  return isFamilyKey(key) ? [{ type: 'family', family: familyOfKey(key) }] : [];
}

/**
 * Whether the schedule would not find what it names: a revision that could not be read and may not be ACTIVE, or a
 * refusal whose launcher may not have been read yet.
 */
function isOwed({ failures, state }: WatchContext, { subject }: StoredHint): boolean {
  if (subject.type === 'refusal') return state.own.row.health.lastScan?.complete !== true;
  if (subject.type !== 'family' || subject.revision === undefined || !failures.leftUnread('definitions')) return false;
  return subject.revision > (state.summaries.get(familyKey(subject.family))?.cursor ?? 0);
}

async function settleHint(round: HintRound, hint: StoredHint, isMiss: boolean): Promise<void> {
  const { inbox, aws } = round;
  const lastResort = isOwed(round, hint) ? OWED_RETRY_DELAY : undefined;
  const delay = RETRY_DELAYS[hint.misses] ?? lastResort;
  if (!isMiss || delay === undefined) return inbox.remove(hint);
  return inbox.update(hint, { dueAt: aws.clock.now() + delay, misses: hint.misses + 1 });
}

/** Those of which more would change nothing soon. A scan that could not read all cannot tell. */
async function hintsToPark(round: HintRound): Promise<StoredHint[]> {
  const { followed, failures, tasks } = round;
  const settled: StoredHint[] = [];
  if (failures.all.length > 0) return settled;
  for (const hint of followed) {
    const { subject } = hint;
    if (subject.type === 'refusal' && !(await awaitsNextRefusal(round, hint, subject))) settled.push(hint);
    if (subject.type !== 'task' || tasks.reading.unread.has(nameInArn(subject.task))) continue;
    if (await isSettled(round, subject)) settled.push(hint);
  }
  return settled;
}

/** Gives the reason, if alerts could not be sent. */
export async function followHints(round: HintRound): Promise<string | undefined> {
  const { followed, state } = round;
  const subjects = followed.map(({ subject }) => subject);
  const held = heldResolutions(round);
  const missed = await scanSubjects(round, [...subjects, ...held.flatMap((key) => subjectsOfKey(round, key))]);
  missed.push(...(await scanRefusals(round, held)));
  const { problem, burst } = await sendOrHold(round);
  await state.close({ delivery: { burst } });

  await parkHints(round.table, state.scope, await hintsToPark(round), round.now);
  await concurrently(followed, (hint) =>
    settleHint(round, hint, problem !== undefined || missed.includes(hint.subject)),
  );
  return problem;
}
