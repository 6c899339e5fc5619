import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { safeMessage, UserError } from '../../core/util/errors';
import { environment } from './environment';
import { deadLetter } from './queues';
import { logError } from './telemetry';

/** No retry can deliver this message. */
export class Undeliverable extends UserError {
  override readonly name = 'Undeliverable';
}

/** Throws for a malformed message, and gives undefined for one that is meant for someone else. */
type Parse<Message> = (body: string) => Message | undefined;
type Handle<Message> = (message: Message, record: SQSRecord) => Promise<void>;

function parseRecord<Message>(record: SQSRecord, parse: Parse<Message>): Message | undefined {
  try {
    return parse(record.body);
  } catch (error) {
    throw new Undeliverable(safeMessage(error));
  }
}

async function consumeRecord<Message>(
  record: SQSRecord,
  parse: Parse<Message>,
  handle: Handle<Message>,
): Promise<void> {
  try {
    const message = parseRecord(record, parse);
    if (message !== undefined) await handle(message, record);
  } catch (error) {
    if (!(error instanceof Undeliverable)) throw error;
    logError(error);
    await deadLetter(environment('DEAD_LETTER_QUEUE_URL'), record, error.message);
  }
}

/** Handles the one message of an event. A malformed or undeliverable one is dead-lettered; any other failure is retried. */
export async function consume<Message>(
  event: SQSEvent,
  parse: Parse<Message>,
  handle: Handle<Message>,
): Promise<SQSBatchResponse> {
  const [record, ...others] = Array.isArray(event.Records) ? event.Records : [];
  if (!record || others.length > 0) {
    throw new UserError(
      'This function takes one message at a time from its queue. For anything else, invoke the on-demand function.',
    );
  }
  try {
    await consumeRecord(record, parse, handle);
    return { batchItemFailures: [] };
  } catch (error) {
    logError(error);
    return { batchItemFailures: [{ itemIdentifier: record.messageId }] };
  }
}
