// A route's queue gets every message on the alert topic, and an existing topic may have other publishers.
import * as z from 'zod/mini';
import { type Alert, withPlainSubject } from '../../core/findings/alert';
import { FINDING_KEYS, SEVERITIES } from '../../core/findings/finding';
import { UserError, validate } from '../../core/util/errors';
import { asObject, tryParse } from '../../core/util/json';

const severity = z.enum(SEVERITIES);
const text = z.string();
const time = z.iso.datetime();

const findingSchema = z.looseObject({
  ...FINDING_KEYS,
  id: text,
  status: z.enum(['firing', 'resolved']),
  changes: z.optional(z.array(z.looseObject({ path: text, kind: text }))),
  affected: z.optional(z.array(z.looseObject({ kind: text, name: text }))),
  family: z.optional(text),
  families: z.optional(z.array(text)),
  tags: z.optional(z.record(text, z.array(text))),
  by: z.optional(text),
  at: z.optional(time),
  link: z.optional(text),
});

const alertSchema = z.looseObject({
  schemaVersion: z.literal(1),
  kind: z.enum(['findings', 'baseline', 'test']),
  severity,
  account: text,
  accountName: z.optional(text),
  region: text,
  muteFunction: z.optional(text),
  at: time,
  findings: z.array(z.pipe(z.transform(withPlainSubject), findingSchema)),
});

/** Gives undefined for another publisher's message. Throws for a malformed one that names this watch. */
export function parseOwnAlert(body: string, watchName: string): Alert | undefined {
  const message = tryParse(body);
  if (message === undefined && body.includes(`"watch":"${watchName}"`)) {
    throw new UserError('Malformed alert: it is not valid JSON.');
  }
  if (asObject(message).watch !== watchName) return undefined;
  return validate(alertSchema, message, 'Malformed alert') as Alert;
}
