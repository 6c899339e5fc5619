// Who changed a launcher. AWS's description of a launcher does not say, but the event does.
import type { Hint } from '../../../core/events/hint';
import { unique } from '../../../core/util/collections';
import { MINUTE } from '../../../core/util/time';
import type { WatchContext } from '../shared/context';
import type { LauncherComparison } from './launcher-events';

/** How far the time of a call may lie from the time of its change. */
const TOLERANCE = MINUTE;

function mayHaveCaused({ state, now }: WatchContext, { change, at }: LauncherComparison, hint: Hint): boolean {
  // What an older call changed was seen by an earlier scan.
  const lastSeenAt = state.own.row.progress.caughtUpAt[change.launcher.kind] ?? -Infinity;
  if (hint.at < lastSeenAt - TOLERANCE) return false;
  const isDatedByAws = at !== now;
  return !isDatedByAws || hint.at <= at + TOLERANCE;
}

/** A wrong name is worse than none, so it names nobody when several may have had a part in the change. */
function callerOf(context: WatchContext, address: string, comparison: LauncherComparison): string | undefined {
  const { change, at } = comparison;
  if (!change.edit || change.rollback?.by === 'ECS') return undefined;
  const calls = context.hints
    .filter(({ subject, by }) => by !== undefined && subject.type === 'launcher' && subject.address === address)
    .filter((hint) => mayHaveCaused(context, comparison, hint));
  const callers = unique(calls.map(({ by }) => by));
  // A change that AWS dates after every known call was made by a call whose event is still missing.
  const isLaterThanCalls = at !== context.now && calls.every((call) => call.at < at - TOLERANCE);
  return callers.length === 1 && !isLaterThanCalls ? callers[0] : undefined;
}

export function withCaller(context: WatchContext, address: string, comparison: LauncherComparison): LauncherComparison {
  return { ...comparison, change: { ...comparison.change, by: callerOf(context, address, comparison) } };
}
