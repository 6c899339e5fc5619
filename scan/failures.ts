import { UserError } from '../core/util/errors';
import { describeFailure, type Failure, type ScanPart } from '../core/rules/scan-incomplete';

/** A read that did not succeed, retries included. */
export class ReadError extends UserError {
  override readonly name = 'ReadError';

  constructor(
    readonly failure: Omit<Failure, 'part'>,
    options?: ErrorOptions,
  ) {
    const { problem, fix } = describeFailure({
      ...failure,
      part: failure.action === 'sts:AssumeRole' ? 'account' : 'definitions',
    });
    super(`${problem}: ${fix}.`, options);
  }
}

export const outOfTime = (): ReadError => new ReadError({ action: '', cause: 'time', code: 'OutOfTime' });

/** The reads of one scan that failed, each kind once. */
export class Failures {
  readonly #failures = new Map<string, Failure>();

  /** Runs a read. If it fails, notes that and gives undefined, so that the other reads go on. */
  async attempt<T>(part: ScanPart, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      this.#failures.set(`${part} ${error.failure.action}`, { ...error.failure, part });
      return undefined;
    }
  }

  get all(): Failure[] {
    return [...this.#failures.values()];
  }
}
