// An alert in one line, for an email's subject and Slack's notification: how bad, where, who and what.
import type { Alert } from '../../../core/findings/alert';
import { type Finding, isResolved } from '../../../core/findings/finding';
import { type Cause, groupFindings } from '../../../core/findings/group';
import { authorPattern } from '../../../core/findings/signature';
import { principalName, roleOf } from '../../../core/util/arn';
import { unique } from '../../../core/util/collections';
import { clip, plural, printable, shortDigests } from '../../../core/util/words';
import { mergeCause } from '../../../core/wording/entry';
import { countOf, sharedTitle, subjectLabel } from '../../../core/wording/subject';

/** A long name gives way to what happened, down to this length. */
const MIN_AUTHOR_LENGTH = 18;
const MAX_ACCOUNT_LENGTH = 30;

/** The author, if all the findings have the same one. */
function authorOf(findings: readonly Finding[]): string | undefined {
  const [by, ...otherSessions] = unique(findings.map((finding) => finding.by));
  if (by === undefined || unique(findings.map(authorPattern)).length > 1) return undefined;
  const name = otherSessions.length > 0 ? roleOf(by) : principalName(by);
  return name.replace(/^AWSReservedSSO_(.+)_[\da-f]+(?=\/|$)/, '$1');
}

interface Wording {
  /** May be cut for length. */
  readonly what: string;
  /** Never cut. */
  readonly remark: string;
  /** `what` follows its author, as in `alice changed web:2`. */
  readonly followsAuthor?: true;
}

function oddOnesRemark(groups: readonly (readonly Cause[])[], total: number): string {
  if (groups.length === 1) return '';
  const largest = Math.max(...groups.map(({ length }) => length));
  return largest > total / 2 ? `, ${total - largest} unlike the rest` : ` in ${groups.length} ways`;
}

function describe(
  groups: readonly (readonly Cause[])[],
  firstGroup: readonly [Cause, ...Cause[]],
  hasAuthor: boolean,
): Wording {
  const first = mergeCause(firstGroup[0]);
  const all = groups.flat().map(mergeCause);
  const kinds = unique(
    groups.flat().map((cause) => cause.map(({ status, signature }) => [status, signature.title]).join()),
  );
  if (kinds.length > 1) {
    const what = firstGroup.length === 1 ? first.title : sharedTitle(first, firstGroup.map(mergeCause));
    return { what, remark: `, and ${all.length - firstGroup.length} more` };
  }

  const remark = oddOnesRemark(groups, all.length);
  if (first.phrasing?.isPlainChange) {
    const changed = all.length === 1 ? subjectLabel(first.subject) : countOf(first, all);
    if (hasAuthor) return { what: `changed ${changed}`, remark, followsAuthor: true };
    return { what: `${changed} changed`, remark };
  }
  return { what: all.length === 1 ? first.title : sharedTitle(first, all), remark };
}

/** Keeps the end, where a person's name is. */
function clipAuthor(author: string, length: number): string {
  return author.length <= length ? author : `...${author.slice(3 - length)}`;
}

/** In ASCII an ellipsis takes two more characters than `clip` allows for. */
function clipWhat(what: string, length: number): string {
  return what.length <= length ? what : clip(what, length - 2).replace(/…$/, '...');
}

function accountLabel(alert: Alert): string {
  const accounts = unique(alert.findings.map(({ account = alert.account }) => account));
  if (accounts.length > 1) return `${accounts.length} accounts`;

  // A Slack route may have taken one account's findings out of an alert about many.
  const [account = alert.account] = accounts;
  const accountName = account === alert.account ? alert.accountName : alert.findings[0]?.accountName;
  return accountName === undefined ? account : clipWhat(printable(accountName), MAX_ACCOUNT_LENGTH);
}

function findingsSummary(alert: Alert, maxLength: number): string {
  const { severity, findings } = alert;
  const allResolved = findings.every(isResolved);
  const opening = `${allResolved ? 'RESOLVED' : severity.toUpperCase()}: ${accountLabel(alert)}: `;
  const groups = groupFindings(findings);
  const [firstGroup] = groups;
  if (!firstGroup) return `${opening}no findings`;

  const author = allResolved ? undefined : authorOf(findings);
  const wording = describe(groups, firstGroup, author !== undefined);
  const { remark, followsAuthor } = wording;
  const what = shortDigests(wording.what);
  const room = maxLength - opening.length - remark.length;
  if (author === undefined) return opening + clipWhat(what, room) + remark;

  const separator = followsAuthor ? ' ' : ': ';
  const who = clipAuthor(author, Math.max(MIN_AUTHOR_LENGTH, room - separator.length - what.length)) + separator;
  return opening + who + clipWhat(what, room - who.length) + remark;
}

export function summary(alert: Alert, maxLength: number): string {
  const { kind, findings } = alert;
  const account = accountLabel(alert);
  switch (kind) {
    case 'test':
      return 'Test alert: this channel works';
    case 'baseline':
      if (findings.length === 0) return `First scan done: nothing to report in ${account}`;
      return `First scan done: ${plural(findings.length, 'finding')} already there in ${account}`;
    case 'findings':
      return findingsSummary(alert, maxLength);
  }
}
