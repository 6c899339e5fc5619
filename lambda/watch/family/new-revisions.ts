// Reads the revisions after a family's cursor, and compares each with the one before it.
import { listedButNotFound } from '../../../aws/client/failures';
import type { ScanContext } from '../../../aws/client/scope-client';
import type { FamilyReader } from '../../../aws/revisions/family-reader';
import { atOrBefore, isSettled, narrow } from '../../../aws/revisions/first-cursor';
import { LookBack } from '../../../aws/revisions/look-back';
import type { ComparedRevision } from '../../../core/journal/revision-entry';
import { ReadError } from '../../../core/reads/failure';
import { REVERT_WINDOW } from '../../../core/revision/revert';
import { type Revision, type Trace, traceOf } from '../../../core/revision/revision';
import { compareAfterDeletion, compareRevisions, type Step } from '../../../core/revision/step';
import { MINUTE } from '../../../core/util/time';
import { cursorOf, type Following, type Position, type Retry, type Searching } from '../../state/position';

export interface WalkOptions {
  readonly position?: Position;
  readonly newest: number;
  readonly now: number;
  readonly watchedSince: number;
  /** For a family without a cursor: revisions registered up to this time are history. */
  readonly historyEnd: number;
  /** How many revisions to read. The rest wait for the family's next turn. */
  readonly limit: number;
  /** A scan's later turns do not try again what failed in its first, and look back as far as it takes. */
  readonly isFirstTurn: boolean;
}

export interface NewRevisions {
  readonly position?: Position;
  readonly steps: readonly Step[];
  /** Every new revision, also those that give no step. */
  readonly compared: readonly ComparedRevision[];
  /** A new revision with none before it. */
  readonly first?: Revision;
  /** A read failed, so another turn in this scan would be of no use. */
  readonly failed: boolean;
}

/** An unlisted revision that cannot be described for this long is overdue. */
const RETRY_PERIOD = 20 * MINUTE;
/** One that stays overdue for this long was deleted. So after a gap between scans, one bad answer is not enough. */
const OVERDUE_PERIOD = 10 * MINUTE;
const PREDECESSOR_PERIOD = 10 * MINUTE;
const MAX_RETRIES = 20;
/** A longer look back waits until every other family has had its turn. */
const MAX_LOOK_BACK_IN_FIRST_TURN = 5;

/** ECS's answer for this one revision is broken, as opposed to a denial or a throttle, which hit them all. */
const isOwnFault = (error: unknown): boolean => error instanceof ReadError && error.failure.cause === 'failed';

function startOf({ position, newest, watchedSince, historyEnd }: WalkOptions): Position {
  const hadBreak = (position?.watchedSince ?? watchedSince) < watchedSince;
  if (position && !hadBreak) return { ...position, watchedSince };
  const history = position?.state === 'searching' ? position.history : (cursorOf(position) ?? 0);
  return { state: 'searching', watchedSince, historyEnd, history, news: newest + 1 };
}

/** Its position and steps are kept up to date after every read, so a failed one loses nothing. */
class Walker {
  position: Position;
  readonly steps: Step[] = [];
  readonly compared: ComparedRevision[] = [];
  first?: Revision;

  constructor(
    private readonly context: ScanContext,
    private readonly reader: FamilyReader,
    private readonly options: WalkOptions,
  ) {
    this.position = startOf(options);
  }

  async run(): Promise<void> {
    let position = this.position.state === 'searching' ? await this.#search(this.position) : this.position;
    const { newest, limit } = this.options;
    const retries = this.options.isFirstTurn ? position.retries.slice(0, limit) : [];
    for (const retry of retries) this.position = position = await this.#retry(position, retry);

    const end = Math.min(newest, position.cursor + limit - this.steps.length);
    while (position.cursor < end) {
      const { cursor } = position;
      this.position = position = await this.#advance(position);
      if (position.cursor === cursor) return;
    }
  }

  async #search(start: Searching): Promise<Following> {
    let search = start;
    while (!isSettled(search)) {
      const bounds = await narrow(this.reader, search, this.options.newest, search.historyEnd);
      this.position = search = { ...search, ...bounds };
    }
    const base = search.history > 0 ? await atOrBefore(this.reader, search.history) : undefined;
    const recent = base ? [traceOf(base)] : [];
    const cursor = Math.max(base?.number ?? search.history, start.history);
    return (this.position = { state: 'following', watchedSince: search.watchedSince, cursor, recent, retries: [] });
  }

  async #advance(position: Following): Promise<Following> {
    const number = position.cursor + 1;
    const hasRoom = position.retries.length < MAX_RETRIES;
    const passed = { ...position, cursor: number };
    const toRetry = withRetry(passed, { number, since: this.options.now });

    const revision = await this.reader.describe(number).catch((error: unknown) => {
      // The walk stops either way. Stepping past keeps one broken revision from blocking the family for ever.
      if (hasRoom && isOwnFault(error)) this.position = toRetry;
      throw error;
    });
    if (!revision && this.reader.isListed(number)) {
      if (!hasRoom) throw listedButNotFound();
      this.context.failures.add('definitions', listedButNotFound());
    }
    if (!revision) return hasRoom ? toRetry : passed;
    return this.#compare(position, revision, { number, since: this.options.now });
  }

  async #retry(position: Following, retry: Retry): Promise<Following> {
    const { failures } = this.context;
    let revision: Revision | undefined;
    try {
      revision = await this.reader.describe(retry.number);
    } catch (error) {
      if (!isOwnFault(error)) throw error;
      failures.add('definitions', error);
      return position;
    }
    if (revision) return this.#compare(position, revision, retry);

    if (!this.reader.isListed(retry.number)) return afterNotFound(position, retry, this.options.now);
    failures.add('definitions', listedButNotFound());
    return position;
  }

  /** `position` is the one from before this revision. It stays there until the look back has finished. */
  async #compare(position: Following, revision: Revision, retry: Retry): Promise<Following> {
    const { number } = retry;
    // The first cursor lies at or below the newest listed revision, so there may be history after it.
    if ((revision.registeredAt ?? Infinity) < this.options.watchedSince) {
      return withCompared(position, revision, number);
    }

    const earlier = position.recent.filter((trace) => trace.number < number);
    const step = await this.#stepTo(revision, number, earlier);
    if (step) return this.#lookBack(await this.#withPredecessor(position, step), step, retry);

    this.compared.push({ revision });
    // One that is compared again has been handed over before.
    if (retry.kind === undefined) this.first ??= revision;
    const compared = withCompared(position, revision, number);
    // Its predecessors look deleted, but ECS may only be slow to show one.
    const mayGetPredecessor = number > 1 && this.options.now - retry.since < PREDECESSOR_PERIOD;
    const isFinal = !mayGetPredecessor && !awaitsPredecessor(position, number);
    return isFinal ? compared : withRetry(compared, { ...retry, kind: 'unknown' });
  }

  /** A row that was lost has a cursor and no traces. The look back then starts from the predecessor. */
  async #withPredecessor(position: Following, { comparison }: Step): Promise<Following> {
    if (position.recent.length > 0 || comparison.from === null) return position;
    const before = await this.reader.describe(comparison.from);
    return before ? { ...position, recent: [traceOf(before)] } : position;
  }

  async #lookBack(start: Following, step: Step, retry: Retry): Promise<Following> {
    const isUrgent = step.gains.length > 0 || retry.number <= start.cursor;
    const maxReads = this.options.isFirstTurn && !isUrgent ? MAX_LOOK_BACK_IN_FIRST_TURN : REVERT_WINDOW;
    const lookBack = new LookBack(this.reader, { recent: start.recent, lookedBackTo: start.lookedBackTo });
    try {
      const compared = await lookBack.markRevert(step, maxReads);
      const position = { ...start, ...lookBack.past };
      return compared ? this.#record(position, compared, retry) : position;
    } catch (error) {
      const position = { ...start, ...lookBack.past };
      this.position = position;
      if (!isOwnFault(error) || withoutRetry(position, retry.number).retries.length >= MAX_RETRIES) throw error;
      // One broken old revision must not block the family. The step counts as it is, and is compared again later.
      this.context.failures.add('definitions', error);
      const recorded = withoutRetry(this.#record(position, step, retry), retry.number);
      return withRetry(recorded, { ...retry, kind: step.comparison.kind });
    }
  }

  #record(position: Following, step: Step, retry: Retry): Following {
    const { number } = retry;
    const compared = withCompared(position, step.revision, number);
    this.compared.push({ revision: step.revision, step });
    // A revision that was never read may have been a change that this one undoes.
    const { kind, from } = step.comparison;
    const mayHideChange = from !== number - 1;
    if (kind !== retry.kind && !(kind === 'noop' && mayHideChange)) this.steps.push(step);
    const isFinal = kind === 'change' || kind === 'revert' || !mayHideChange || !awaitsPredecessor(position, number);
    return isFinal ? compared : withRetry(compared, { ...retry, kind: kind === 'noop' ? 'unknown' : kind });
  }

  async #stepTo(revision: Revision, number: number, earlier: readonly Trace[]): Promise<Step | undefined> {
    const { config } = this.context;
    const last = earlier.at(-1);
    const before = last ? await this.reader.describe(last.number) : await this.reader.before(number);
    if (before) return compareRevisions(before, revision, earlier, config);
    if (!last) return undefined;
    return compareAfterDeletion(last, await this.reader.before(last.number), revision, earlier, config);
  }
}

function afterNotFound(position: Following, retry: Retry, now: number): Following {
  if (now - retry.since < RETRY_PERIOD) return position;
  const givenUp = withoutRetry(position, retry.number);
  if (retry.overdueAt === undefined) return withRetry(givenUp, { ...retry, overdueAt: now });
  return now - retry.overdueAt >= OVERDUE_PERIOD ? givenUp : position;
}

function awaitsPredecessor({ retries }: Following, number: number): boolean {
  return retries.some((retry) => retry.number === number - 1);
}

function withCompared(position: Following, revision: Revision, number: number): Following {
  const earlier = position.recent.filter((trace) => trace.number < number);
  const later = position.recent.filter((trace) => trace.number > number);
  const recent = [...earlier, traceOf(revision), ...later].slice(-REVERT_WINDOW);
  return { ...withoutRetry(position, number), cursor: Math.max(position.cursor, number), recent };
}

function withRetry(position: Following, retry: Retry): Following {
  return { ...position, retries: [...position.retries, retry].sort((a, b) => a.number - b.number) };
}

function withoutRetry(position: Following, number: number): Following {
  return { ...position, retries: position.retries.filter((retry) => retry.number !== number) };
}

export async function readNewRevisions(
  context: ScanContext,
  reader: FamilyReader,
  options: WalkOptions,
): Promise<NewRevisions> {
  const walker = new Walker(context, reader, options);
  const succeeded = await context.failures.attempt('definitions', () => walker.run().then(() => true));
  return {
    position: walker.position,
    steps: walker.steps,
    compared: walker.compared,
    first: walker.first,
    failed: !succeeded,
  };
}
