export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const iso = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : new Date(time).toISOString();

/** Reads a time as AWS gives it: epoch seconds on the wire, ISO text from the AWS CLI. */
export function parseTime(value: unknown): number | undefined {
  const time = typeof value === 'number' ? value * 1000 : typeof value === 'string' ? Date.parse(value) : NaN;
  return Math.abs(time) <= 8.64e15 ? Math.round(time) : undefined;
}
