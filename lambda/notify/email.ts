// An alert as an email: its subject line and its text.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { findingText, headline } from '../../core/format/finding';
import { clip } from '../../core/format/words';
import { footer, introduction, summary } from './wording';

/** Each finding after these gets one line. */
const MAX_FINDINGS_IN_FULL = 25;
/** SNS takes under 100 characters, and an ellipsis takes two more in ASCII. */
const MAX_SUBJECT_LENGTH = 97;

const WHY_REPEATED =
  'This message is sent again, with what is still open, because an address was confirmed after the first scan.';

/** One line of ASCII, which is all that is safe in every mail client. */
export function subjectLine(alert: Alert): string {
  const subject = clip(`[drift-watch] ${summary(alert)}`, MAX_SUBJECT_LENGTH);
  return subject.replace('…', '...').replace(/[^ -~]/g, '?');
}

export function emailEntry(finding: AlertFinding, position: number, now: number): string {
  if (finding.status === 'resolved') {
    const unattributed = { ...finding, by: undefined, at: undefined };
    return `${headline(unattributed, 'resolved', now)}\n`;
  }
  if (position < MAX_FINDINGS_IN_FULL) return `${findingText(finding, now)}\n\n`;
  return `${headline(finding, finding.severity, now)}\n`;
}

export function emailText(alert: Alert): string {
  const paragraphs: string[] = [];
  const opening = introduction(alert);
  if (opening) paragraphs.push(`${summary(alert)}.\n${opening}`);
  if (alert.repeat) paragraphs.push(WHY_REPEATED);

  const sentAt = Date.parse(alert.at);
  const entries = alert.findings.map((finding, position) => emailEntry(finding, position, sentAt));
  if (entries.length > 0) paragraphs.push(entries.join('').trimEnd());

  paragraphs.push(footer(alert));
  return paragraphs.join('\n\n');
}
