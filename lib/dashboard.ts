import { Dashboard, GraphWidget, type IMetric, LogQueryWidget } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { watchMetric } from './metrics';
import type { MonitoringProps } from './monitoring';

const graph = (title: string, ...left: IMetric[]): GraphWidget => new GraphWidget({ title, left, width: 8 });

export function createDashboard(scope: Construct, props: MonitoringProps): void {
  const { watchName, interval, scan } = props;
  const deadLetterQueues = [props.scanDeadLetters, ...props.slackDeadLetters];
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
