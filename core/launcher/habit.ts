// Whether stopping is what a launcher usually does, as a service that sleeps every night.
import { DAY, HOUR, MINUTE } from '../util/time';

/** A time when a launcher was switched off, or scaled to zero. */
export interface Stop {
  readonly at: number;
  /** When it was started again. */
  readonly until?: number;
}

/** Longer than a week, so that a launcher which stops every weekend has a habit too. */
const HABIT_PERIOD = 8 * DAY;
const STOPS_OF_A_HABIT = 3;
const LONG_STOP = HOUR;
const SAME_TIME_OF_DAY = 30 * MINUTE;

function isSameTimeOfDay(earlier: number, later: number): boolean {
  const offset = (later - earlier) % DAY;
  return Math.min(offset, DAY - offset) <= SAME_TIME_OF_DAY;
}

/** `stops` are those before the one that begins at `time`. */
export function isHabit(stops: readonly Stop[], time: number): boolean {
  const recent = stops.filter(({ at }) => at < time && time - at <= HABIT_PERIOD);
  if (recent.length >= STOPS_OF_A_HABIT) return true;
  return recent.some(({ at, until = at }) => until - at >= LONG_STOP && isSameTimeOfDay(at, time));
}

/** The stops to remember, newest first, after a launcher was switched on or off at `time`. */
export function stopsAfterSwitch(stops: readonly Stop[], isOn: boolean, time: number): Stop[] {
  if (!isOn) return [{ at: time }, ...stops].slice(0, STOPS_OF_A_HABIT);
  return stops.map((stop) => ({ until: time, ...stop }));
}
