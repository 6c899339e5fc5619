import { codeOf } from '../../aws/client/errors';
import { TIMEOUTS } from '../../aws/client/timing';
import { UserError } from '../../core/util/errors';

/** For the clients of the watch's own resources. */
export const CLIENT_CONFIG = { maxAttempts: 3, requestHandler: TIMEOUTS };

class EmptyAnswer extends Error {
  override readonly name = 'EmptyAnswer';
}

/** The SDK takes an empty 200 for an answer with no fields. Pass a field that every real answer has. */
export function required<T>(field: T | undefined): T {
  if (field === undefined || field === '') throw new EmptyAnswer();
  return field;
}

/** Names the action that failed. `expected` gives a result for the errors that are an answer rather than a failure. */
export async function awsCall<T>(
  action: string,
  request: Promise<T>,
  expected: Readonly<Record<string, T>> = {},
): Promise<T> {
  try {
    return await request;
  } catch (error) {
    const code = codeOf(error);
    if (Object.hasOwn(expected, code)) return expected[code] as T;
    throw new UserError(`${action} failed with ${code}`);
  }
}
