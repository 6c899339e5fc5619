import {
  ChangeMessageVisibilityCommand,
  SendMessageBatchCommand,
  SendMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
import type { SQSRecord } from 'aws-lambda';
import { type Scope, scopeName } from '../../core/util/arn';
import { chunks } from '../../core/util/collections';
import { explain, UserError } from '../../core/util/errors';
import { concurrently } from '../../scan/concurrently';
import type { ScanRequest } from '../dispatch/scan-request';
import { call, CLIENT_CONFIG } from './call';

const MESSAGES_A_CALL = 10;

const connect = (): SQSClient => new SQSClient({ ...CLIENT_CONFIG, useQueueUrlAsEndpoint: false });

/** Queues one scan for each scope. A scope that cannot be queued does not hold up the others. */
export async function queueScans(
  QueueUrl: string,
  scopes: readonly Scope[],
  triggerId: string,
  requestedAt: number,
): Promise<void> {
  const client = connect();
  const troubles: string[] = [];
  await concurrently(chunks(scopes, MESSAGES_A_CALL), async (batch) => {
    const Entries = batch.map((scope, index) => ({
      Id: String(index),
      MessageBody: JSON.stringify({ schemaVersion: 1, ...scope, requestedAt } satisfies ScanRequest),
      MessageGroupId: scopeName(scope),
      // SQS drops a repeated id for 5 minutes, the length of the schedule, so no two triggers may share one.
      MessageDeduplicationId: `${triggerId.slice(-80)}/${scopeName(scope)}`,
    }));
    try {
      const { Failed = [] } = await call(
        'sqs:SendMessage',
        client.send(new SendMessageBatchCommand({ QueueUrl, Entries })),
      );
      troubles.push(...Failed.map(({ Code = 'an error' }) => `sqs:SendMessage failed with ${Code}`));
    } catch (error) {
      troubles.push(...batch.map(() => explain(error)));
    }
  });
  client.destroy();
  if (troubles.length > 0)
    throw new UserError(`${troubles.length} of ${scopes.length} scans could not be queued: ${troubles[0] ?? ''}.`);
}

async function once(action: string, request: (client: SQSClient) => Promise<unknown>): Promise<void> {
  const client = connect();
  await call(action, request(client)).finally(() => client.destroy());
}

/** Moves a message that can never succeed to the dead-letter queue at once, so that it blocks nothing. */
export function deadLetter(QueueUrl: string, { body, messageId }: SQSRecord, reason: string): Promise<void> {
  const fifo = QueueUrl.endsWith('.fifo') && { MessageGroupId: messageId, MessageDeduplicationId: messageId };
  const MessageAttributes = { reason: { DataType: 'String', StringValue: reason } };
  return once('sqs:SendMessage', (client) =>
    client.send(new SendMessageCommand({ QueueUrl, MessageBody: body || '(empty)', MessageAttributes, ...fifo })),
  );
}

export function postpone(QueueUrl: string, { receiptHandle }: SQSRecord, seconds: number): Promise<void> {
  const command = new ChangeMessageVisibilityCommand({
    QueueUrl,
    ReceiptHandle: receiptHandle,
    VisibilityTimeout: Math.min(Math.ceil(seconds), 36_000),
  });
  return once('sqs:ChangeMessageVisibility', (client) => client.send(command));
}
