import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import type { Context } from 'aws-lambda';
import { METRIC_NAMESPACE, type MetricName } from '../../core/settings/function-contract';
import { explain, UserError } from '../../core/util/errors';
import { environment } from './deployment';

export const logger = new Logger({ serviceName: 'ecs-drift-watch' });

export function count(name: MetricName, value: number): void {
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: environment('WATCH_NAME') });
  metrics.addMetric(name, 'Count', value).publishStoredMetrics();
}

/** Logs an error without its message, unless that is known to be safe. */
export function logError(error: unknown): void {
  const frames =
    error instanceof Error && !(error instanceof UserError)
      ? error.stack?.slice(String(error).length).trim()
      : undefined;
  logger.error(explain(error), { frames });
}

/** Lambda logs and returns whatever a handler throws, so only a safe message may leave it. */
export function guarded<Event, Result>(
  handle: (event: Event, context: Context) => Promise<Result>,
): (event: Event, context: Context) => Promise<Result> {
  return (event, context) => {
    logger.addContext(context);
    return handle(event, context).catch((error: unknown) => {
      logError(error);
      throw new UserError(explain(error));
    });
  };
}
