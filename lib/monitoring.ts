// The alarms about the watch itself.
import { Annotations, Aws, CfnCondition, Fn, Stack, Token, TokenComparison } from 'aws-cdk-lib';
import { Alarm, type AlarmProps, type CfnAlarm, Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { Scope } from '../core/util/arn';
import { createDashboard, type DashboardProps, watchMetric } from './dashboard';

export interface MonitoringProps extends DashboardProps {
  readonly alertTopic: ITopic;
  readonly alarmTopic: ITopic;
}

const runbook = (entry: string): string => `Runbook: docs/runbook.md#${entry} in the ecs-drift-watch package.`;

/** False for a value that is known only at deploy time. */
const knownToDiffer = (a: string, b: string): boolean => Token.compareStrings(a, b) === TokenComparison.DIFFERENT;

const isKnown = ({ account, region }: Scope): boolean => !Token.isUnresolved(account) && !Token.isUnresolved(region);

/** The alarms that watch the watch, and its dashboard. */
export class Monitoring extends Construct {
  readonly #alarmTopic: ITopic;

  constructor(scope: Construct, id: string, props: MonitoringProps) {
    super(scope, id);
    this.#alarmTopic = props.alarmTopic;

    this.#addAlarm('StaleScopes', {
      metric: watchMetric(props.watchName, 'StaleScopes', { period: props.interval }),
      alarmDescription: `ecs-drift-watch has stopped, or a scope has no recent complete scan or alerts that it cannot send. ${runbook('stale-scopes')}`,
      evaluationPeriods: 3,
      treatMissingData: TreatMissingData.BREACHING,
    });
    this.#addFailedNotificationsAlarm(props.alertTopic);
    this.#addDeadLetterAlarm(
      'ScanDeadLetters',
      props.scanDeadLetters,
      `A scan request failed repeatedly, or was malformed. ${runbook('scan-dead-letters')}`,
    );
    for (const { node, label, deadLetters } of props.routes) {
      this.#addDeadLetterAlarm(
        `${node.id}DeadLetters`,
        deadLetters,
        `Alerts did not reach the ${label}. ${runbook('route-dead-letters')}`,
      );
    }
    createDashboard(this, props);
  }

  #addAlarm(id: string, props: Omit<AlarmProps, 'threshold'>): Alarm {
    const alarm = new Alarm(this, id, { ...props, threshold: 1 });
    alarm.addAlarmAction(new SnsAction(this.#alarmTopic));
    alarm.addOkAction(new SnsAction(this.#alarmTopic));
    return alarm;
  }

  #addDeadLetterAlarm(id: string, queue: IQueue, alarmDescription: string): void {
    this.#addAlarm(id, {
      metric: queue.metricApproximateNumberOfMessagesVisible(),
      alarmDescription,
      evaluationPeriods: 1,
      // SQS sends no data for a queue that has been empty for hours.
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
  }

  #addFailedNotificationsAlarm(topic: ITopic): void {
    const stack = Stack.of(this);
    // The metric is kept in the topic's own account and region. An alarm here would get no data, and always say OK.
    if (knownToDiffer(topic.env.account, stack.account) || knownToDiffer(topic.env.region, stack.region)) {
      Annotations.of(this).addWarningV2(
        'ecs-drift-watch:noFailedNotificationsAlarm',
        `The alert topic is in another account or region, so this stack cannot alarm on alerts that SNS fails to deliver: alarm on the topic's NumberOfNotificationsFailed there. ${runbook('failed-notifications')}`,
      );
      return;
    }
    const alarm = this.#addAlarm('FailedNotifications', {
      metric: new Metric({
        namespace: 'AWS/SNS',
        metricName: 'NumberOfNotificationsFailed',
        dimensionsMap: { TopicName: topic.topicName },
        statistic: 'Sum',
      }),
      alarmDescription: `SNS could not deliver a message to a subscriber of the alert topic. ${runbook('failed-notifications')}`,
      // One failure in three periods is enough, so that a data point that SNS reports late still counts.
      evaluationPeriods: 3,
      datapointsToAlarm: 1,
      // SNS sends no data for an idle topic.
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    if (isKnown(topic.env) && !isKnown(stack)) this.#createOnlyIn(topic.env, alarm);
  }

  /** For a stack with no `env`, which learns its account and region only at deploy time. */
  #createOnlyIn({ account, region }: Scope, alarm: Alarm): void {
    (alarm.node.defaultChild as CfnAlarm).cfnOptions.condition = new CfnCondition(this, 'AlertTopicIsLocal', {
      expression: Fn.conditionAnd(Fn.conditionEquals(Aws.ACCOUNT_ID, account), Fn.conditionEquals(Aws.REGION, region)),
    });
    Annotations.of(this).addInfo(
      `The alarm on alerts that SNS fails to deliver is made only if this stack is deployed beside the alert topic, in ${account}/${region}. Otherwise, alarm on the topic's NumberOfNotificationsFailed there.`,
    );
  }
}
