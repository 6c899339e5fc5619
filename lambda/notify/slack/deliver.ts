import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { Context, SQSRecord } from 'aws-lambda';
import type { Alert } from '../../../core/findings/alert';
import { homeOf } from '../../../core/util/arn';
import { UserError } from '../../../core/util/errors';
import { systemClock as clock } from '../../../scan/clock';
import { awsCall, CLIENT_CONFIG } from '../../runtime/aws-call';
import { postpone } from '../../runtime/queues';
import { Undeliverable } from '../../runtime/consume';
import { loadConfig } from '../../runtime/config';
import { deadlineOf } from '../../runtime/deadline';
import { environment } from '../../runtime/environment';
import { lazy } from '../../runtime/lazy';
import { logger } from '../../runtime/telemetry';
import { slackMessage } from './message';
import { route } from './route';
import { post, webhookUrl } from './webhook';

const secrets = lazy(
  () => new SecretsManagerClient({ ...CLIENT_CONFIG, region: homeOf(environment('SLACK_SECRET_ARN'))?.region }),
);

/** Read for every alert, so that a replaced webhook takes effect at once. */
async function readWebhookUrl(): Promise<URL> {
  const command = new GetSecretValueCommand({ SecretId: environment('SLACK_SECRET_ARN') });
  const { SecretString = '' } = await awsCall('secretsmanager:GetSecretValue', secrets().send(command));
  return webhookUrl(SecretString);
}

/** Sends this webhook's part of an alert. Each webhook has its own queue and function, so none can hold up another. */
export async function deliverToSlack(alert: Alert, record: SQSRecord, context: Context): Promise<void> {
  const { settings } = await loadConfig(context);
  const filter = settings.slack[Number(environment('SLACK_ROUTE'))] ?? {};
  const routed = route(alert, filter);
  if (!routed) return;

  const url = await readWebhookUrl();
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
        await postpone(environment('QUEUE_URL'), record, result.retryAfterSeconds);
      }
      throw new UserError(`${result.reason}: the alert stays in the queue and will be tried again.`);
  }
}
