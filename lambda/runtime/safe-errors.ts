import type { Context } from 'aws-lambda';
import { safeMessage, UserError } from '../../core/util/errors';
import { logError, logger } from './telemetry';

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
