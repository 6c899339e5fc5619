// Answers one batch from an event queue. If this throws, SQS delivers the batch again, which does no harm.
import type { Context, SQSRecord } from 'aws-lambda';
import type { Hint } from '../../core/events/hint';
import { hintsIn } from '../../core/events/rules';
import { scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { tryParse } from '../../core/util/json';
import { environment } from '../runtime/environment';
import { queueRequests } from '../runtime/queues';
import { parseReminder, type Reminder } from '../runtime/scan-request';
import { loadSetup } from '../runtime/setup';
import { logger, publishMetric } from '../runtime/telemetry';
import { deployedTable } from '../state/deployed-table';
import { loadFleet } from '../state/fleet';
import { hintRequests, storeHints } from './store-hints';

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
