// Keeps a row's outbox within its share of a DynamoDB item.
import { byteSize } from '../../core/util/json';
import { shorten } from '../notify/shorten';
import type { OutboxEntry } from '../state/rows';

const OUTBOX_BYTES = 100_000;
const MIN_FINDING_BYTES = 1_500;
const MAX_FINDING_BYTES = 12_000;
const ENTRY_OVERHEAD_BYTES = 40;

/** How many more events it can hold. While alerts cannot be sent, a cursor waits rather than lose any. */
export const roomForEvents = (outbox: readonly OutboxEntry[]): number =>
  Math.max(0, Math.floor((OUTBOX_BYTES - byteSize(outbox)) / MIN_FINDING_BYTES));

/** The new entries share the room that is left. */
export function addToOutbox(waiting: readonly OutboxEntry[], added: readonly OutboxEntry[]): OutboxEntry[] {
  const share = Math.floor((OUTBOX_BYTES - byteSize(waiting)) / added.length);
  const bytes = Math.min(MAX_FINDING_BYTES, Math.max(MIN_FINDING_BYTES, share) - ENTRY_OVERHEAD_BYTES);
  return [...waiting, ...added.map((entry) => ({ ...entry, finding: shorten(entry.finding, bytes) }))];
}
