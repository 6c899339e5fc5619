// Puts findings into as few SNS messages as will hold them.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import type { Scope } from '../../core/util/arn';
import { chunks, groupBy } from '../../core/util/collections';
import { worstFirst } from '../../core/findings/finding';
import { byteSize } from '../../core/util/json';
import { emailEntry } from './email';

/** SNS takes 262,144 bytes; the rest is for the envelope and the attributes. */
const FINDINGS_BYTES = 256_000;

export function makeAlert(
  kind: Alert['kind'],
  { account, region }: Scope,
  findings: readonly AlertFinding[],
  now: number,
): Alert {
  const severity = findings.toSorted(worstFirst)[0]?.severity ?? 'info';
  return { schemaVersion: 1, kind, severity, account, region, at: new Date(now).toISOString(), findings };
}

function fill(findings: readonly AlertFinding[], now: number): AlertFinding[][] {
  // A message holds each finding twice, as JSON and as email text, and both inside JSON strings.
  const cost = (finding: AlertFinding, position: number): number =>
    byteSize(JSON.stringify(finding)) + byteSize(emailEntry(finding, position, now));
  const messages: AlertFinding[][] = [];
  let room = 0;
  for (const finding of findings) {
    let message = messages.at(-1);
    if (!message || cost(finding, message.length) > room) {
      messages.push((message = []));
      room = FINDINGS_BYTES;
    }
    room -= cost(finding, message.length);
    message.push(finding);
  }
  return messages;
}

/** The worst first. Only the baseline mixes severities, so that subscribers can filter the rest by theirs. */
export function pack(kind: Alert['kind'], scope: Scope, findings: readonly AlertFinding[], now: number): Alert[] {
  const groups = groupBy(findings.toSorted(worstFirst), ({ severity }) => (kind === 'baseline' ? kind : severity));
  return [...groups.values()].flatMap((group) => fill(group, now)).map((batch) => makeAlert(kind, scope, batch, now));
}

/** For an alert that SNS refuses as invalid: the same findings, in short ASCII and with no evidence. */
export function stubs(alert: Alert): Alert[] {
  const ascii = (text: string): string => text.slice(0, 500).replace(/[^ -~]/g, '?');
  const stub = ({ id, status, key, rule, severity, resource, family, title }: AlertFinding): AlertFinding => ({
    id,
    status,
    rule,
    severity,
    family,
    key: ascii(key),
    resource: ascii(resource),
    title: ascii(title),
    evidence: ['SNS refused the full message.'],
    fix: 'run drift-watch scan for the details',
  });
  const batches = chunks(alert.findings.map(stub), 50);
  return batches.length > 0 ? batches.map((findings) => ({ ...alert, findings })) : [alert];
}
