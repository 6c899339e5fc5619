// The times that `changes` is asked about.
import ms, { type StringValue } from 'ms';
import * as z from 'zod/mini';
import { UserError } from '../util/errors';
import { MINUTE } from '../util/time';
import { clip } from '../util/words';
import type { TimeWindow } from './changes';

export interface GivenTimes {
  readonly since: string;
  readonly until?: string;
}

/** ms would also take a bare number, a negative one, and `1M` for a minute. */
const DURATION = /^\d+(\.\d+)? ?[a-z]+$/;
/** A time without a zone is refused: the command and the function would read it differently. */
const isoTime = z.union([
  z.iso.date(),
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
]);
const MAX_CLOCK_SKEW = MINUTE;

/** In milliseconds, or undefined for text that is no duration. */
export function parseDuration(text: string): number | undefined {
  return DURATION.test(text) ? ms(text as StringValue) : undefined;
}

function parseTimeOrDuration(text: string, name: string, now: number): number {
  const duration = parseDuration(text);
  if (duration !== undefined) return Math.max(0, Math.round(now - duration));

  const given = `${name} "${clip(text, 60)}"`;
  if (!isoTime.safeParse(text).success) {
    throw new UserError(
      `${given} is not a time: give a duration with one unit, such as 90m, 1h or 2d, or an ISO 8601 time with its zone, such as 2026-03-02T09:00:00Z.`,
    );
  }
  const time = Date.parse(text);
  if (time > now + MAX_CLOCK_SKEW) {
    throw new UserError(
      `${given} is in the future (it is now ${new Date(now).toISOString()}): check its zone, or give a duration such as 1h.`,
    );
  }
  return Math.max(0, Math.min(time, now));
}

/** A duration counts back from `now`. `prefix` goes before the names in an error: `--` for flags. */
export function parseWindow(given: GivenTimes, now: number, prefix = ''): TimeWindow {
  const since = parseTimeOrDuration(given.since, `${prefix}since`, now);
  const until = given.until === undefined ? now : parseTimeOrDuration(given.until, `${prefix}until`, now);
  if (until < since) {
    throw new UserError(
      `${prefix}until "${given.until}" is before ${prefix}since "${given.since}": swap them. Durations count back from now.`,
    );
  }
  return { since, until };
}
