// SQS's answers, with the digests that the SDK checks.
import { createHash } from 'node:crypto';
import { asObject, asText, type JsonObject } from '../../core/util/json';

export function sendAnswer({ MessageBody }: JsonObject): JsonObject {
  const digest = createHash('md5')
    .update(asText(MessageBody) ?? '')
    .digest('hex');
  return { MessageId: digest, MD5OfMessageBody: digest };
}

export function batchAnswer({ Entries }: JsonObject): JsonObject {
  const entries = Array.isArray(Entries) ? Entries.map(asObject) : [];
  return { Successful: entries.map((entry) => ({ Id: entry.Id, ...sendAnswer(entry) })) };
}
