// The SDK middleware of the clients that read an account.
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { MiddlewareStack } from '@smithy/types';
import { isObject, tryParse } from '../../core/util/json';
import { isThrottle } from './errors';
import type { Pacer } from './pacer';

export interface ReadCounts {
  reads: number;
  throttled: number;
}

/** Makes each attempt wait for its turn. It sits inside the SDK's retries, so that a retry waits too. */
export function addPacing<Input extends object, Output extends object>(
  stack: MiddlewareStack<Input, Output>,
  pacer: Pacer,
  counts: ReadCounts,
): void {
  stack.add(
    (next) => async (args) => {
      await pacer.take();
      counts.reads++;
      try {
        const result = await next(args);
        pacer.succeeded();
        return result;
      } catch (error) {
        if (isThrottle(error)) {
          counts.throttled++;
          pacer.throttled();
        }
        throw error;
      }
    },
    { step: 'finalizeRequest', priority: 'low', name: 'pace' },
  );
}

/** `$retryable` makes the SDK ask again. */
class MalformedAnswer extends Error {
  override readonly name = 'MalformedAnswer';
  readonly $retryable = {};
}

/**
 * Makes `send` give the answer as AWS sent it. The SDK drops every field that it does not model, which would hide a real
 * change, and takes an empty body for an empty list, which would be a false all-clear.
 */
export function addRawAnswers<Input extends object, Output extends object>(
  stack: MiddlewareStack<Input, Output>,
): void {
  // By response, since calls of one kind share their context.
  const answers = new WeakMap<object, object>();
  stack.add(
    (next) => async (args) => {
      const result = await next(args);
      const response = result.response as { statusCode: number; body: Readable | Uint8Array };
      if (response.statusCode >= 300) return result;
      const answer = tryParse(await text(response.body as Readable));
      if (!isObject(answer)) throw new MalformedAnswer();
      answers.set(response, answer);
      // This leaves the SDK nothing to parse.
      response.body = new Uint8Array();
      return result;
    },
    { step: 'deserialize', priority: 'low', name: 'keepRawAnswer' },
  );
  stack.add(
    (next) => async (args) => {
      const { response } = await next(args);
      return { response, output: answers.get(response as object) as Output };
    },
    { step: 'initialize', name: 'returnRawAnswer' },
  );
}
