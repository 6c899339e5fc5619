import type { SQSEvent } from 'aws-lambda';
import { deliverToSlack } from '../notify/slack/deliver';
import { parseOwnAlert } from '../notify/slack/parse-alert';
import { consume } from '../runtime/consume';
import { environment } from '../runtime/deployment';
import { guarded } from '../runtime/telemetry';

export const handler = guarded((event: SQSEvent, context) =>
  consume(
    event,
    (body) => parseOwnAlert(body, environment('WATCH_NAME')),
    (alert, record) => deliverToSlack(alert, record, context),
  ),
);
