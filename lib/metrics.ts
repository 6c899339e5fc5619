import { Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import { METRIC_NAMESPACE, type MetricName } from '../core/contract/function-contract';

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
