// A scan of only what hints point at. It shares the rules, rows and outbox of the scheduled scan, and none of its bookmarks.
import type { HintSubject } from '../../../core/events/hint';
import { concurrently } from '../../../scan/concurrently';
import { LauncherReading } from '../../../scan/launcher-reading';
import type { StoredHint } from '../../state/hint-rows';
import type { WatchContext } from '../context';
import { readFailedTasks, watchFailedTasks } from '../failed-tasks';
import { planTasks } from '../plan';
import { runTasks } from '../run-tasks';
import { surveyMemory } from '../survey-memory';
import { heldResolutions, sendOrHold } from './hold';
import type { Inbox } from './inbox';
import { progressOf, wasFound } from './progress';
import { isWorthReading, surveySubjects } from './survey';

/** After each miss, how long to wait before following a hint again. Then it is left to the schedule. */
const RETRY_DELAYS = [10_000, 45_000];

/** Gives the subjects that were not found, or could not be read. */
async function scanSubjects(context: WatchContext, all: readonly HintSubject[]): Promise<HintSubject[]> {
  const { account, failures, state } = context;
  const before = progressOf(state);
  const known = new Set(before.launchers.keys());
  const subjects = all.filter((subject) => isWorthReading(context, subject, known));
  if (subjects.length === 0) return [];
  await failures.attempt('account', () => account.signIn());
  if (failures.affect('account')) return subjects;

  const reading = new LauncherReading(context, surveyMemory(state).addressesById);
  const taskSubjects = subjects.filter((subject) => subject.type === 'task');
  const { failed, unread } = await readFailedTasks(context, reading, taskSubjects);

  const failingFamilies = failed.map(({ family }): HintSubject => ({ type: 'family', family }));
  const survey = await surveySubjects(context, reading, [...subjects, ...failingFamilies]);
  await runTasks(context, planTasks(context, survey));
  const unjudged = await watchFailedTasks(context, failed);
  if (failures.deniedActions.size > 0) await state.own.update({ hasDeniedReads: true });
  if (failures.all.length > 0) return subjects;

  const after = progressOf(state);
  return subjects.filter((subject) => {
    if (subject.type === 'task') return unread.has(subject.task) || unjudged.has(subject.task);
    return subject.type !== 'scope' && !wasFound(state, subject, before, after);
  });
}

async function settleHint(inbox: Inbox, hint: StoredHint, isMiss: boolean, now: number): Promise<void> {
  const delay = RETRY_DELAYS[hint.misses];
  if (!isMiss || delay === undefined) return inbox.remove(hint);
  return inbox.update(hint, { dueAt: now + delay, misses: hint.misses + 1 });
}

/** Gives the reason, if alerts could not be sent. */
export async function followHints(
  context: WatchContext,
  inbox: Inbox,
  hints: readonly StoredHint[],
): Promise<string | undefined> {
  const subjects = hints.map(({ subject }) => subject);
  const missed = await scanSubjects(context, [...subjects, ...heldResolutions(context)]);
  const { problem, burst } = await sendOrHold(context);
  await context.state.close({ burst });

  const now = context.account.clock.now();
  await concurrently(hints, (hint) =>
    settleHint(inbox, hint, problem !== undefined || missed.includes(hint.subject), now),
  );
  return problem;
}
