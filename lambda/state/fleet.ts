// The scopes that are watched now. With the "organization" setting, they change without a deploy.
import { type AccountNames, accountNamesOf, watchedScopes } from '../../core/settings/scopes';
import type { WatchSettings } from '../../core/settings/settings';
import { sameScope, type Scope } from '../../core/util/arn';
import type { Setup } from '../runtime/setup';
import { type AccountList, loadAccountList, type StoredAccount } from './account-list';
import type { Table } from './table';

export interface Fleet {
  readonly scopes: readonly Scope[];
  /** The stack's own scope if that is watched, or else the first that is. */
  readonly home: Scope;
  readonly names: AccountNames;
  /** By id: the accounts that the organisation lists, and those that it has only just stopped listing. */
  readonly members: ReadonlyMap<string, StoredAccount>;
  readonly accountList?: AccountList;
}

export function fleetOf(settings: WatchSettings, own: Scope, accountList?: AccountList): Fleet {
  const stored = accountList?.listing?.accounts;
  const listed = stored?.filter(({ missingSince }) => missingSince === undefined);
  const scopes = watchedScopes(settings, own, listed);
  return {
    scopes,
    home: scopes.find((scope) => sameScope(scope, own)) ?? scopes[0] ?? own,
    names: accountNamesOf(settings, stored),
    members: new Map(stored?.map((account) => [account.id, account])),
    accountList,
  };
}

export async function loadFleet({ settings, own }: Setup, table: Table): Promise<Fleet> {
  if (!settings.organization) return fleetOf(settings, own);
  const { list } = await loadAccountList(table);
  return fleetOf(settings, own, list);
}

/** Its account has been missing from the listings for so short a time that they may be wrong. */
export const mayComeBack = ({ members }: Fleet, { account }: Scope): boolean =>
  members.get(account)?.missingSince !== undefined;
