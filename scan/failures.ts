import { describeFailure, type Failure, type ScanPart } from '../core/rules/scan-incomplete';
import { UserError } from '../core/util/errors';

/** A read that did not succeed, retries included. */
export class ReadError extends UserError {
  override readonly name = 'ReadError';

  constructor(
    readonly failure: Omit<Failure, 'part'>,
    options?: ErrorOptions,
  ) {
    const part = failure.action === 'sts:AssumeRole' ? 'account' : 'definitions';
    const { problem, fix } = describeFailure({ ...failure, part });
    super(`${problem}: ${fix}.`, options);
  }
}

export const outOfTime = (): ReadError => new ReadError({ action: '', cause: 'time', code: 'OutOfTime' });

export const outboxFull = (): ReadError =>
  new ReadError({ action: 'sns:Publish', cause: 'unsent', code: 'OutboxFull' });

export const malformedAnswer = (action: string): ReadError =>
  new ReadError({ action, cause: 'failed', code: 'MalformedAnswer' });

export const listedButNotFound = (): ReadError =>
  new ReadError({ action: 'ecs:DescribeTaskDefinition', cause: 'failed', code: 'ListedButNotFound' });

/** What one scan could not read, each kind of failure once. */
export class Failures {
  readonly #failures = new Map<string, Failure>();
  /** What was left unread for a reason that needs no alert, for people. */
  readonly notes = new Set<string>();

  /** Runs a read. If it fails, notes that and gives undefined, so that the other reads go on. */
  async attempt<T>(part: ScanPart, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.add(part, error);
      return undefined;
    }
  }

  /** Any error but a ReadError is a bug, and is thrown on. */
  add(part: ScanPart, error: unknown): void {
    if (!(error instanceof ReadError)) throw error;
    const { failure } = error;
    // Refused credentials are one problem, whichever reads run into it.
    if (failure.cause === 'credentials') this.#failures.set('account', { ...failure, part: 'account' });
    else this.#failures.set(`${part} ${failure.action}`, { ...failure, part });
  }

  get all(): Failure[] {
    return [...this.#failures.values()];
  }

  /** The pace refuses a read whose turn would come after the deadline, so this can be true before that time. */
  ranOutOfTime(part: ScanPart): boolean {
    return this.all.some((failure) => failure.part === part && failure.cause === 'time');
  }

  affect(part: ScanPart): boolean {
    return this.all.some((failure) => failure.part === part || failure.part === 'account');
  }
}
