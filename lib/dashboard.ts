// The watch's metrics, and the dashboard that shows them.
import type { Duration } from 'aws-cdk-lib';
import {
  Dashboard,
  GraphWidget,
  type IMetric,
  LogQueryWidget,
  Metric,
  type MetricOptions,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { METRIC_NAMESPACE, type MetricName } from '../core/contract/function-contract';
import type { EventIntake } from './event-intake';
import type { RouteDelivery } from './route';
import type { WatchFunction } from './watch-function';

const STATISTICS: Readonly<Record<MetricName, string>> = {
  StaleScopes: 'Maximum',
  FindingsSent: 'Sum',
  ThrottledReads: 'Sum',
  AlertDelay: 'Maximum',
  MalformedEvents: 'Sum',
};

/** A metric that the watch's functions publish. */
export function watchMetric(watchName: string, metricName: MetricName, options?: MetricOptions): Metric {
  return new Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { service: watchName },
    statistic: STATISTICS[metricName],
    ...options,
  });
}

const graph = (title: string, ...left: IMetric[]): GraphWidget => new GraphWidget({ title, left, width: 8 });

function eventGraphs(watchName: string, { queues, rules }: EventIntake): GraphWidget[] {
  const failedInvocations = rules.map(
    (rule) =>
      new Metric({
        namespace: 'AWS/Events',
        metricName: 'FailedInvocations',
        dimensionsMap: { RuleName: rule.ref },
        statistic: 'Sum',
        label: rule.node.id,
      }),
  );
  return [
    graph('Seconds from event to alert', watchMetric(watchName, 'AlertDelay')),
    graph(
      'Events received',
      queues.changes.metricNumberOfMessagesSent({ label: "Changes, and the scan's reminders" }),
      queues.failures.metricNumberOfMessagesSent({ label: 'Failed tasks' }),
    ),
    graph('Events malformed or not delivered', watchMetric(watchName, 'MalformedEvents'), ...failedInvocations),
  ];
}

export interface DashboardProps {
  readonly watchName: string;
  readonly interval: Duration;
  readonly scan: WatchFunction;
  readonly scanDeadLetters: IQueue;
  readonly routes: readonly RouteDelivery[];
  readonly events?: EventIntake;
}

export function createDashboard(scope: Construct, props: DashboardProps): void {
  const { watchName, interval, scan } = props;
  const deadLetterQueues = [props.scanDeadLetters, ...props.routes.map(({ deadLetters }) => deadLetters)];
  const dashboard = new Dashboard(scope, 'Dashboard');
  dashboard.addWidgets(
    graph('Stale scopes', watchMetric(watchName, 'StaleScopes', { period: interval })),
    graph('Dead letters', ...deadLetterQueues.map((queue) => queue.metricApproximateNumberOfMessagesVisible())),
    graph('Findings sent', watchMetric(watchName, 'FindingsSent')),
  );
  dashboard.addWidgets(
    graph('Throttled reads', watchMetric(watchName, 'ThrottledReads')),
    graph('Longest scan', scan.function.metricDuration({ statistic: 'Maximum' })),
  );
  if (props.events) dashboard.addWidgets(...eventGraphs(watchName, props.events));
  dashboard.addWidgets(
    new LogQueryWidget({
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
  );
}
