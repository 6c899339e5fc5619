import type { SQSEvent } from 'aws-lambda';
import { deliver } from '../notify/deliver';
import { parseOwnAlert } from '../notify/parse-alert';
import { consume } from '../runtime/consume';
import { environment } from '../runtime/environment';
import { withSafeErrors } from '../runtime/telemetry';

export const handler = withSafeErrors((event: SQSEvent, context) =>
  consume(
    event,
    (body) => parseOwnAlert(body, environment('WATCH_NAME')),
    (alert, record) => deliver(alert, record, context),
  ),
);
