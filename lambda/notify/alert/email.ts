// An alert as an email: its subject line and its text.
import type { Alert } from '../../../core/findings/alert';
import { isResolved } from '../../../core/findings/finding';
import { entriesOf, type Entry } from '../../../core/wording/entry';
import { entryText } from '../../../core/wording/finding';
import { muteHint } from './mute-hint';
import { summary } from './summary';
import { footer, introduction, isEssential, maxNames } from './wording';

/** Each entry after these goes without its fix and its link, unless it is essential. */
const MAX_ENTRIES_IN_FULL = 25;
const SUBJECT_PREFIX = '[drift-watch] ';
/** SNS takes a subject of under 100 characters. */
const MAX_SUMMARY_LENGTH = 99 - SUBJECT_PREFIX.length;
const NOT_ASCII = /[^ -~]/g;

const WHY_REPEATED =
  'This message is sent again, with what is still open, because an address was confirmed after the first scan.';

/** One line of ASCII, which is all that is safe in every mail client. */
export function subjectLine(alert: Alert): string {
  // An account's id says more than a name with question marks in it.
  const accountName = alert.accountName?.match(NOT_ASCII) ? undefined : alert.accountName;
  return SUBJECT_PREFIX + summary({ ...alert, accountName }, MAX_SUMMARY_LENGTH).replace(NOT_ASCII, '?');
}

function emailEntry(entry: Entry, position: number, alert: Alert): string {
  const isLate = position >= MAX_ENTRIES_IN_FULL && !isEssential(entry);
  const isBrief = isResolved(entry) || isLate;
  const text = entryText(entry, {
    now: Date.parse(alert.at),
    isBrief,
    maxNames: maxNames(entry),
    lastLine: muteHint(entry, alert),
  });
  return isBrief ? `${text}\n` : `${text}\n\n`;
}

export function emailText(alert: Alert): string {
  const paragraphs: string[] = [];
  const opening = introduction(alert);
  if (opening) paragraphs.push(`${summary(alert, MAX_SUMMARY_LENGTH)}.\n${opening}`);
  if (alert.repeat) paragraphs.push(WHY_REPEATED);

  const entries = entriesOf(alert.findings).map((entry, position) => emailEntry(entry, position, alert));
  if (entries.length > 0) paragraphs.push(entries.join('').trimEnd());

  paragraphs.push(footer(alert));
  return paragraphs.join('\n\n');
}
