// The `changes` payload: the journal's entries in a window, and what it could not see.
import type { Clock } from '../../aws/client/timing';
import {
  type ChangeList,
  type ChangesPart,
  makeChangeList,
  newestFirst,
  type TimeWindow,
} from '../../core/journal/changes';
import type { JournalEntry } from '../../core/journal/entry';
import { parseWindow } from '../../core/journal/window';
import { familyFilter } from '../../core/settings/config';
import { isInScope } from '../../core/settings/scopes';
import type { WatchSettings } from '../../core/settings/settings';
import { DEFAULTS } from '../../core/settings/values';
import type { Scope } from '../../core/util/arn';
import { groupBy, leadingWithin, sum } from '../../core/util/collections';
import { globs } from '../../core/util/glob';
import { DAY, iso, timestamp } from '../../core/util/time';
import { plural } from '../../core/util/words';
import { joinNotes, scopeList } from '../../core/wording/subject';
import { readHealth, type ScopeHealth } from '../state/health';
import { decodeEntry, JOURNAL_PARTITIONS, keysBetween, timeOfKey } from '../state/journal-rows';
import type { Table } from '../state/table';
import type { PayloadOf } from './shared/payload';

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

function journalCoverage(scopes: readonly ScopeHealth[], window: TimeWindow, now: number): ChangesPart {
  const gaps: string[] = [];
  for (const [gap, affected] of groupBy(scopes, (scope) => gapOf(scope, window, now))) {
    if (gap !== undefined) gaps.push(`${scopeList(affected)}: ${gap}.`);
  }
  const unread = joinNotes(scopes.map((scope) => ({ ...scope, notes: scope.row?.health.lastScan?.notes ?? [] })));
  return { gaps, notes: [...freshnessNotes(scopes, window), ...unread] };
}

export interface JournalQuery {
  readonly window: TimeWindow;
  readonly isWanted: (entry: JournalEntry) => boolean;
  readonly clock: Clock;
  readonly deadline: number;
  readonly maxBytes: number;
}

interface PartitionResult {
  readonly entries: readonly JournalEntry[];
  readonly unreadable: number;
  /** Entries from this time and earlier were left unread. */
  readonly stoppedAt?: number;
}

async function readPartition(table: Table, partition: string, query: JournalQuery): Promise<PartitionResult> {
  const { window, isWanted, clock, deadline, maxBytes } = query;
  // A change that was recorded twice keeps its first time, which is read last.
  const byId = new Map<string, JournalEntry>();
  let unreadable = 0;
  let bytes = 0;
  for await (const page of table.queryBackwards(partition, keysBetween(window.since, window.until))) {
    const now = clock.now();
    for (const row of page) {
      if (bytes > maxBytes || now >= deadline) {
        return { entries: [...byId.values()], unreadable, stoppedAt: timeOfKey(row.key) };
      }
      if ((row.expiresAt ?? Infinity) * 1000 < now) continue;
      const entry = decodeEntry(row);
      if (!entry) unreadable++;
      if (!entry || !isWanted(entry)) continue;
      byId.set(entry.id, entry);
      bytes += Buffer.byteLength(row.data);
    }
  }
  return { entries: [...byId.values()], unreadable };
}

async function readJournal(table: Table, query: JournalQuery): Promise<ChangesPart> {
  const results = await Promise.all(JOURNAL_PARTITIONS.map((partition) => readPartition(table, partition, query)));
  const stoppedAt = Math.max(...results.map((result) => result.stoppedAt ?? -Infinity));
  const read = results.flatMap((result) => result.entries).sort(newestFirst);
  const unbroken = read.filter(({ at }) => Date.parse(at) >= stoppedAt);
  const entries = leadingWithin(unbroken, query.maxBytes);

  const gaps: string[] = [];
  let cutAt = unbroken[entries.length]?.at;
  if (stoppedAt > -Infinity) cutAt ??= iso(stoppedAt);
  if (cutAt !== undefined) {
    gaps.push(`The list was cut to fit Lambda's limits. For the rest, ask again until ${cutAt}, or for one family.`);
  }
  const unreadable = sum(results.map((result) => result.unreadable));
  if (unreadable > 0) {
    gaps.push(`${plural(unreadable, 'entry is', 'entries are')} left out: damaged, or written by a newer release.`);
  }
  return { entries, gaps };
}

export interface ChangesSource {
  readonly table: Table;
  /** The watched scopes that the payload means. */
  readonly scopes: readonly Scope[];
  readonly settings: WatchSettings;
  readonly clock: Clock;
  readonly deadline: number;
  /** For the entries. */
  readonly maxBytes?: number;
}

/** Leaves room for the notes within Lambda's 6 MB. */
const MAX_ENTRIES_BYTES = 5_500_000;
const PLAIN_NAME = /^[\w-]+$/;

function entryFilter(payload: PayloadOf<'changes'>): (entry: JournalEntry) => boolean {
  const { family } = payload;
  if (family === undefined) return (entry) => isInScope(entry, payload);
  const matches = globs([family]);
  return (entry) => isInScope(entry, payload) && entry.family !== undefined && matches(entry.family);
}

/** What the settings keep out of the journal. */
function unwatched({ families, skipLaunchers = [] }: WatchSettings, family: string | undefined): ChangesPart {
  const notes = skipLaunchers.map(({ kind }) => `The "skipLaunchers" setting leaves out launchers of kind ${kind}.`);
  if (family === undefined || !PLAIN_NAME.test(family)) {
    if (families) notes.push('Only families that the "families" setting includes are listed.');
    return { notes };
  }
  if (familyFilter(families)(family)) return { notes };
  return { notes, gaps: [`The family ${family} is not watched: the "families" setting leaves it out.`] };
}

export async function readChanges(payload: PayloadOf<'changes'>, source: ChangesSource): Promise<ChangeList> {
  const { table, scopes, settings, clock, deadline, maxBytes = MAX_ENTRIES_BYTES } = source;
  const now = clock.now();
  const window = parseWindow(payload, now);
  // Read first, so that a scan that ends meanwhile cannot vouch for entries that were not there yet.
  const watched = await readHealth(table, scopes, settings, now);

  const { journalDays = DEFAULTS.journalDays } = settings;
  const kept = { ...window, since: Math.max(window.since, now - journalDays * DAY) };
  const parts = [journalCoverage(watched, kept, now), unwatched(settings, payload.family)];
  if (window.since < kept.since) {
    parts.push({ gaps: [`Changes older than "journalDays" (${journalDays}) are no longer kept.`] });
  }
  if (kept.since <= kept.until) {
    parts.push(await readJournal(table, { window: kept, isWanted: entryFilter(payload), clock, deadline, maxBytes }));
  }
  return makeChangeList(window, parts);
}
