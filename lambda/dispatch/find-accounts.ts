// Keeps the stored list of the organisation's accounts up to date.
import type { AccountListing } from '../../aws/client/organizations';
import type { ListedAccount } from '../../core/settings/scopes';
import type { OrganizationSettings } from '../../core/settings/settings';
import { digest } from '../../core/util/json';
import { HOUR, MINUTE } from '../../core/util/time';
import { type AccountList, loadAccountList, saveAccountList, type StoredAccount } from '../state/account-list';
import { signInFailingSince } from '../state/fleet';
import type { ScopeRow } from '../state/rows';
import type { Table } from '../state/table';

/** An account that a listing lacks keeps its history for this long, in case the listing was wrong. */
const MISSING_PERIOD = 2 * HOUR;

export interface AccountSearch {
  readonly table: Table;
  readonly organization: OrganizationSettings;
  readonly intervalMinutes: number;
  readonly scopeRows: Iterable<ScopeRow | undefined>;
  readonly list: () => Promise<AccountListing>;
  readonly now: number;
}

const sourceOf = ({ units, roleArn }: OrganizationSettings): string => digest([units, roleArn], 8);

function isListingDue(stored: AccountList, { organization, intervalMinutes, scopeRows, now }: AccountSearch): boolean {
  if (stored.failure || stored.source !== sourceOf(organization) || stored.triedAt > now) return true;
  // Waiting for the next tick would make it more than an hour.
  if (now + intervalMinutes * MINUTE > stored.triedAt + HOUR) return true;
  // An account that leaves loses its role first. The listing shows that it has left before the failure is sent.
  return [...scopeRows].some((row) => row && (signInFailingSince(row) ?? -Infinity) >= stored.triedAt);
}

function mergeAccounts(
  before: readonly StoredAccount[] | undefined,
  listed: readonly ListedAccount[],
  now: number,
): StoredAccount[] {
  const unlisted = new Map(before?.map((account) => [account.id, account]));
  const accounts: StoredAccount[] = [];
  for (const { id, name } of listed) {
    const known = unlisted.get(id) ?? { foundAt: now, joinedLater: before && (true as const) };
    accounts.push({ id, name, foundAt: Math.min(known.foundAt, now), joinedLater: known.joinedLater });
    unlisted.delete(id);
  }
  for (const account of unlisted.values()) {
    const missingSince = Math.min(account.missingSince ?? now, now);
    if (now < missingSince + MISSING_PERIOD) accounts.push({ ...account, missingSince });
  }
  return accounts;
}

/** A listing that failed leaves the last good one in place. */
export function listAfter(
  before: AccountList | undefined,
  listing: AccountListing,
  organization: OrganizationSettings,
  now: number,
): AccountList {
  const tried = { source: sourceOf(organization), triedAt: now };
  if ('failure' in listing) return { ...tried, failure: listing.failure, listing: before?.listing };
  const accounts = mergeAccounts(before?.listing?.accounts, listing.accounts, now);
  return { ...tried, listing: { at: now, accounts } };
}

/** Gives the list that is stored in the end, since that is what the scans go by. */
export async function findAccounts(search: AccountSearch): Promise<AccountList | undefined> {
  const { table, organization, now } = search;
  const { list: stored, token } = await loadAccountList(table);
  if (stored && !isListingDue(stored, search)) return stored;

  const next = listAfter(stored, await search.list(), organization, now);
  const isSaved = await saveAccountList(table, next, token);
  return isSaved ? next : (await loadAccountList(table)).list;
}
