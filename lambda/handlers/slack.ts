import type { SQSEvent } from 'aws-lambda';
import { deliverToSlack } from '../notify/channels/slack/deliver';
import { parseOwnAlert } from '../notify/channels/slack/parse-alert';
import { consume } from '../runtime/consume';
import { environment } from '../runtime/environment';
import { withSafeErrors } from '../runtime/telemetry';

export const handler = withSafeErrors((event: SQSEvent, context) =>
  consume(
    event,
    (body) => parseOwnAlert(body, environment('WATCH_NAME')),
    (alert, record) => deliverToSlack(alert, record, context),
  ),
);
