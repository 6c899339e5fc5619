import * as z from 'zod/mini';
import type { Alert } from '../../../core/findings/alert';
import { atLeast, SEVERITIES, worstFirst } from '../../../core/findings/finding';
import { globs } from '../../../core/util/glob';
import { tryParse } from '../../../core/util/json';
import type { SlackFilter } from '../../../core/settings/settings';
import { validate } from '../../../core/util/validate';

const severity = z.enum(SEVERITIES);
const text = z.string();
const time = z.iso.datetime();

const finding = z.looseObject({
  id: text,
  key: text,
  rule: text,
  resource: text,
  title: text,
  fix: text,
  severity,
  status: z.enum(['firing', 'resolved']),
  evidence: z.array(text),
  changes: z.optional(z.array(z.looseObject({ path: text, kind: text }))),
  affected: z.optional(z.array(z.looseObject({ kind: text, name: text }))),
  family: z.optional(text),
  by: z.optional(text),
  at: z.optional(time),
  link: z.optional(text),
});

const alertSchema = z.looseObject({
  schemaVersion: z.literal(1),
  kind: z.enum(['findings', 'baseline', 'test']),
  severity,
  account: text,
  region: text,
  at: time,
  findings: z.array(finding),
});

export const parseAlert = (body: string): Alert =>
  validate(alertSchema, tryParse(body) ?? body, 'Malformed alert') as Alert;

/** The part of an alert that a webhook takes, if any. A finding about no one family, such as a denied read, concerns all. */
export function route(
  alert: Alert,
  { families = [], accounts = [], minSeverity = 'info' }: SlackFilter,
): Alert | undefined {
  if (alert.kind === 'test') return alert;
  if (accounts.length > 0 && !accounts.includes(alert.account)) return undefined;
  if (alert.findings.length === 0) return alert;
  const isWanted = globs(families.length > 0 ? families : ['*']);
  const findings = alert.findings
    .filter((one) => atLeast(one.severity, minSeverity) && (one.family === undefined || isWanted(one.family)))
    .sort(worstFirst);
  return findings[0] && { ...alert, severity: findings[0].severity, findings };
}
