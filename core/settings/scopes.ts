// Which accounts and regions the settings select, and what the accounts are called.
import type { Report } from '../findings/report';
import type { ChangeList } from '../journal/changes';
import type { Scope } from '../util/arn';
import { unique } from '../util/collections';
import { UserError } from '../util/errors';
import type { WatchSettings } from './settings';

/** An active account, as AWS Organizations lists it. */
export interface ListedAccount {
  readonly id: string;
  readonly name?: string;
}

/** An account or a region that the pattern leaves out matches any. */
export function isInScope(scope: Scope, { account = scope.account, region = scope.region }: Partial<Scope>): boolean {
  return account === scope.account && region === scope.region;
}

function watchedAccounts(settings: WatchSettings, ownAccount: string, listed?: readonly ListedAccount[]): string[] {
  const { accounts, organization } = settings;
  const found = listed?.map(({ id }) => id) ?? (accounts ? [] : [ownAccount]);
  const included = found.filter((account) => !organization?.exclude?.includes(account));
  return unique([...(accounts ?? []), ...included]);
}

/**
 * Every account in every region, but for the excluded ones. `listed` holds the organisation's accounts, once they are
 * known. What the settings leave open is taken from `own`.
 */
export function watchedScopes(settings: WatchSettings, own: Scope, listed?: readonly ListedAccount[]): Scope[] {
  const { regions = [own.region], excludeScopes = [] } = settings;
  const accounts = watchedAccounts(settings, own.account, listed);
  const all = accounts.flatMap((account) => unique(regions).map((region) => ({ account, region })));
  return all.filter((scope) => !excludeScopes.some((excluded) => isInScope(scope, excluded)));
}

/** A watch of nothing would find nothing, and look healthy. */
export function requireScopes(scopes: readonly Scope[]): void {
  if (scopes.length > 0) return;
  throw new UserError(
    'every account and region is excluded: take one out of "excludeScopes" or "organization.exclude".',
  );
}

/** By account id. */
export type AccountNames = ReadonlyMap<string, string>;

export function accountNamesOf(
  { accountNames = {} }: WatchSettings,
  listed: readonly ListedAccount[] = [],
): AccountNames {
  const names = new Map<string, string>();
  for (const { id, name } of listed) {
    if (name !== undefined) names.set(id, name);
  }
  for (const [id, name] of Object.entries(accountNames)) names.set(id, name);
  return names;
}

/** Names are never stored with an answer, so a renamed account has its new name at once. */
export function withAccountName<T extends { readonly account?: string }>(item: T, names: AccountNames): T {
  const accountName = item.account === undefined ? undefined : names.get(item.account);
  return accountName === undefined ? item : { ...item, accountName };
}

export const reportWithNames = (report: Report, names: AccountNames): Report => ({
  ...report,
  comparisons: report.comparisons.map((comparison) => withAccountName(comparison, names)),
  findings: report.findings.map((finding) => withAccountName(finding, names)),
});

export const changesWithNames = (list: ChangeList, names: AccountNames): ChangeList => ({
  ...list,
  entries: list.entries.map((entry) => withAccountName(entry, names)),
});
