import { Duration } from 'aws-cdk-lib';
import type { ITopic, Subscription } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { SLACK_RETRIES } from '../core/settings/function-contract';
import { type CommonProps, WatchFunction } from './watch-function';
import { WorkQueue } from './work-queue';

export interface SlackChannelProps extends CommonProps {
  readonly topic: ITopic;
  readonly secret: ISecret;
  /** Its place in the settings' list. */
  readonly route: number;
}

/** Secrets Manager ends an ARN with a hyphen and six characters, and a name such as `slack-alerts` ends alike. */
function possibleArns({ secretFullArn, secretArn }: ISecret): string[] {
  if (secretFullArn) return [secretFullArn];
  return [secretArn, `${secretArn}-??????`];
}

/** One webhook, with a queue and a function of its own, so that its failures neither block nor repeat another's alerts. */
export class SlackChannel extends Construct {
  readonly deadLetters: IQueue;
  readonly subscription: Subscription;

  constructor(scope: Construct, id: string, { topic, secret, route, ...common }: SlackChannelProps) {
    super(scope, id);
    const { queue, deadLetters } = new WorkQueue(this, 'Alerts', {
      visibilityTimeout: Duration.seconds(SLACK_RETRIES.minDelaySeconds),
      attempts: SLACK_RETRIES.attempts,
      encryptionKey: common.encryptionKey,
    });
    this.deadLetters = deadLetters;
    // No filter policy: SNS drops the attributes of a structured message, so the function picks out its own alerts.
    this.subscription = topic.addSubscription(new SqsSubscription(queue, { rawMessageDelivery: true }));

    const sender = new WatchFunction(this, 'Send', {
      ...common,
      handler: 'slack',
      description: 'ecs-drift-watch: posts alerts to a Slack webhook',
      timeout: Duration.minutes(1),
      memorySize: 256,
      environment: { SLACK_ROUTE: String(route), SLACK_SECRET_ARN: secret.secretArn, QUEUE_URL: queue.queueUrl },
    });
    // Slack takes about one message a second, and two is the least that Lambda can be held to.
    sender.consume(queue, deadLetters, 2);
    sender.allow(['sqs:ChangeMessageVisibility', 'sqs:SendMessage'], queue.queueArn);
    sender.allow(['secretsmanager:GetSecretValue'], ...possibleArns(secret));
    secret.encryptionKey?.grantDecrypt(sender.role);
  }
}
