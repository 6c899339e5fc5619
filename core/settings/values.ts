// The settings' defaults and text formats. They are apart from the schema, which the functions need not build at a cold start.
import * as z from 'zod/mini';

export const DEFAULTS = {
  memberRoleName: 'DriftWatchReader',
  intervalMinutes: 5,
  events: true,
  journalDays: 90,
  readsPerSecond: 10,
  minSeverity: 'warning',
} as const;

export const matching = (pattern: RegExp, what: string): z.ZodMiniString =>
  z.string(`must be ${what}`).check(z.regex(pattern, `must be ${what}`));

export const accountId = matching(/^\d{12}$/, 'an account id of 12 digits, in quotes');
export const regionName = matching(/^[a-z]{2,4}(-[a-z]+){1,2}-\d{1,2}$/, 'a region such as us-east-1');

/** An optional key. Its description goes into settings.schema.json. */
export function setting<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}
