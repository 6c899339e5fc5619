// Answers one batch from an event queue. If this throws, SQS delivers the batch again, which does no harm.
import type { Context, SQSRecord } from 'aws-lambda';
import { concurrently } from '../../aws/client/timing';
import { GATHER_SECONDS } from '../../core/contract/function-contract';
import type { Hint } from '../../core/events/hint';
import { hintsIn } from '../../core/events/rules';
import { type Scope, scopeName } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { UserError } from '../../core/util/errors';
import { tryParse } from '../../core/util/json';
import { environment } from '../runtime/environment';
import { queueRequests } from '../runtime/queues';
import { parseReminder, type QueuedRequest, type Reminder } from '../runtime/scan-request';
import { loadSetup } from '../runtime/setup';
import { logger, publishMetric } from '../runtime/telemetry';
import { deployedTable } from '../state/dynamo-table';
import { loadFleet } from '../state/fleet';
import { encodeHint, hintKey, isFailedTask } from '../state/hints';
import type { Table } from '../state/table';

/** The hints of one slot share a request. The queue's delay is longer, so the scan starts after the slot has ended. */
const SLOT_LENGTH = (GATHER_SECONDS - 1) * 1000;
/** Terraform deregisters a revision just before it registers the next. The moment between them is not worth a scan. */
const REMOVAL_DELAY = 30_000;
/** With more in one batch, a request for each would fill the scope's queue, in front of the next failure. */
const MAX_TASK_REQUESTS = 10;

/** A hint whose key is stored already is dropped. */
export async function storeHints(table: Table, hints: readonly Hint[], now: number): Promise<void> {
  const distinct = new Map(hints.map((hint) => [`${scopeName(hint.scope)} ${hintKey(hint)}`, hint]));
  await concurrently(distinct.values(), (hint) => {
    const isRemoval = hint.subject.type === 'family' && hint.subject.isRemoval;
    const dueAt = isRemoval ? now + REMOVAL_DELAY : 0;
    return table.put(encodeHint({ ...hint, receivedAt: now, dueAt, misses: 0 }), undefined);
  });
}

/** `now` must be a time after the hints were stored. */
export function hintRequests(hints: readonly Hint[], reminders: readonly Reminder[], now: number): QueuedRequest[] {
  const slotEnd = Math.ceil(now / SLOT_LENGTH) * SLOT_LENGTH;
  const requests = new Map<string, QueuedRequest>();
  // Lambda counts a batch as a part of the longest chain in it.
  const reminderCount = Math.max(0, ...reminders.map(({ count }) => count));
  function add({ account, region }: Scope, reason: string): void {
    const scope = { account, region };
    const deduplicationId = `${reason}/${scopeName(scope)}`;
    const request = { schemaVersion: 1, ...scope, requestedAt: slotEnd, onlyHints: true, reminderCount } as const;
    requests.set(deduplicationId, { request, deduplicationId });
  }

  for (const scope of reminders) add(scope, `slot-${slotEnd}`);
  for (const ofScope of groupBy(hints, ({ scope }) => scopeName(scope)).values()) {
    const failingRevisions = new Set(ofScope.filter(isFailedTask).map(hintKey));
    for (const hint of ofScope) {
      // A revision whose tasks keep failing asks for one scan in 5 minutes.
      const hasOwnRequest = isFailedTask(hint) && failingRevisions.size <= MAX_TASK_REQUESTS;
      add(hint.scope, hasOwnRequest ? `task-${hintKey(hint)}` : `slot-${slotEnd}`);
    }
  }
  return [...requests.values()];
}

interface Batch {
  readonly hints: Hint[];
  readonly reminders: Reminder[];
  malformed: number;
}

/** A malformed message is only counted. Nobody knows what it holds, so it is neither logged nor kept. */
function parseBatch(records: readonly SQSRecord[]): Batch {
  const batch: Batch = { hints: [], reminders: [], malformed: 0 };
  for (const { body } of records) {
    const message = tryParse(body);
    const reminder = parseReminder(message);
    try {
      if (reminder) batch.reminders.push(reminder);
      else batch.hints.push(...hintsIn(message));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      batch.malformed++;
    }
  }
  return batch;
}

export async function receiveEvents(records: readonly SQSRecord[], context: Context): Promise<void> {
  const { scopes } = await loadFleet(loadSetup(context), deployedTable());
  const watched = new Set(scopes.map(scopeName));
  const batch = parseBatch(records);
  const hints = batch.hints.filter(({ scope }) => watched.has(scopeName(scope)));
  const reminders = batch.reminders.filter((scope) => watched.has(scopeName(scope)));
  if (batch.malformed > 0) publishMetric('MalformedEvents', batch.malformed);

  await storeHints(deployedTable(), hints, Date.now());
  await queueRequests(environment('QUEUE_URL'), hintRequests(hints, reminders, Date.now()));
  const unwatched = batch.hints.length - hints.length;
  logger.info('Events received', { hints: hints.length, unwatched, malformed: batch.malformed });
}
