// Requests for a scan, and the reminders that lead to them.
import * as z from 'zod/mini';
import { accountId, regionName } from '../../core/settings/values';
import { validate } from '../../core/util/errors';
import { tryParse } from '../../core/util/json';
import { FUNCTION_CLOCK_SKEW } from '../../core/util/time';

const schema = z.object({
  schemaVersion: z.literal(1),
  account: accountId,
  region: regionName,
  requestedAt: z.number(),
  /** Scan only what the scope's hints point at. */
  onlyHints: z.optional(z.literal(true)),
  /** How many reminders in a row led to it. */
  reminderCount: z.optional(z.number()),
});

/** A message on the scan queue. */
export type ScanRequest = z.infer<typeof schema>;

export interface QueuedRequest {
  readonly request: ScanRequest;
  /** SQS drops a request whose id it has seen in the last 5 minutes. */
  readonly deduplicationId: string;
}

export const parseScanRequest = (body: string): ScanRequest =>
  validate(schema, tryParse(body) ?? body, 'Malformed scan request');

/**
 * Lambda takes about 16 invocations that follow from one another for a runaway loop, stops it and emails the account's
 * owner. A chain of reminders ends before that, and the next event or scheduled scan starts a new one.
 */
const MAX_REMINDERS_IN_A_ROW = 7;

const reminder = z.object({ account: accountId, region: regionName, count: z.number() });
const reminderMessage = z.object({ reminder });

/** A scan sends it to itself through the event queue, since a FIFO queue cannot delay one message. `count` starts at 1. */
export type Reminder = z.infer<typeof reminder>;

/** Undefined at the end of a chain. */
export function reminderAfter({ account, region, reminderCount = 0 }: ScanRequest): Reminder | undefined {
  return reminderCount < MAX_REMINDERS_IN_A_ROW ? { account, region, count: reminderCount + 1 } : undefined;
}

export const reminderBody = (reminder: Reminder): string => JSON.stringify({ reminder });

export const parseReminder = (message: unknown): Reminder | undefined =>
  reminderMessage.safeParse(message).data?.reminder;

/**
 * Lets the scans of one tick share a read of the table. The value is loaded again for a request that was made after it
 * was read, or so shortly before that two functions' clocks may disagree.
 */
export class SharedRead<T> {
  #last?: { readonly value: T; readonly readAt: number };

  async get(requestedAt: number, now: number, load: () => Promise<T>): Promise<T> {
    const last = this.#last;
    if (last && requestedAt + FUNCTION_CLOCK_SKEW < last.readAt && last.readAt <= now) return last.value;
    const value = await load();
    this.#last = { value, readAt: now };
    return value;
  }
}
