// SDK middleware: paces every attempt, and turns what the retries could not overcome into a ReadError.
import type { MiddlewareStack } from '@smithy/types';
import { ReadError } from '../failures';
import { classify, isThrottle } from './errors';
import type { Pacer } from './pacer';

export interface ReadCounts {
  reads: number;
  throttled: number;
}

/** Without a timeout, one silent connection would hold a scan until Lambda stops it. */
export const TIMEOUTS = { connectionTimeout: 5_000, requestTimeout: 10_000, throwOnRequestTimeout: true };

export function pace<Input extends object, Output extends object>(
  stack: MiddlewareStack<Input, Output>,
  service: string,
  pacer: Pacer,
  tally: ReadCounts,
): void {
  stack.add(
    (next, context) => async (args) => {
      try {
        return await next(args);
      } catch (error) {
        if (error instanceof ReadError) throw error;
        const action = `${service}:${(context.commandName ?? '').replace(/Command$/, '')}`;
        throw new ReadError(classify(error, action), { cause: error });
      }
    },
    { step: 'initialize', priority: 'high', name: 'readErrors' },
  );
  // Inside the SDK's retries, so that a retry waits its turn too.
  stack.add(
    (next) => async (args) => {
      await pacer.take();
      tally.reads++;
      try {
        const result = await next(args);
        pacer.succeeded();
        return result;
      } catch (error) {
        if (isThrottle(error)) {
          tally.throttled++;
          pacer.throttled();
        }
        throw error;
      }
    },
    { step: 'finalizeRequest', priority: 'low', name: 'pace' },
  );
}
