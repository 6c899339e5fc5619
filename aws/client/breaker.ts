// Stops asking once the answer is certain, since hundreds more refusals would only drain the quota.
import type { ReadAction } from '../../core/kinds/read-actions';
import type { ReadError } from '../../core/reads/failure';

const MAX_DENIALS_IN_A_ROW = 20;

export class Breaker {
  #credentialsError?: ReadError;
  #definitionDenials: ReadError[] = [];

  /** Throws the error that this read is sure to get. */
  check(action: ReadAction): void {
    if (this.#credentialsError) throw this.#credentialsError;
    // IAM allows this action for all definitions or for none. Other reads can be denied for one resource alone.
    const denial = this.#definitionDenials[MAX_DENIALS_IN_A_ROW];
    if (denial && action === 'ecs:DescribeTaskDefinition') throw denial;
  }

  succeeded(action: ReadAction): void {
    if (action === 'ecs:DescribeTaskDefinition') this.#definitionDenials = [];
  }

  /** Gives the error to throw: all reads report refused credentials alike. */
  failed(action: ReadAction, error: ReadError): ReadError {
    const { cause } = error.failure;
    if (cause === 'credentials') return (this.#credentialsError ??= error);
    if (cause === 'denied' && action === 'ecs:DescribeTaskDefinition') this.#definitionDenials.push(error);
    return error;
  }
}
