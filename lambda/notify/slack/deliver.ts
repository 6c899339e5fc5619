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

/** Sends this webhook's part of an alert. Each webhook has a queue and a function to itself, so none can hold up another. */
export async function deliverToSlack(alert: Alert, record: SQSRecord, context: Context): Promise<void> {
  const { settings } = await loadConfig(context);
  const routed = route(alert, settings.slack[Number(environment('SLACK_ROUTE'))] ?? {});
  if (!routed) return;

  // Read for every alert, so that a replaced webhook takes effect at once.
  const { SecretString = '' } = await awsCall(
    'secretsmanager:GetSecretValue',
    secrets().send(new GetSecretValueCommand({ SecretId: environment('SLACK_SECRET_ARN') })),
  );
  const posted = await post(webhookUrl(SecretString), slackMessage(routed, clock.now()), {
    clock,
    until: deadlineOf(context, clock.now()),
  });
  if (posted.outcome === 'sent') {
    logger.info('Sent to Slack', { findings: routed.findings.length });
    return;
  }
  if (posted.outcome === 'refused')
    throw new Undeliverable(
      `${posted.reason}: the webhook is revoked or refuses the message. Store a working URL in the secret, then redrive the dead letters.`,
    );
  if (posted.seconds !== undefined) await postpone(environment('QUEUE_URL'), record, posted.seconds);
  throw new UserError(`${posted.reason}: the alert stays in the queue and will be tried again.`);
}
