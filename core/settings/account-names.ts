// Adds the accounts' names to an answer. They are never stored with it, so a renamed account has its new name at once.
import type { Report } from '../findings/report';
import type { ChangeList } from '../journal/changes';
import type { AccountNames } from './scopes';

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
