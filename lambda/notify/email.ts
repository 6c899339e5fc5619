// An alert in words: the subject line, the opening that email and Slack share, and the email's text.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { scopeName } from '../../core/util/arn';
import { findingText, headline } from '../../core/format/finding';
import { clip, plural, timestamp } from '../../core/format/words';

/** An email gives this many findings in full, and a line for each of the rest. */
const IN_FULL = 25;

export function summary({ kind, severity, findings }: Alert): string {
  if (kind === 'test') return 'Test alert: this channel works';
  if (kind === 'baseline')
    return `First scan done: ${findings.length > 0 ? `${plural(findings.length, 'finding')} already there` : 'nothing to report'}`;
  const label = findings.every(({ status }) => status === 'resolved') ? 'RESOLVED' : severity.toUpperCase();
  return `${label}: ${findings.length === 1 ? (findings[0]?.title ?? '') : plural(findings.length, 'finding')}`;
}

export function introduction({ kind }: Alert): string | undefined {
  if (kind === 'test') return 'Someone ran the test-alert action. Nothing is wrong.';
  return kind === 'baseline'
    ? 'The watch is running. Earlier revisions raise no alert; from now on you hear of what changes.'
    : undefined;
}

export const origin = (alert: Alert): string => `ecs-drift-watch, ${scopeName(alert)}, ${timestamp(alert.at)}`;

/** SNS takes under 100 characters on one line, and only ASCII is safe in every mail client. */
export const subjectLine = (alert: Alert): string =>
  clip(`[drift-watch] ${summary(alert)}`, 97)
    .replace('…', '...')
    .replace(/[^ -~]/g, '?');

export function emailEntry(finding: AlertFinding, position: number, now: number): string {
  if (finding.status === 'resolved')
    return `${headline({ ...finding, by: undefined, at: undefined }, 'resolved', now)}\n`;
  return position < IN_FULL ? `${findingText(finding, now)}\n\n` : `${headline(finding, finding.severity, now)}\n`;
}

export function emailText(alert: Alert): string {
  const opening = introduction(alert);
  const entries = alert.findings
    .map((finding, position) => emailEntry(finding, position, Date.parse(alert.at)))
    .join('');
  return [opening && `${summary(alert)}.\n${opening}`, entries.trimEnd(), origin(alert)].filter(Boolean).join('\n\n');
}
