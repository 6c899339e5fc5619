// Counts no-ops further back than a scan compares. At a depth of 3, a family with 40 looks like one with 3.
import type { ScanContext } from '../aws/client/scope-client';
import { concurrently } from '../aws/client/timing';
import type { FamilyReader } from '../aws/revisions/family-reader';
import { isNoop } from '../core/definition/diff/diff';
import type { Churn } from '../core/findings/report';
import type { Revision } from '../core/revision/revision';
import { diffRevisions, type Step } from '../core/revision/step';

/** For one scope. At the default pace, it is a minute. */
const MAX_READS = 600;
/** A family's count ends after this many real changes or deploys in a row. */
const QUIET_RUN = 5;

interface Count {
  readonly reader: FamilyReader;
  /** Undefined once there is no earlier one. */
  oldest: Revision | undefined;
  /** Whether each step is a no-op, newest first. */
  readonly verdicts: boolean[];
}

const goesOn = ({ oldest, verdicts }: Count): boolean =>
  (oldest?.number ?? 0) > 1 && verdicts.slice(-QUIET_RUN).includes(true);

export class ChurnCount {
  readonly #counts: Count[] = [];

  constructor(private readonly context: ScanContext) {}

  /** `steps` are those that the scan compared, oldest first, and `oldest` is where they start. */
  add(reader: FamilyReader, oldest: Revision | undefined, steps: readonly Step[]): void {
    const verdicts = steps.map(({ comparison }) => comparison.kind === 'noop').reverse();
    if (verdicts.includes(true)) this.#counts.push({ reader, oldest, verdicts });
  }

  /** The families go back a revision at a time, all together, so that those which are cut off compare fairly. */
  async finish(): Promise<Churn[]> {
    const { aws, failures } = this.context;
    await failures.attempt('definitions', async () => {
      let open = this.#counts.filter(goesOn);
      for (let reads = open.length; open.length > 0 && reads <= MAX_READS; reads += open.length) {
        await concurrently(open, (count) => this.#stepBack(count));
        open = open.filter(goesOn);
      }
    });
    return this.#counts.map((count) => ({
      ...aws.scope,
      family: count.reader.family,
      noops: count.verdicts.filter(Boolean).length,
      compared: count.verdicts.length,
      isCapped: goesOn(count),
    }));
  }

  async #stepBack(count: Count): Promise<void> {
    const later = count.oldest;
    const earlier = await count.reader.before(later?.number ?? 0);
    if (earlier && later) count.verdicts.push(isNoop(diffRevisions(earlier, later, this.context.config).diff));
    count.oldest = earlier;
  }
}
