import { Duration } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { METRIC_NAMESPACE, type MetricName } from '../core/settings/function-contract';
import type { WatchFunction } from './watch-function';

export interface MonitoringProps {
  readonly watchName: string;
  readonly interval: Duration;
  readonly alarmTopic: ITopic;
  readonly scan: WatchFunction;
  readonly scanDeadLetters: IQueue;
  readonly slackDeadLetters: readonly IQueue[];
}

export function watchMetric(
  watchName: string,
  metricName: MetricName,
  options?: cloudwatch.MetricOptions,
): cloudwatch.Metric {
  const statistic = metricName === 'StaleScopes' ? 'Maximum' : 'Sum';
  return new cloudwatch.Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { service: watchName },
    statistic,
    ...options,
  });
}

const runbook = (entry: string): string => `Runbook: docs/runbook.md#${entry} in the ecs-drift-watch package.`;

/** The alarms that watch the watch, and its dashboard. */
export class Monitoring extends Construct {
  constructor(
    scope: Construct,
    id: string,
    { watchName, interval, alarmTopic, scan, scanDeadLetters, slackDeadLetters }: MonitoringProps,
  ) {
    super(scope, id);
    const stale = watchMetric(watchName, 'StaleScopes', { period: interval });
    const alarms = [
      stale.createAlarm(this, 'StaleScopes', {
        alarmDescription: `ecs-drift-watch has stopped, or a scope has no recent complete scan or alerts that it cannot send. ${runbook('stale-scopes')}`,
        threshold: 1,
        evaluationPeriods: 3,
        treatMissingData: cloudwatch.TreatMissingData.BREACHING,
      }),
      this.deadLetterAlarm(
        'ScanDeadLetters',
        scanDeadLetters,
        `A scan request failed repeatedly, or was malformed. ${runbook('scan-dead-letters')}`,
      ),
      ...slackDeadLetters.map((queue, index) =>
        this.deadLetterAlarm(
          `Slack${index}DeadLetters`,
          queue,
          `Alerts did not reach the webhook slack[${index}]. ${runbook('slack-dead-letters')}`,
        ),
      ),
    ];
    for (const alarm of alarms) {
      alarm.addAlarmAction(new SnsAction(alarmTopic));
      alarm.addOkAction(new SnsAction(alarmTopic));
    }

    const graph = (title: string, ...left: cloudwatch.IMetric[]): cloudwatch.GraphWidget =>
      new cloudwatch.GraphWidget({ title, left, width: 8 });
    new cloudwatch.Dashboard(this, 'Dashboard', {
      widgets: [
        [
          graph('Stale scopes', stale),
          graph(
            'Dead letters',
            ...[scanDeadLetters, ...slackDeadLetters].map((queue) => queue.metricApproximateNumberOfMessagesVisible()),
          ),
          graph('Findings sent', watchMetric(watchName, 'FindingsSent')),
        ],
        [
          graph('Throttled reads', watchMetric(watchName, 'ThrottledReads')),
          graph('Longest scan', scan.function.metricDuration({ statistic: 'Maximum' })),
        ],
        [
          new cloudwatch.LogQueryWidget({
            title: 'Incomplete scans and errors',
            logGroupNames: [scan.logGroup.logGroupName],
            queryLines: [
              'fields @timestamp, scope, message, failures.0.action, failures.0.code, cause',
              'filter level = "ERROR" or ispresent(failures.0.code)',
              'sort @timestamp desc',
              'limit 50',
            ],
            width: 24,
          }),
        ],
      ],
    });
  }

  private deadLetterAlarm(id: string, queue: IQueue, alarmDescription: string): cloudwatch.Alarm {
    // SQS sends no data for a queue that has been empty for hours.
    const treatMissingData = cloudwatch.TreatMissingData.NOT_BREACHING;
    const waiting = queue.metricApproximateNumberOfMessagesVisible({ period: Duration.minutes(5) });
    return waiting.createAlarm(this, id, { alarmDescription, threshold: 1, evaluationPeriods: 1, treatMissingData });
  }
}
