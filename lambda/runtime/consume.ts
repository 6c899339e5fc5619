import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { explain, UserError } from '../../core/util/errors';
import { deadLetter } from './queues';
import { environment } from './deployment';
import { logError } from './telemetry';

/** No retry can mend this message. */
export class Undeliverable extends UserError {
  override readonly name = 'Undeliverable';
}

async function handleOne<Message>(
  record: SQSRecord,
  parse: (body: string) => Message,
  work: (message: Message, record: SQSRecord) => Promise<void>,
): Promise<void> {
  let message: Message | undefined;
  try {
    message = parse(record.body);
    await work(message, record);
  } catch (error) {
    if (message !== undefined && !(error instanceof Undeliverable)) throw error;
    logError(error);
    await deadLetter(environment('DEAD_LETTER_QUEUE_URL'), record, explain(error));
  }
}

/** Handles a queue's messages. A malformed or undeliverable one is set aside; one that fails otherwise comes back. */
export async function consume<Message>(
  event: SQSEvent,
  parse: (body: string) => Message,
  work: (message: Message, record: SQSRecord) => Promise<void>,
): Promise<SQSBatchResponse> {
  if (!Array.isArray(event.Records))
    throw new UserError('This function takes events from its queue. For anything else, invoke the on-demand function.');
  const batchItemFailures: SQSBatchResponse['batchItemFailures'] = [];
  for (const record of event.Records) {
    await handleOne(record, parse, work).catch((error: unknown) => {
      logError(error);
      batchItemFailures.push({ itemIdentifier: record.messageId });
    });
  }
  return { batchItemFailures };
}
