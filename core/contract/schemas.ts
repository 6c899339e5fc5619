// Checks the answers of a deployed watch. Keys that are not named here pass through.
import * as z from 'zod/mini';
import { FINDING_KEYS, SEVERITIES } from '../findings/finding';
import type { RuleId } from '../rules';
import type { Diagnosis, MuteAnswer, Status } from './answers';

const text = z.string();
const optionalText = z.optional(text);
const timeOrNull = z.nullable(text);
const ruleId = z.custom<RuleId>((value) => typeof value === 'string');
const schemaVersion = z.literal(1);

const finding = z.looseObject({ ...FINDING_KEYS, rule: ruleId, since: optionalText });

const scope = z.looseObject({
  account: text,
  accountName: optionalText,
  region: text,
  complete: z.boolean(),
  lastScan: timeOrNull,
  lastCompleteScan: timeOrNull,
  lastEvent: timeOrNull,
  undelivered: z.boolean(),
  notes: z.array(text),
  openCount: z.number(),
  findings: z.array(finding),
});

const mute = {
  rule: z.optional(ruleId),
  resource: optionalText,
  part: optionalText,
  maxSeverity: z.optional(z.enum(SEVERITIES)),
  account: optionalText,
  until: optionalText,
  reason: optionalText,
};
const listedMute = z.looseObject({
  ...mute,
  source: z.enum(['settings', 'command']),
  by: optionalText,
  matches: z.number(),
});

export const statusSchema: z.ZodMiniType<Status> = z.looseObject({
  schemaVersion,
  summary: text,
  complete: z.boolean(),
  scopes: z.array(scope),
  mutes: z.array(listedMute),
  organization: z.optional(z.looseObject({ listedAt: timeOrNull, problem: optionalText })),
});

export const diagnosisSchema: z.ZodMiniType<Diagnosis> = z.looseObject({
  schemaVersion,
  ok: z.boolean(),
  checks: z.array(z.looseObject({ name: text, ok: z.boolean(), detail: text, fix: text })),
});

export const muteAnswerSchema: z.ZodMiniType<MuteAnswer> = z.looseObject({
  schemaVersion,
  mutes: z.array(z.looseObject(mute)),
  note: optionalText,
});
