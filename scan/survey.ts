// The first half of every scan: reads the launchers, and lists the families. It says what it covered.
import type { Launcher } from '../core/launcher/launcher';
import type { Policy } from '../core/settings/policy';
import { pointsInto } from '../core/util/arn';
import { groupBy } from '../core/util/collections';
import type { Account } from './account';
import type { Failures } from './failures';
import { type Listing, type ListingPlan, listRevisions } from './listing';
import { type LauncherBookmarks, type LauncherReading, readLaunchers } from './read-launchers';

/** What every step of a scan needs. */
export interface ScanContext {
  readonly account: Account;
  readonly policy: Policy;
  readonly failures: Failures;
}

/** Where the last scan stopped, and what it learnt of the cheapest way to list. */
export interface Bookmarks {
  readonly listing?: ListingPlan;
  readonly launchers?: LauncherBookmarks;
  /** The first family that it had no time for. */
  readonly family?: string;
}

export interface Survey {
  /** Every launcher that was read, and which that covers. */
  readonly reading: LauncherReading;
  /** Absent when the families could not be listed. */
  readonly listing?: Listing;
  /** The watched launchers, by the family that they run in this scope. */
  readonly launchersByFamily: ReadonlyMap<string, readonly Launcher[]>;
  /** The watched launchers whose definition is chosen for each event, or lies in another scope. */
  readonly unresolvable: readonly Launcher[];
}

/** Gives undefined when the account cannot be entered: such a scan covers nothing. */
export async function surveyAccount(context: ScanContext, bookmarks: Bookmarks = {}): Promise<Survey | undefined> {
  const { account, policy, failures } = context;
  await failures.attempt('account', () => account.signIn());
  if (failures.all.length > 0) return undefined;

  const [reading, listing] = await Promise.all([
    readLaunchers(account, policy.settings, failures, bookmarks.launchers),
    failures.attempt('definitions', () => listRevisions(account, policy.watches, bookmarks.listing)),
  ]);

  const watched = reading.launchers.filter(({ reference }) => policy.watchesLauncherOf(reference?.family));
  const isResolvable = ({ reference }: Launcher): boolean =>
    reference !== undefined && pointsInto(account.scope, reference);
  return {
    reading,
    listing,
    launchersByFamily: groupBy(watched.filter(isResolvable), ({ reference }) => reference?.family ?? ''),
    unresolvable: watched.filter((launcher) => !isResolvable(launcher)),
  };
}
