// When a schedule launches its last task. A value that is not known counts as the latest that it could be.
import { sizeOf } from '../../definition/analysis/facts';
import { knownText, pick } from '../../launcher/loose';
import type { Json } from '../../util/json';
import { DAY, HOUR, MINUTE, parseTime } from '../../util/time';

const ONE_TIME = /^at\(\s*(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?)\s*\)$/;
const RECURRING = /^(rate|cron)\b/;
const WESTERNMOST_OFFSET = -12 * HOUR;
const MAX_WINDOW = DAY;

/** How far a zone's clocks are ahead of UTC at a time. */
function offsetAt(time: number, timeZone: string): number {
  try {
    const text = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }).format(time);
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(text) ?? [];
    const offset = Number(hours) * HOUR + Number(minutes) * MINUTE;
    return sign === '-' ? -offset : offset;
  } catch {
    // The zone is known only after apply, or this runtime has no such zone.
    return WESTERNMOST_OFFSET;
  }
}

/** When a zone's clocks show a time. Where daylight saving repeats or skips it, the later reading. */
function instantOf(wallClock: number, timeZone: string): number {
  const readings = [wallClock - DAY, wallClock + DAY].map((near) => wallClock - offsetAt(near, timeZone));
  const exact = readings.filter((time) => time + offsetAt(time, timeZone) === wallClock);
  return Math.max(...(exact.length > 0 ? exact : readings));
}

function flexibleWindowOf(schedule: Json): number {
  const window = pick(schedule, 'flexibleTimeWindow');
  if (pick(window, 'mode') === 'OFF') return 0;
  const minutes = sizeOf(pick(window, 'maximumWindowInMinutes')) ?? 0;
  return minutes === 'unknown' ? MAX_WINDOW : minutes * MINUTE;
}

/** Scheduler ignores the start and end dates of a one-time schedule. */
export function scheduleEnd(schedule: Json): number | undefined {
  const expression = knownText(pick(schedule, 'scheduleExpression'))?.trim() ?? '';
  if (RECURRING.test(expression)) {
    const endDate = pick(schedule, 'endDate');
    return parseTime(typeof endDate === 'number' ? endDate : knownText(endDate));
  }

  const [, localTime] = ONE_TIME.exec(expression) ?? [];
  const wallClock = localTime === undefined ? undefined : parseTime(`${localTime}Z`);
  if (wallClock === undefined) return undefined;
  const timeZone = pick(schedule, 'scheduleExpressionTimezone') ?? 'UTC';
  return instantOf(wallClock, knownText(timeZone) ?? '') + flexibleWindowOf(schedule);
}
