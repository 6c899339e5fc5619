// Reads a window of the journal, newest first, as far as one answer can hold it.
import type { Clock } from '../../aws/client/timing';
import { type ChangesPart, newestFirst, type TimeWindow } from '../../core/journal/changes';
import type { JournalEntry } from '../../core/journal/entry';
import { leadingWithin, sum } from '../../core/util/collections';
import { iso } from '../../core/util/time';
import { plural } from '../../core/util/words';
import { decodeEntry, JOURNAL_PARTITIONS, keysBetween, timeOfKey } from '../state/journal-rows';
import type { Table } from '../state/table';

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

export async function readJournal(table: Table, query: JournalQuery): Promise<ChangesPart> {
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
