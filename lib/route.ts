// A route of any channel: its queue, its dead letters and the function that sends its alerts.
import { Duration } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic, Subscription } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { type EnvironmentName, incidentsPartition, ROUTE_RETRIES } from '../core/contract/function-contract';
import type { ListedRoute } from '../core/settings/channels';
import type { RouteProps } from './props';
import { type CommonProps, WatchFunction } from './watch-function';
import { WorkQueue } from './work-queue';

export interface RouteDeliveryProps extends CommonProps {
  readonly topic: ITopic;
  readonly table: ITable;
  readonly interval: Duration;
}

/** Secrets Manager ends an ARN with a hyphen and six characters, and a name such as `slack-alerts` ends alike. */
function possibleArns({ secretFullArn, secretArn }: ISecret): string[] {
  if (secretFullArn) return [secretFullArn];
  return [secretArn, `${secretArn}-??????`];
}

/** `Slack-ops` or `Slack0`. It decides which queue is whose, so it must never change for the same route. */
function constructId({ channel, name }: ListedRoute<unknown>): string {
  const separator = /^\d+$/.test(name) ? '' : '-';
  return channel.charAt(0).toUpperCase() + channel.slice(1) + separator + name;
}

/** Each route has a queue and a function of its own, so that its failures neither block nor repeat another's alerts. */
export class RouteDelivery extends Construct {
  /** How alarms refer to it. */
  readonly label: string;
  readonly deadLetters: IQueue;
  readonly subscription: Subscription;

  constructor(scope: Construct, listed: ListedRoute<RouteProps>, props: RouteDeliveryProps) {
    super(scope, constructId(listed));
    const { topic, table, interval, ...common } = props;
    const { secret } = listed.route;
    const keepsIncidents = listed.channel === 'pagerDuty';
    this.label = listed.label;
    const { queue, deadLetters } = new WorkQueue(this, 'Alerts', {
      visibilityTimeout: Duration.seconds(ROUTE_RETRIES.minDelaySeconds),
      attempts: ROUTE_RETRIES.attempts,
      encryptionKey: common.encryptionKey,
      // Renaming or removing a route must not delete the alerts that it has not delivered.
      removalPolicy: common.removalPolicy,
    });
    this.deadLetters = deadLetters;
    // No filter policy: the function picks out its own findings, which may be only a part of an alert.
    this.subscription = topic.addSubscription(new SqsSubscription(queue, { rawMessageDelivery: true }));

    const sender = new WatchFunction(this, 'Send', {
      ...common,
      handler: keepsIncidents ? 'page' : 'route',
      description: `ecs-drift-watch: sends the alerts of the ${listed.label}`,
      timeout: Duration.minutes(1),
      memorySize: keepsIncidents ? 512 : 256,
      environment: { ROUTE_ID: listed.id, SECRET_ARN: secret.secretArn, QUEUE_URL: queue.queueUrl },
    });
    // A channel takes about one message a second, and two is the least that Lambda can be held to.
    sender.consume(queue, deadLetters, 2);
    sender.allow(['sqs:ChangeMessageVisibility', 'sqs:SendMessage'], queue.queueArn);
    sender.allow(['secretsmanager:GetSecretValue'], ...possibleArns(secret));
    secret.encryptionKey?.grantDecrypt(sender.role);
    if (keepsIncidents) this.#keepIncidents(sender, listed.id, table, interval);
  }

  /** A condition can end with no alert, such as under a mute. So the function also looks at the table on a schedule. */
  #keepIncidents(sender: WatchFunction, routeId: string, table: ITable, interval: Duration): void {
    sender.function.addEnvironment('TABLE_NAME' satisfies EnvironmentName, table.tableName);
    sender.allow(['dynamodb:GetItem', 'dynamodb:Query'], table.tableArn);
    sender.allowPutting(table, [incidentsPartition(routeId)]);
    new Rule(this, 'Recheck', { schedule: Schedule.rate(interval), targets: [new LambdaFunction(sender.function)] });
  }
}
