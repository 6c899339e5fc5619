// Puts findings into as few SNS messages as will hold them.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { worstFirst } from '../../core/findings/finding';
import type { Scope } from '../../core/util/arn';
import { chunks, groupBy, sum } from '../../core/util/collections';
import { largestFit } from '../../core/util/fit';
import { byteSize } from '../../core/util/json';
import { emailEntry } from './email';

/** SNS takes 262,144 bytes; the rest is for the envelope and the attributes. */
const MAX_FINDINGS_BYTES = 256_000;
const MAX_STUBS_PER_MESSAGE = 50;
const MAX_STUB_TEXT_LENGTH = 500;

export function makeAlert(
  kind: Alert['kind'],
  { account, region }: Scope,
  findings: readonly AlertFinding[],
  now: number,
): Alert {
  const severity = findings.toSorted(worstFirst)[0]?.severity ?? 'info';
  return { schemaVersion: 1, kind, severity, account, region, at: new Date(now).toISOString(), findings };
}

/** A message holds each finding twice, as JSON and as email text, and both inside JSON strings. */
function messageBytes(findings: readonly AlertFinding[], now: number): number {
  const asJson = findings.map((finding) => byteSize(JSON.stringify(finding)));
  const asEmail = findings.map((finding, position) => byteSize(emailEntry(finding, position, now)));
  return sum(asJson) + sum(asEmail);
}

function splitBySize(findings: readonly AlertFinding[], now: number): AlertFinding[][] {
  const batches: AlertFinding[][] = [];
  const remaining = [...findings];
  const fits = (count: number): boolean => messageBytes(remaining.slice(0, count), now) <= MAX_FINDINGS_BYTES;
  while (remaining.length > 0) {
    // A finding that is too large by itself goes alone. If SNS refuses it, its stub is sent.
    const count = Math.max(1, largestFit(remaining.length, fits));
    batches.push(remaining.splice(0, count));
  }
  return batches;
}

/** The worst first. Only the baseline mixes severities, so that subscribers can filter the rest by theirs. */
export function pack(kind: Alert['kind'], scope: Scope, findings: readonly AlertFinding[], now: number): Alert[] {
  const sorted = findings.toSorted(worstFirst);
  const groups = kind === 'baseline' ? [sorted] : [...groupBy(sorted, ({ severity }) => severity).values()];
  const batches = groups.flatMap((group) => splitBySize(group, now));
  return batches.map((batch) => makeAlert(kind, scope, batch, now));
}

const shortAscii = (text: string): string => text.slice(0, MAX_STUB_TEXT_LENGTH).replace(/[^ -~]/g, '?');

function stub({ id, status, key, rule, severity, resource, family, title }: AlertFinding): AlertFinding {
  return {
    id,
    status,
    rule,
    severity,
    family,
    key: shortAscii(key),
    resource: shortAscii(resource),
    title: shortAscii(title),
    evidence: ['SNS refused the full message.'],
    fix: 'run drift-watch scan for the details',
  };
}

/** For an alert that SNS refuses as invalid: the same findings, in short ASCII and with no evidence. */
export function stubs(alert: Alert): Alert[] {
  if (alert.findings.length === 0) return [alert];
  const batches = chunks(alert.findings.map(stub), MAX_STUBS_PER_MESSAGE);
  return batches.map((findings) => ({ ...alert, findings }));
}
