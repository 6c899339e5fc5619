// What one survey leaves for the next: where to go on, up to when everything has been seen, and what need not be read again.
import { outOfTime } from '../../../aws/client/failures';
import type { Round } from '../../../aws/client/scope-client';
import type { LauncherRound } from '../../../aws/inventory/launcher-round';
import { type Survey, type SurveyMemory, watchedKinds } from '../../../aws/inventory/survey';
import type { LauncherKind } from '../../../core/launcher/launcher';
import type { ScanPart } from '../../../core/reads/failure';
import { launcherIdOfKey, launcherKey } from '../../state/keys';
import type { ScopeRow } from '../../state/rows';
import type { ScopeState } from '../../state/scope-state';
import { launcherHash } from '../shared/checked';
import type { WatchContext } from '../shared/context';

export function surveyMemory({ own, summaries, versions }: ScopeState): SurveyMemory {
  const addressesById = new Map<string, string>();
  for (const [key, { launcher }] of summaries) {
    if (launcher) addressesById.set(launcherIdOfKey(key), launcher.address);
  }

  return { ...own.row.progress.bookmarks, versions, addressesById };
}

export type SettledRounds = Pick<ScopeRow['progress'], 'bookmarks' | 'caughtUpAt' | 'completeAt'>;

/** Adds a failure for each part that is not caught up only for lack of time. */
export function settleRounds(context: WatchContext, { coverage, listing }: Survey, backlog: number): SettledRounds {
  const { state, failures, now } = context;
  const before = state.own.row;
  const caughtUpAt = { ...before.progress.caughtUpAt };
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
    const round = settle(kind, before.progress.bookmarks.launchers?.[kind], unfinished);
    if (round) launchers[kind] = round;
  }
  const unfinished = settle('definitions', before.progress.bookmarks.listing?.unfinished, listing?.unfinished);
  const plan = listing?.plan ?? before.progress.bookmarks.listing?.plan;

  const times = [...coverage.keys(), 'definitions'].map((part) => caughtUpAt[part] ?? -Infinity);
  const earliest = Math.min(...times);
  const completeAt = hasReadAllItTried && earliest > -Infinity ? earliest : before.progress.completeAt;
  return { bookmarks: { listing: { plan, unfinished }, launchers }, caughtUpAt, completeAt };
}

/** The rows of a skipped kind are dropped. When it is watched again, its launchers must not be taken for new ones. */
export function withoutSkippedKinds({ state, config }: WatchContext): ScopeRow['progress']['caughtUpAt'] {
  const parts: string[] = ['definitions', ...watchedKinds(config.settings, state.scope.region)];
  return Object.fromEntries(Object.entries(state.own.row.progress.caughtUpAt).filter(([part]) => parts.includes(part)));
}

/** Notes the version of each listed resource whose launchers are all stored as they were read. */
export function recordVersions({ state, config }: WatchContext, { reading, coverage }: Survey): void {
  for (const [address, { version, launchers }] of reading.resources) {
    // Most kinds have no version, and hashing their launchers would be wasted.
    if (version === undefined && !state.versions.has(address)) continue;
    const watched = launchers.filter(({ reference }) => config.watchesLauncherOf(reference?.family));
    const isStored = watched.every(
      (launcher) => state.summaries.get(launcherKey(launcher))?.checked?.launcher === launcherHash(launcher),
    );
    if (!isStored) state.setVersion(address, undefined);
    else if (version !== undefined) state.setVersion(address, version);
    else if (launchers.length === 0) state.setVersion(address, undefined);
  }

  const kinds = [...coverage.values()];
  if (!kinds.every(({ isWhole }) => isWhole)) return;
  const unlisted = [...state.versions.keys()].filter((address) => !kinds.some(({ listed }) => listed.has(address)));
  for (const address of unlisted) state.setVersion(address, undefined);
}
