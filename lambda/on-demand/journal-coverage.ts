// What the journal cannot know of a window, going by the state of each scope.
import type { ChangesPart, TimeWindow } from '../../core/journal/changes';
import { groupBy } from '../../core/util/collections';
import { DAY, timestamp } from '../../core/util/time';
import { joinNotes, scopeList } from '../../core/wording/subject';
import type { ScopeHealth } from '../state/health';

const timeText = (time: number): string => timestamp(new Date(time).toISOString());

/** The worst reason why the journal may lack some of this scope's changes. */
function gapOf({ row, complete }: ScopeHealth, window: TimeWindow, now: number): string | undefined {
  const watchedSince = row?.history.periods[0]?.from;
  if (!row || watchedSince === undefined) return 'Not scanned yet, so its changes are missing';
  if (!row.history.journal) return 'Not scanned by a release that keeps a journal yet, so its changes are missing';

  const { completeAt } = row.progress;
  const { journal, periods } = row.history;
  if (completeAt === undefined) return 'No scan has been complete yet, so changes may be missing';
  if (!complete && completeAt < window.until) {
    return `The last complete scan was at ${timeText(completeAt)}, so later changes may be missing`;
  }

  const start = Math.max(watchedSince, journal.since, now - journal.days * DAY);
  if (window.since < start) return `The journal starts at ${timeText(start)}, so earlier changes may be missing`;
  const filteredSince = periods.at(-1)?.from ?? start;
  if (window.since < filteredSince) {
    return `The "families" setting changed at ${timeText(filteredSince)}, so earlier changes may be missing`;
  }
  return undefined;
}

/** Even a healthy watch is up to one interval behind. */
function freshnessNotes(scopes: readonly ScopeHealth[], window: TimeWindow): string[] {
  const times = scopes.filter(({ complete }) => complete).map(({ row }) => row?.progress.completeAt ?? Infinity);
  const seenUntil = Math.min(...times);
  if (seenUntil >= window.until) return [];
  return [`Changes after the scan at ${timeText(seenUntil)} may not be listed yet.`];
}

export function journalCoverage(scopes: readonly ScopeHealth[], window: TimeWindow, now: number): ChangesPart {
  const gaps: string[] = [];
  for (const [gap, affected] of groupBy(scopes, (scope) => gapOf(scope, window, now))) {
    if (gap !== undefined) gaps.push(`${scopeList(affected)}: ${gap}.`);
  }
  const unread = joinNotes(scopes.map((scope) => ({ ...scope, notes: scope.row?.health.lastScan?.notes ?? [] })));
  return { gaps, notes: [...freshnessNotes(scopes, window), ...unread] };
}
