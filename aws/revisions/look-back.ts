// Reads a family's older revisions, as far back as it takes to tell whether a new one is a revert.
import { mayRevertFurtherBack, REVERT_WINDOW } from '../../core/revision/revert';
import { type Revision, type Trace, traceOf } from '../../core/revision/revision';
import { compareSeries, isChange, type Step, withRevert } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import type { FamilyReader } from './family-reader';

/** What is known of a family's past. */
export interface Past {
  /** Oldest first. */
  readonly recent: readonly Trace[];
  /** The oldest number that a look back has tried. It lies below `recent` where revisions were deleted. */
  readonly lookedBackTo?: number;
}

/** Its `past` is kept up to date after every read, so a failed one loses nothing. */
export class LookBack {
  constructor(
    private readonly reader: FamilyReader,
    public past: Past,
  ) {}

  /** The step, as a revert if it is one. Undefined if `maxReads` were not enough to tell. */
  async markRevert(step: Step, maxReads = REVERT_WINDOW): Promise<Step | undefined> {
    if (!isChange(step)) return step;
    const current = traceOf(step.revision);
    for (let reads = 0; this.#needsOlder(current); reads++) {
      if (reads >= maxReads) return undefined;
      await this.#readOlder();
    }
    return withRevert(step, this.#before(current));
  }

  get #nextNumber(): number {
    const { recent, lookedBackTo = Infinity } = this.past;
    return Math.min(recent[0]?.number ?? 0, lookedBackTo) - 1;
  }

  #before(current: Trace): Trace[] {
    return this.past.recent.filter(({ number }) => number < current.number).slice(-REVERT_WINDOW);
  }

  #needsOlder(current: Trace): boolean {
    const oldestWanted = Math.max(1, current.number - REVERT_WINDOW);
    return this.#nextNumber >= oldestWanted && mayRevertFurtherBack(current, this.#before(current));
  }

  async #readOlder(): Promise<void> {
    const number = this.#nextNumber;
    const revision = await this.reader.describe(number);
    const older = revision ? [traceOf(revision)] : [];
    this.past = { recent: [...older, ...this.past.recent], lookedBackTo: number };
  }
}

/** Each revision against the one before it, with the reverts to revisions from before the series. */
export async function compareWithLookBack(
  reader: FamilyReader,
  oldestFirst: readonly Revision[],
  config: Config,
): Promise<Step[]> {
  const lookBack = new LookBack(reader, { recent: oldestFirst.map(traceOf) });
  const steps: Step[] = [];
  for (const step of compareSeries(oldestFirst, config)) steps.push((await lookBack.markRevert(step)) ?? step);
  return steps;
}
