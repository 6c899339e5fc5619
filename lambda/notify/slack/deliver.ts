import type { Context, SQSRecord } from 'aws-lambda';
import type { Alert } from '../../../core/findings/alert';
import { SLACK_RETRIES } from '../../../core/settings/function-contract';
import { UserError } from '../../../core/util/errors';
import { systemClock as clock } from '../../../scan/clock';
import { postpone } from '../../runtime/queues';
import { Undeliverable } from '../../runtime/consume';
import { loadConfig } from '../../runtime/config';
import { deadlineOf } from '../../runtime/deadline';
import { environment } from '../../runtime/environment';
import { logger } from '../../runtime/telemetry';
import { slackMessage } from './message';
import { route } from './route';
import { readSecret } from './secret';
import { post, webhookUrl } from './webhook';

/** All the attempts must fit into the four days for which the queue keeps a message, or it is lost unnoticed. */
const MAX_DELAY_SECONDS = 3 * 60 * 60;

/** Each return to the queue uses up an attempt, so a short Retry-After must not shorten the wait. */
function delaySeconds(retryAfterSeconds: number): number {
  const seconds = Math.max(retryAfterSeconds, SLACK_RETRIES.minDelaySeconds);
  return Math.min(seconds, MAX_DELAY_SECONDS);
}

/** Sends this webhook's part of an alert. Each webhook has its own queue and function, so none can hold up another. */
export async function deliverToSlack(alert: Alert, record: SQSRecord, context: Context): Promise<void> {
  const { settings, ownAccount } = await loadConfig(context);
  const filter = settings.slack[Number(environment('SLACK_ROUTE'))] ?? {};
  const routed = route(alert, filter);
  if (!routed) return;

  // Read for every alert, so that a replaced webhook takes effect at once.
  const url = webhookUrl(await readSecret(environment('SLACK_SECRET_ARN'), ownAccount));
  const message = slackMessage(routed, clock.now());
  const result = await post(url, message, { clock, deadline: deadlineOf(context, clock.now()) });
  switch (result.outcome) {
    case 'sent':
      logger.info('Sent to Slack', { findings: routed.findings.length });
      return;
    case 'refused':
      throw new Undeliverable(
        `${result.reason}: the webhook is revoked or refuses the message. Store a working URL in the secret, then redrive the dead letters.`,
      );
    case 'retry':
      if (result.retryAfterSeconds !== undefined) {
        await postpone(environment('QUEUE_URL'), record, delaySeconds(result.retryAfterSeconds));
      }
      throw new UserError(`${result.reason}: the alert stays in the queue and will be tried again.`);
  }
}
