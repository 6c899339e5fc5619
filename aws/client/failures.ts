import type { RuleConfig } from '../../core/engine/rule';
import { isOptionalRead, type ReadAction } from '../../core/kinds/read-actions';
import { type Failure, ReadError, type ScanPart } from '../../core/reads/failure';
import { deniedNote } from '../../core/rules/scan-incomplete';
import { unique } from '../../core/util/collections';
import { classify } from './errors';

/** An optional read that was denied. The scan is complete without it. */
export class OptionalReadError extends ReadError {}

export function toReadError(error: unknown, action: ReadAction): ReadError {
  if (error instanceof ReadError) return error;
  const failure = classify(error, action);
  return isOptionalRead(action) && failure.cause === 'denied' ? new OptionalReadError(failure) : new ReadError(failure);
}

export const outOfTime = (): ReadError => new ReadError({ action: '', cause: 'time', code: 'OutOfTime' });

export const outboxFull = (): ReadError =>
  new ReadError({ action: 'sns:Publish', cause: 'unsent', code: 'OutboxFull' });

export const listedButNotFound = (): ReadError =>
  new ReadError({ action: 'ecs:DescribeTaskDefinition', cause: 'failed', code: 'ListedButNotFound' });

const MAX_NAMES = 5;

/** What one scan could not read, each kind of failure once. */
export class Failures {
  readonly #failures = new Map<string, Failure>();
  /** The actions of the optional reads that were denied. */
  readonly deniedActions = new Set<string>();
  /** What was left unread for a reason that needs no alert, for people. */
  readonly notes = new Set<string>();

  /** Runs a read. If it fails, notes that and gives undefined, so that the other reads go on. `name` is what it reads. */
  async attempt<T>(part: ScanPart, read: () => Promise<T>, name?: string): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.add(part, error, name);
      return undefined;
    }
  }

  /** Any error but a ReadError is a bug, and is thrown on. */
  add(part: ScanPart, error: unknown, name?: string): void {
    if (!(error instanceof ReadError)) throw error;
    const { failure } = error;
    if (error instanceof OptionalReadError) this.deniedActions.add(failure.action);
    // Refused credentials are one problem, whichever reads run into it.
    else if (failure.cause === 'credentials') this.#failures.set('account', { ...failure, part: 'account' });
    else this.report({ ...failure, part, names: name === undefined ? [] : [name] });
  }

  /** Also for a failure that another function ran into. */
  report(failure: Failure): void {
    const key = `${failure.part} ${failure.action}`;
    const names = unique([...(this.#failures.get(key)?.names ?? []), ...(failure.names ?? [])]);
    this.#failures.set(key, { ...failure, names: names.sort().slice(0, MAX_NAMES) });
  }

  /** What the scan did without, for people. They do not name the scope: see `joinNotes`. */
  allNotes(config: RuleConfig): string[] {
    if (this.deniedActions.size === 0) return [...this.notes];
    return [...this.notes, deniedNote([...this.deniedActions], config)];
  }

  /** Those that make the scan incomplete. */
  get all(): Failure[] {
    return [...this.#failures.values()];
  }

  /** The pace refuses a read whose turn would come after the deadline, so this can be true before that time. */
  ranOutOfTime(part: ScanPart): boolean {
    return this.all.some((failure) => failure.part === part && failure.cause === 'time');
  }

  /** Whether something of this part was not read. */
  leftUnread(part: ScanPart): boolean {
    return this.all.some((failure) => failure.part === part || failure.part === 'account');
  }
}
