import type { SQSEvent } from 'aws-lambda';
import { consume } from '../consume';
import { parseScanRequest } from '../scan-request';
import { scheduledScan } from '../scheduled-scan';
import { guarded } from '../telemetry';

export const handler = guarded((event: SQSEvent, context) =>
  consume(event, parseScanRequest, (request) => scheduledScan(request, context)),
);
