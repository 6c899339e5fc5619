// What a function logs and counts. No unsafe message leaves it.
import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import type { Context } from 'aws-lambda';
import { METRIC_NAMESPACE, type MetricName } from '../../core/contract/function-contract';
import { safeMessage, UserError } from '../../core/util/errors';
import { environment } from './environment';

export const logger = new Logger({ serviceName: 'ecs-drift-watch' });

export function publishMetric(name: MetricName, value: number): void {
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: environment('WATCH_NAME') });
  const unit = name === 'AlertDelay' ? 'Seconds' : 'Count';
  metrics.addMetric(name, unit, value).publishStoredMetrics();
}

/** An unexpected error's stack, without the message at its head. */
function stackFrames(error: unknown): string | undefined {
  if (!(error instanceof Error) || error instanceof UserError) return undefined;
  return error.stack?.slice(String(error).length).trim();
}

/** Logs an error without its message, unless that is known to be safe. */
export function logError(error: unknown): void {
  logger.error(safeMessage(error), { frames: stackFrames(error) });
}

type Handler<Event, Result> = (event: Event, context: Context) => Promise<Result>;

/** Lambda logs and returns whatever a handler throws, so only a safe message may leave it. */
export function withSafeErrors<Event, Result>(handler: Handler<Event, Result>): Handler<Event, Result> {
  return async (event, context) => {
    logger.addContext(context);
    try {
      return await handler(event, context);
    } catch (error) {
      logError(error);
      throw new UserError(safeMessage(error));
    }
  };
}
