import { Annotations, Duration } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic, Subscription } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { SLACK_RETRIES, slackRouteId } from '../core/contract/function-contract';
import { atLeast, type Severity } from '../core/findings/finding';
import type { DeployedSettings, SlackFilter } from '../core/settings/settings';
import { DEFAULTS } from '../core/settings/values';
import { type CommonProps, WatchFunction } from './watch-function';
import { WorkQueue } from './work-queue';

export interface SlackChannelProps extends CommonProps {
  readonly topic: ITopic;
  readonly secret: ISecret;
  readonly name?: string;
  /** Its place in the settings' list. */
  readonly route: number;
}

/** Secrets Manager ends an ARN with a hyphen and six characters, and a name such as `slack-alerts` ends alike. */
function possibleArns({ secretFullArn, secretArn }: ISecret): string[] {
  if (secretFullArn) return [secretFullArn];
  return [secretArn, `${secretArn}-??????`];
}

function takesEverything({ families = [], accounts = [], tags, minSeverity }: SlackFilter, floor: Severity): boolean {
  return families.length === 0 && accounts.length === 0 && !tags && atLeast(floor, minSeverity ?? floor);
}

/** Email gets every alert, so with addresses only routing by tag is worth a warning: untagged resources are easy to miss. */
export function warnIfNoRouteTakesAll(scope: Construct, settings: DeployedSettings, hasEmails: boolean): void {
  const { slack, minSeverity = DEFAULTS.minSeverity } = settings;
  if (slack.length === 0 || slack.some((route) => takesEverything(route, minSeverity))) return;
  if (hasEmails && !slack.some(({ tags }) => tags)) return;
  Annotations.of(scope).addWarningV2(
    'ecs-drift-watch:noRouteTakesAll',
    'No Slack route takes everything, so a finding that matches none, such as one on an untagged service, reaches no channel: add an entry to "slack" without tags, families, accounts or minSeverity.',
  );
}

/** One webhook, with a queue and a function of its own, so that its failures neither block nor repeat another's alerts. */
export class SlackChannel extends Construct {
  /** How alarms refer to it. */
  readonly label: string;
  readonly deadLetters: IQueue;
  readonly subscription: Subscription;

  constructor(scope: Construct, { topic, secret, name, route, ...common }: SlackChannelProps) {
    // The id decides which queue is whose, so it must never change for the same route.
    super(scope, name === undefined ? `Slack${route}` : `Slack-${name}`);
    this.label = name === undefined ? `slack[${route}]` : `"${name}"`;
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
      environment: {
        SLACK_ROUTE: slackRouteId(name, route),
        SLACK_SECRET_ARN: secret.secretArn,
        QUEUE_URL: queue.queueUrl,
      },
    });
    // Slack takes about one message a second, and two is the least that Lambda can be held to.
    sender.consume(queue, deadLetters, 2);
    sender.allow(['sqs:ChangeMessageVisibility', 'sqs:SendMessage'], queue.queueArn);
    sender.allow(['secretsmanager:GetSecretValue'], ...possibleArns(secret));
    secret.encryptionKey?.grantDecrypt(sender.role);
  }
}
