import type { SQSEvent } from 'aws-lambda';
import { consume } from '../consume';
import { deliverToSlack } from '../slack/deliver';
import { parseAlert } from '../slack/route';
import { guarded } from '../telemetry';

export const handler = guarded((event: SQSEvent, context) =>
  consume(event, parseAlert, (alert, record) => deliverToSlack(alert, record, context)),
);
