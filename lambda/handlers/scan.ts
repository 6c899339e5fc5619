import type { SQSEvent } from 'aws-lambda';
import { consume } from '../runtime/consume';
import { parseScanRequest } from '../dispatch/scan-request';
import { scheduledScan } from '../watch/scheduled-scan';
import { withSafeErrors } from '../runtime/safe-errors';

export const handler = withSafeErrors((event: SQSEvent, context) =>
  consume(event, parseScanRequest, (request) => scheduledScan(request, context)),
);
