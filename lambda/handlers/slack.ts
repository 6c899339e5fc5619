import type { SQSEvent } from 'aws-lambda';
import { consume } from '../runtime/consume';
import { deliverToSlack } from '../notify/slack/deliver';
import { parseAlert } from '../notify/slack/route';
import { guarded } from '../runtime/telemetry';

export const handler = guarded((event: SQSEvent, context) =>
  consume(event, parseAlert, (alert, record) => deliverToSlack(alert, record, context)),
);
