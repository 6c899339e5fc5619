import type { Context, SQSEvent, SQSRecord } from 'aws-lambda';
import { SCAN_RETRIES } from '../../core/contract/function-contract';
import { safeMessage } from '../../core/util/errors';
import { consume, Undeliverable } from '../runtime/consume';
import { parseScanRequest, type ScanRequest } from '../runtime/scan-request';
import { logError, withSafeErrors } from '../runtime/telemetry';
import { answerRequest } from '../watch/answer-request';

/** A request that was only throttled is answered however often it was received. One that fails does not wait that long. */
async function answerOrGiveUp(request: ScanRequest, record: Partial<SQSRecord>, context: Context): Promise<void> {
  try {
    await answerRequest(request, context);
  } catch (error) {
    const receives = Number(record.attributes?.ApproximateReceiveCount ?? 1);
    if (receives < SCAN_RETRIES.attempts) throw error;
    logError(error);
    throw new Undeliverable(safeMessage(error));
  }
}

export const handler = withSafeErrors((event: SQSEvent, context) =>
  consume(event, parseScanRequest, (request, record) => answerOrGiveUp(request, record, context)),
);
