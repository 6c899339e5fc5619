// One scheduled scan of one scope, from start to end.
import type { Failure } from '../../core/rules/scan-incomplete';
import type { Policy } from '../../core/settings/policy';
import { rotate, unique } from '../../core/util/collections';
import type { Account } from '../../scan/account';
import { concurrently } from '../../scan/concurrently';
import { Failures } from '../../scan/failures';
import { type Survey, surveyAccount } from '../../scan/survey';
import { familyOfKey, isFamilyKey } from '../state/keys';
import { ScopeState } from '../state/scope-state';
import type { Table } from '../state/table';
import type { WatchContext } from './context';
import { type Publish, sendOutbox } from './outbox';
import { reconcileUnseen } from './reconcile';
import { beginScan, finishScan, markDelivered, type ScanProgress } from './scope-row';
import { watchFamily } from './watch-family';
import { watchLauncher } from './watch-launcher';

export interface Watch {
  readonly account: Account;
  readonly table: Table;
  readonly publish: Publish;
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

/** Families that launchers run come first, then those already followed, so that a long first scan delays no news. */
function familiesInOrder({ state, policy, scopeRow }: WatchContext, { listing, launchersByFamily }: Survey): string[] {
  const storedKeys = state.entries().map(([key]) => key);
  const stored = listing ? storedKeys.filter(isFamilyKey).map(familyOfKey).filter(policy.watches) : [];
  const all = [...(listing?.families ?? []), ...stored];
  const followed = all.filter((family) => state.familyRow(family).position);
  const ordered = unique([...launchersByFamily.keys(), ...followed, ...all]);
  // When even a quiet family costs a read, the ones at the end would otherwise never be reached.
  return listing?.asksEach ? rotate(ordered, ordered.indexOf(scopeRow.bookmarks.family ?? '')) : ordered;
}

async function watchSurveyed(context: WatchContext, survey: Survey): Promise<ScanProgress> {
  const { state, scopeRow } = context;
  for (const launcher of survey.unresolvable) await watchLauncher(context, launcher);

  const families = familiesInOrder(context, survey);
  const unfollowed = families.filter((family) => !state.familyRow(family).position);
  const unlisted = new Set<string>();
  await concurrently(families, async (family) => {
    if (!(await watchFamily(context, survey, family))) unlisted.add(family);
  });
  return {
    tookInNewFamilies: unfollowed.some((family) => state.familyRow(family).position),
    bookmarks: {
      listing: survey.listing?.plan ?? scopeRow.bookmarks.listing,
      launchers: survey.reading.bookmarks,
      family: families.find((family) => unlisted.has(family)),
    },
  };
}

/** Gives undefined for a request older than the start of the last complete scan, which has answered it already. */
export async function watchScope(watch: Watch, requestedAt: number): Promise<WatchResult | undefined> {
  const { account, table, publish, policy, isHome } = watch;
  const now = account.clock.now();
  const state = await ScopeState.load(table, account.scope);
  if (requestedAt < (state.scopeRow?.completeAt ?? 0)) return undefined;

  const scopeRow = await beginScan(state, policy, now);
  const leftovers = await sendOutbox(state, publish, now);
  const context: WatchContext = {
    account,
    policy,
    failures: new Failures(),
    state,
    scopeRow,
    now,
    isBaseline: scopeRow.baseline === 'collecting',
    resolutions: [],
    evaluatedKeys: new Set(),
  };

  const survey = await surveyAccount(context, scopeRow.bookmarks);
  const progress = survey
    ? await watchSurveyed(context, survey)
    : { bookmarks: scopeRow.bookmarks, tookInNewFamilies: false };
  await reconcileUnseen(context, survey);
  await finishScan(context, progress, isHome);

  const delivery = await sendOutbox(state, publish, account.clock.now(), context.resolutions);
  if (!delivery.problem) await markDelivered(state);
  return { failures: context.failures.all, sent: leftovers.sent + delivery.sent, undelivered: delivery.problem };
}
