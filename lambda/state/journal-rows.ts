// The journal in the table: a row for each entry, in the order of time, for all scopes together.
import { entrySchema } from '../../core/journal/changes';
import { boundEntry, type JournalEntry } from '../../core/journal/entry';
import { digest, tryParse } from '../../core/util/json';
import { DAY } from '../../core/util/time';
import type { TableItem } from './table';

const JOURNAL_VERSION = 1;

/**
 * A partition takes 1,000 writes of 1 KB a second, and DynamoDB cannot split one whose writes all go to its end. A
 * change to a whole fleet can come faster than that. Entries stay where they were written, so never lower this.
 */
const PARTITION_COUNT = 8;
export const JOURNAL_PARTITIONS = Array.from({ length: PARTITION_COUNT }, (_, index) => `journal#${index}`);

/** The token comes from the id, so that writing an entry again replaces it. */
export function encodeEntry(entry: JournalEntry, days: number): TableItem {
  const token = digest(entry.id, 20);
  const time = Date.parse(entry.at);
  const at = new Date(time).toISOString();
  return {
    partition: `journal#${Buffer.from(token).readUInt32BE() % PARTITION_COUNT}`,
    key: `${at}#${token}`,
    schemaVersion: JOURNAL_VERSION,
    token,
    open: false,
    data: JSON.stringify(boundEntry({ ...entry, at })),
    expiresAt: Math.ceil((time + days * DAY) / 1000),
  };
}

/** Undefined for an entry that is damaged, or that a newer release wrote. */
export function decodeEntry({ schemaVersion, data }: TableItem): JournalEntry | undefined {
  if (schemaVersion > JOURNAL_VERSION) return undefined;
  return entrySchema.safeParse(tryParse(data)).data;
}

export const timeOfKey = (key: string): number => Date.parse(key.slice(0, key.indexOf('#')));

/** The keys of the entries from `since` to `until`, both included. `$` sorts just after `#`. */
export function keysBetween(since: number, until: number): { from: string; to: string } {
  return { from: new Date(since).toISOString(), to: `${new Date(until).toISOString()}$` };
}
