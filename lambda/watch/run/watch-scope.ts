// One whole scan of one scope, from start to end.
import { concurrently } from '../../../aws/client/timing';
import { surveyScope } from '../../../aws/inventory/survey';
import type { Config } from '../../../core/settings/config';
import { DEFAULTS } from '../../../core/settings/values';
import type { Scope } from '../../../core/util/arn';
import { type Condition, isOpen } from '../../state/conditions';
import { Inbox, type StoredHint } from '../../state/hints';
import { isResourceKey, isSharedKey } from '../../state/keys';
import { ScopeState } from '../../state/scope-state';
import { openKeys } from '../../state/summary';
import type { Table } from '../../state/table';
import { isHolding } from '../alerts/burst';
import { sendFleetAlerts } from '../alerts/fleet-alerts';
import { noteSubscribers, serveLateSubscribers } from '../alerts/late-subscribers';
import { sendAll, sendWaiting } from '../alerts/outbox';
import { watchRoles } from '../launcher/watch-role';
import { recordVersions, settleRounds, surveyMemory, withoutSkippedKinds } from '../plan/bookmarks';
import { planTasks } from '../plan/plan';
import { rereadLaunchers } from '../plan/reread';
import { watchReferences } from '../references/watch-references';
import { retryDeniedReads, type ScanOutcome, scopeRowAfter } from '../scope/scope-health';
import type { Watch, WatchContext, WatchResult } from '../shared/context';
import { periodsNow } from '../shared/history-start';
import { journalNow } from '../shared/journal';
import { giveWayTime } from '../shared/rounds';
import { runTasks } from './run-tasks';
import { makeContext, resultOf } from './start';

function isMutedOtherwise(condition: Condition, config: Config, now: number): boolean {
  const { muted: before, ...finding } = condition.finding;
  const after = config.apply(finding, now)?.muted;
  return Boolean(before) !== Boolean(after) || before?.until !== after?.until;
}

/** `mutesVersion` changes whenever those mutes do. */
async function recheckMuted({ state, config, now }: WatchContext, mutesVersion: string | undefined): Promise<void> {
  if (state.own.row.progress.mutesVersion === mutesVersion) return;
  await concurrently(openKeys(state.summaries), async (key) => {
    const row = await state.load(key);
    const isAffected = row?.conditions.filter(isOpen).some((condition) => isMutedOtherwise(condition, config, now));
    if (row && isAffected) await state.save(key, { ...row, recheckAt: 0 });
  });
  await state.own.update({ progress: { mutesVersion } });
}

function dueSharedKeys({ state, now }: WatchContext): string[] {
  const due = [...state.summaries].filter(
    ([key, { recheckAt = Infinity }]) => isSharedKey(key) && !isResourceKey(key) && recheckAt <= now,
  );
  return due.map(([key]) => key);
}

/** Reads the account, and stores each family and launcher with the alerts that it raises. */
async function readAndEvaluate(context: WatchContext): Promise<ScanOutcome> {
  const deadline = Math.min(context.aws.deadline, giveWayTime(context));
  const surveying = { ...context, aws: { ...context.aws, deadline } };
  const survey = await surveyScope(surveying, context.tasks.reading, surveyMemory(context.state));
  if (!survey) return { backlog: 0 };
  const rereadAfter = await rereadLaunchers(surveying, survey);
  await context.tasks.assign(survey.reading, (kind) => survey.coverage.get(kind)?.isWhole === true);
  const backlog = await runTasks(context, planTasks(context, survey));
  await context.tasks.saveSeen();
  await watchRoles(context, context.hints, dueSharedKeys(context));
  const references = await watchReferences(context, () => sendWaiting(context));
  recordVersions(context, survey);
  await retryDeniedReads(context, survey.listing?.families[0]);
  return { ...settleRounds(context, survey, backlog), rereadAfter, references, backlog };
}

/** A whole scan does not follow them, but they say who changed a launcher, and which calls were refused. */
async function waitingHints({ table, config }: Watch, { scope }: ScopeState, now: number): Promise<StoredHint[]> {
  const { events = DEFAULTS.events } = config.settings;
  return events ? (await Inbox.load(table, scope, now)).hints : [];
}

export async function scanAndSend(watch: Watch, state: ScopeState, now: number, requestedAt = 0): Promise<WatchResult> {
  const { config, countSubscribers, isHome, listingFailure } = watch;
  await state.loadIndex();
  const hints = await waitingHints(watch, state, now);
  const context = makeContext(watch, state, now, { hints, followed: [] });

  // The start of history must be stored before anything is judged by it.
  const { periods, journal } = state.own.row.history;
  const { version } = state.own.row.progress;
  const isNewVersion = version !== context.version;
  if (isNewVersion) state.forgetVersions();
  await state.own.update({
    history: {
      periods: periodsNow(periods, config.settings.families, now),
      journal: journalNow(journal, config.settings, now),
    },
    progress: {
      // If this scan dies and the settings are then changed back, they must still count as new.
      version: isNewVersion ? undefined : version,
      caughtUpAt: withoutSkippedKinds(context),
    },
  });
  await recheckMuted(context, watch.mutesVersion);
  const fleetProblem = isHome ? await sendFleetAlerts(watch, context.origin, requestedAt) : undefined;
  // What is held back for a burst goes with this scan's own findings, in one message.
  if (!isHolding(state.own.row.delivery.burst, now)) await sendWaiting(context);
  if (countSubscribers) await serveLateSubscribers(context, countSubscribers, isHome);

  const outcome = await readAndEvaluate(context);
  if (listingFailure) context.failures.report(listingFailure);
  if (countSubscribers && context.isBaseline) await noteSubscribers(context, countSubscribers);
  await state.own.update(scopeRowAfter(context, outcome, isHome));

  const problem = (await sendAll(context)) ?? fleetProblem;
  await state.close({ progress: { version: context.version }, health: { undelivered: problem !== undefined } });
  // The request for these hints may have been lost, or may have come while the scope was locked.
  return { ...resultOf(context, problem, hints.length > 0 ? now : undefined), isWhole: true };
}

/** Gives undefined for a request older than the start of the last complete scan, which has answered it already. */
export async function watchScope(watch: Watch, requestedAt: number): Promise<WatchResult | undefined> {
  const { scope, clock } = watch.aws;
  const now = clock.now();
  const state = await ScopeState.open(watch.table, scope, now);
  const { completeAt = 0 } = state.own.row.progress;
  if (requestedAt < completeAt && completeAt <= now) return undefined;
  return state.unlockingOnError(clock, () => scanAndSend(watch, state, now, requestedAt));
}

/** Ends the history of a scope that has left the settings, so that it replays nothing if it comes back. */
export async function stopWatching(table: Table, scope: Scope, now: number): Promise<void> {
  const { own } = await ScopeState.open(table, scope, now);
  if (own.row.history.periods.length > 0) {
    await own.update({ history: { periods: [] }, progress: { caughtUpAt: {}, bookmarks: {} } });
  }
}
