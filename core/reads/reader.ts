// How the pure code reads from AWS. aws/client provides it with the SDK.
import type { Scope } from '../util/arn';
import type { JsonObject } from '../util/json';
import type { ReadAction } from './actions';

export interface Reader {
  readonly scope: Scope;
  /**
   * Gives AWS's answer as it was sent, or undefined if what it names does not exist. It throws a ReadError when it
   * fails, or when the deadline has passed.
   */
  read(action: ReadAction, input: JsonObject): Promise<JsonObject | undefined>;
}
