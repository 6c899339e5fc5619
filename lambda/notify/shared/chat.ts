// What Slack and Teams say alike. Each lays it out in its own way.
import type { Alert } from '../../../core/findings/alert';
import { isResolved, type Severity } from '../../../core/findings/finding';
import { unique } from '../../../core/util/collections';
import { clip, printable } from '../../../core/util/words';
import { entriesOf, type Entry } from '../../../core/wording/entry';
import { fixLines } from '../../../core/wording/finding';
import { accountLabel, summary } from '../alert/summary';
import { introduction, isEssential, whoAndWhen } from '../alert/wording';

export const MAX_HEADLINE_LENGTH = 135;
const MAX_NAMES_LENGTH = 600;

/** The essential ones come first, since a message may run out of room. */
export function chatEntries({ findings }: Alert): Entry[] {
  const entries = entriesOf(findings);
  return [...entries.filter(isEssential), ...entries.filter((entry) => !isEssential(entry))];
}

export function headline(alert: Alert, isContinued: boolean): string {
  const line = printable(summary(alert, MAX_HEADLINE_LENGTH));
  return isContinued ? `${line} (continued)` : line;
}

/** What a message starts with. A single entry's title says all that the headline would, except where it is. */
export function firstLine(alert: Alert, isContinued: boolean): string {
  const isSingle = !isContinued && !introduction(alert) && entriesOf(alert.findings).length === 1;
  return isSingle ? accountLabel(alert) : headline(alert, isContinued);
}

export const statusOf = (entry: Entry): Severity | 'resolved' => (isResolved(entry) ? 'resolved' : entry.severity);

/** Without the padding that lines it up under "Fix: ", which only wraps badly on a phone. */
export function unpaddedFix(entry: Entry): string[] {
  return isResolved(entry) ? [] : fixLines(entry).map((line) => line.replace(/^ {5}/, ''));
}

/** `revision-changed · deployer, 5 minutes ago` */
export function smallPrint(entry: Entry, now: number): string {
  const rules = printable(entry.rules.join(', '));
  return isResolved(entry) ? rules : [rules, whoAndWhen(entry, now)].filter(Boolean).join(' · ');
}

/** For the entries that did not fit. */
export function overflowText(omitted: readonly Entry[]): string {
  const findings = omitted.flatMap(({ members }) => members.flat());
  const names = unique(findings.map(({ subject }) => printable(subject.name))).join(', ');
  return `and ${findings.length} more, on ${clip(names, MAX_NAMES_LENGTH)}. The email and drift-watch scan list them all.`;
}
