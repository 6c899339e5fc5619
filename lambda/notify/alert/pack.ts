// Puts findings into as few SNS messages as will hold them.
import type { Alert, AlertFinding } from '../../../core/findings/alert';
import { worstOf } from '../../../core/findings/finding';
import { type Cause, groupFindings } from '../../../core/findings/group';
import { groupKeyOf } from '../../../core/findings/signature';
import { groupBy } from '../../../core/util/collections';
import { byteSize } from '../../../core/util/json';
import { emailText } from './email';
import { splitToFit } from './shorten';

/** SNS takes 262,144 bytes; the rest is for the envelope. */
const MAX_MESSAGE_BYTES = 258_000;

export type AlertOrigin = Pick<Alert, 'account' | 'accountName' | 'region' | 'muteFunction'>;

export function makeAlert(
  kind: Alert['kind'],
  { account, accountName, region, muteFunction }: AlertOrigin,
  findings: readonly AlertFinding[],
  now: number,
): Alert {
  return {
    schemaVersion: 1,
    kind,
    severity: worstOf(findings),
    account,
    accountName,
    region,
    muteFunction,
    at: new Date(now).toISOString(),
    findings,
  };
}

/** A message holds an alert twice, as JSON and as email text, and both inside JSON strings. */
const messageBytes = (alert: Alert): number => byteSize(JSON.stringify(alert)) + byteSize(emailText(alert));

/**
 * In the order to read them, so that the unusual findings are in the first message. Outside the baseline each severity
 * has its own messages, for subscribers to filter by. A finding that shares its fix with a worse one goes with that.
 */
export function pack(
  kind: Alert['kind'],
  origin: AlertOrigin,
  findings: readonly AlertFinding[],
  now: number,
): Alert[] {
  const keyed = findings.map((finding) => ({ ...finding, group: groupKeyOf(finding) }));
  const causes = groupFindings(keyed).flat();
  const batches = kind === 'baseline' ? [causes] : [...groupBy(causes, ([worst]) => worst.severity).values()];
  const toAlert = (some: readonly Cause<AlertFinding>[]): Alert => makeAlert(kind, origin, some.flat(), now);
  const fits = (some: readonly Cause<AlertFinding>[]): boolean => messageBytes(toAlert(some)) <= MAX_MESSAGE_BYTES;
  return batches.flatMap((batch) => splitToFit(batch, fits)).map(toAlert);
}
