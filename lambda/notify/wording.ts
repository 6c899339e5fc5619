// What email and Slack both say of an alert as a whole.
import type { Alert } from '../../core/findings/alert';
import { plural, timestamp } from '../../core/format/words';
import { scopeName } from '../../core/util/arn';

export function summary({ kind, severity, findings }: Alert): string {
  if (kind === 'test') return 'Test alert: this channel works';
  const count = plural(findings.length, 'finding');
  if (kind === 'baseline') {
    return findings.length > 0 ? `First scan done: ${count} already there` : 'First scan done: nothing to report';
  }
  const allResolved = findings.every(({ status }) => status === 'resolved');
  const label = allResolved ? 'RESOLVED' : severity.toUpperCase();
  const [first] = findings;
  if (first && findings.length === 1) return `${label}: ${first.title}`;
  return `${label}: ${count}`;
}

export function introduction({ kind }: Alert): string | undefined {
  switch (kind) {
    case 'test':
      return 'Someone ran the test-alert action. Nothing is wrong.';
    case 'baseline':
      return 'The watch is running. Earlier revisions raise no alert; from now on you hear of what changes.';
    case 'findings':
      return undefined;
  }
}

export const footer = (alert: Alert): string => `ecs-drift-watch, ${scopeName(alert)}, ${timestamp(alert.at)}`;
