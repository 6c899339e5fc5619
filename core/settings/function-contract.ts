// What the construct and its functions must agree on.

export type EnvironmentName =
  | 'SETTINGS_BUCKET'
  | 'SETTINGS_KEY'
  | 'TABLE_NAME'
  | 'QUEUE_URL'
  | 'DEAD_LETTER_QUEUE_URL'
  | 'ALERT_TOPIC_ARN'
  | 'ALARM_TOPIC_ARN'
  | 'SLACK_ROUTE'
  | 'SLACK_SECRET_ARN'
  | 'WATCH_NAME';

export const METRIC_NAMESPACE = 'DriftWatch';

/** Each has the one dimension `service`, the watch's name: a dimension per scope would multiply the bill. */
export type MetricName = 'StaleScopes' | 'FindingsSent' | 'ThrottledReads';
