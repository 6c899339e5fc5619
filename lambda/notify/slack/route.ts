import type { Alert, AlertFinding } from '../../../core/findings/alert';
import { atLeast, worstFirst } from '../../../core/findings/finding';
import type { SlackFilter } from '../../../core/settings/settings';
import { globs } from '../../../core/util/glob';

/** The part of an alert that a webhook takes, if any. */
export function route(alert: Alert, filter: SlackFilter): Alert | undefined {
  const { families = [], accounts = [], minSeverity = 'info' } = filter;
  if (alert.kind === 'test') return alert;
  // Slack needs no confirming, so it had the baseline the first time.
  if (alert.repeat) return undefined;
  if (accounts.length > 0 && !accounts.includes(alert.account)) return undefined;
  if (alert.findings.length === 0) return alert;

  const matchesFamily = globs(families.length > 0 ? families : ['*']);
  function isWanted({ severity, family }: AlertFinding): boolean {
    if (!atLeast(severity, minSeverity)) return false;
    // A finding about no one family, such as a denied read, concerns them all.
    return family === undefined || matchesFamily(family);
  }

  const findings = alert.findings.filter(isWanted).sort(worstFirst);
  const [worst] = findings;
  if (!worst) return undefined;
  return { ...alert, severity: worst.severity, findings };
}
