// What a scan's rounds add up to: where the next scan goes on, and up to when everything has been seen.
import type { Round } from '../../../aws/client/context';
import { outOfTime } from '../../../aws/client/failures';
import type { LauncherRound } from '../../../aws/inventory/launcher-round';
import { type Survey, watchedKinds } from '../../../aws/inventory/survey';
import type { LauncherKind } from '../../../core/launcher/launcher';
import type { ScanPart } from '../../../core/reads/failure';
import type { ScopeRow } from '../../state/rows';
import type { WatchContext } from '../shared/context';

export type Coverage = Pick<ScopeRow, 'bookmarks' | 'caughtUpAt' | 'completeAt'>;

/** Adds a failure for each part that is not caught up only for lack of time. */
export function settleRounds(context: WatchContext, { coverage, listing }: Survey, backlog: number): Coverage {
  const { state, failures, now } = context;
  const before = state.own.row;
  const caughtUpAt = { ...before.caughtUpAt };
  // A launcher is judged only where it and its definition are both read, so parts that succeed by turns prove nothing.
  const hasReadAllItTried = failures.all.length === 0;

  /** Gives the round to go on with. */
  function settle<R extends Round>(
    part: ScanPart,
    resumed: Round | undefined,
    unfinished: R | undefined,
  ): R | undefined {
    const hasFailed = failures.leftUnread(part);
    const hasGaps = hasFailed || backlog > 0 || resumed?.hasGaps === true;
    if (!unfinished && !hasGaps) caughtUpAt[part] = resumed?.startedAt ?? now;
    else if (!hasFailed && (unfinished ?? resumed?.hasGaps)) failures.add(part, outOfTime());
    return unfinished && { ...unfinished, hasGaps };
  }

  const launchers: Partial<Record<LauncherKind, LauncherRound>> = {};
  for (const [kind, { unfinished }] of coverage) {
    const round = settle(kind, before.bookmarks.launchers?.[kind], unfinished);
    if (round) launchers[kind] = round;
  }
  const unfinished = settle('definitions', before.bookmarks.listing?.unfinished, listing?.unfinished);
  const plan = listing?.plan ?? before.bookmarks.listing?.plan;

  const times = [...coverage.keys(), 'definitions'].map((part) => caughtUpAt[part] ?? -Infinity);
  const earliest = Math.min(...times);
  const completeAt = hasReadAllItTried && earliest > -Infinity ? earliest : before.completeAt;
  return { bookmarks: { listing: { plan, unfinished }, launchers }, caughtUpAt, completeAt };
}

/** The rows of a skipped kind are dropped. When it is watched again, its launchers must not be taken for new ones. */
export function withoutSkippedKinds({ state, config }: WatchContext): ScopeRow['caughtUpAt'] {
  const parts: string[] = ['definitions', ...watchedKinds(config.settings, state.scope.region)];
  return Object.fromEntries(Object.entries(state.own.row.caughtUpAt).filter(([part]) => parts.includes(part)));
}
