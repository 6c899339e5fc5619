// One scheduled scan of one scope, from start to end.
import type { Failure } from '../../core/rules/scan-incomplete';
import type { Policy } from '../../core/settings/policy';
import type { Scope } from '../../core/util/arn';
import { HOUR } from '../../core/util/time';
import type { Account } from '../../scan/account';
import { Failures } from '../../scan/failures';
import { surveyAccount, type SurveyMemory } from '../../scan/survey';
import type { Publish } from '../notify/send';
import { launcherIdOfKey } from '../state/keys';
import { ScopeState } from '../state/scope-state';
import type { Table } from '../state/table';
import { evaluationVersion } from './checked';
import type { WatchContext } from './context';
import { settleRounds } from './coverage';
import { periodsNow } from './history-start';
import { journalNow } from './journal';
import { type CountSubscribers, noteSubscribers, serveLateSubscribers } from './late-subscribers';
import { sendAll, sendWaiting } from './outbox';
import { planTasks } from './plan';
import { rereadLaunchers } from './reread';
import { recordVersions, runTasks } from './run-tasks';
import { type ScanOutcome, scopeRowAfter } from './scope-row';

export interface Watch {
  readonly account: Account;
  readonly table: Table;
  readonly publish: Publish;
  /** Without it, the baseline is sent only once. */
  readonly countSubscribers?: CountSubscribers;
  readonly policy: Policy;
  /** This scope sends its baseline even when there is nothing in it. */
  readonly isHome: boolean;
}

export interface WatchResult {
  readonly failures: readonly Failure[];
  readonly sent: number;
  /** Why alerts are left in the outbox. */
  readonly undelivered?: string;
}

const DIGEST_INTERVAL = HOUR;

function makeContext({ account, policy, publish, table }: Watch, state: ScopeState, now: number): WatchContext {
  const { baseline, periods, lastDigestAt = -DIGEST_INTERVAL } = state.own.row;
  return {
    account,
    policy,
    publish,
    state,
    table,
    now,
    failures: new Failures(),
    version: evaluationVersion(policy, periodsNow(periods, policy.settings.families, now)[0]?.from ?? now),
    isBaseline: baseline === 'collecting',
    digestAt: lastDigestAt > now ? now : lastDigestAt + DIGEST_INTERVAL,
    resolutions: new Map(),
  };
}

function surveyMemory({ own, summaries, versions }: ScopeState): SurveyMemory {
  const owners = new Map<string, string>();
  for (const [key, { launcher }] of summaries) {
    if (launcher) owners.set(launcherIdOfKey(key), launcher.address);
  }
  const knownKinds = new Set([...summaries.values()].flatMap(({ launcher }) => launcher?.kind ?? []));
  return { ...own.row.bookmarks, versions, owners, knownKinds };
}

/** Reads the account, and stores each family and launcher with the alerts that it raises. */
async function scanAccount(context: WatchContext): Promise<{ outcome: ScanOutcome; sent: number }> {
  const survey = await surveyAccount(context, surveyMemory(context.state));
  if (!survey) return { outcome: { backlog: 0 }, sent: 0 };
  const rereadAfter = await rereadLaunchers(context, survey);
  const { backlog, sent } = await runTasks(context, planTasks(context, survey));
  recordVersions(context, survey);
  return { outcome: { ...settleRounds(context, survey, backlog), rereadAfter, backlog }, sent };
}

async function scanAndSend(watch: Watch, state: ScopeState, now: number): Promise<WatchResult> {
  const { policy, countSubscribers, isHome } = watch;
  await state.loadIndex();
  const context = makeContext(watch, state, now);

  // The start of history must be stored before anything is judged by it.
  const { periods, journal, version, versionSince = now } = state.own.row;
  const isNewVersion = version !== context.version;
  if (isNewVersion) state.forgetVersions();
  await state.own.update({
    periods: periodsNow(periods, policy.settings.families, now),
    versionSince: isNewVersion ? now : Math.min(versionSince, now),
    journal: journalNow(journal, policy.settings, now),
  });
  const leftovers = await sendWaiting(context);
  if (countSubscribers) await serveLateSubscribers(context, countSubscribers, isHome);

  const { outcome, sent } = await scanAccount(context);
  if (countSubscribers && context.isBaseline) await noteSubscribers(context, countSubscribers);
  await state.own.update(scopeRowAfter(context, outcome, isHome));

  const delivery = await sendAll(context);
  await state.close({ version: context.version, undelivered: delivery.problem !== undefined });
  return { failures: context.failures.all, sent: leftovers.sent + sent + delivery.sent, undelivered: delivery.problem };
}

/** Gives undefined for a request older than the start of the last complete scan, which has answered it already. */
export async function watchScope(watch: Watch, requestedAt: number): Promise<WatchResult | undefined> {
  const { scope, clock } = watch.account;
  const now = clock.now();
  const state = await ScopeState.open(watch.table, scope, now);
  const { completeAt = 0 } = state.own.row;
  if (requestedAt < completeAt && completeAt <= now) return undefined;
  try {
    return await scanAndSend(watch, state, now);
  } catch (error) {
    await state.abandon(clock.now());
    throw error;
  }
}

/** Ends the history of a scope that has left the settings, so that it replays nothing if it comes back. */
export async function stopWatching(table: Table, scope: Scope, now: number): Promise<void> {
  const { own } = await ScopeState.open(table, scope, now);
  if (own.row.periods.length > 0) await own.update({ periods: [], caughtUpAt: {}, bookmarks: {} });
}
