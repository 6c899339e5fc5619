import type { SQSEvent } from 'aws-lambda';
import { consume } from '../runtime/consume';
import { parseScanRequest } from '../dispatch/scan-request';
import { scheduledScan } from '../watch/scheduled-scan';
import { guarded } from '../runtime/telemetry';

export const handler = guarded((event: SQSEvent, context) =>
  consume(event, parseScanRequest, (request) => scheduledScan(request, context)),
);
