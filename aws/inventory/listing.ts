// Finds each family's ACTIVE revisions in the fewest reads: by listing everything, or by asking each family.
import { PAGE_SIZE } from '../../core/reads/reader';
import { DAY } from '../../core/util/time';
import { type Round, type ScanContext, timeAfterShare } from '../client/scope-client';
import { concurrently } from '../client/timing';
import { listActiveFamilies, listActiveRevisions, type ListedRevision, listNewest } from '../revisions/definitions';

/** What the last attempt to list everything showed. */
export interface ListingPlan {
  readonly way: 'all' | 'family';
  /** About how many reads listing everything takes. */
  readonly breakEven: number;
  readonly triedAt: number;
}

export interface ListingRound extends Round {
  readonly way: ListingPlan['way'];
  /** The families up to this one are done. */
  readonly after: string;
  readonly pages: number;
}

export interface ListingMemory {
  readonly plan?: ListingPlan;
  /** Where the next scan goes on, if this one ran out of time. */
  readonly unfinished?: ListingRound;
}

export interface Listing extends ListingMemory {
  /** The watched families that this scan saw with an ACTIVE revision. */
  readonly families: readonly string[];
  /**
   * The numbers of a family's ACTIVE revisions, newest first; when asking each family, only the newest 100.
   * Undefined if this scan did not cover the family.
   */
  active(family: string): readonly number[] | undefined;
}

/** The rest is kept for describing what the listing shows. */
const SHARE_OF_TIME = 0.8;
/** A listing may grow this much before the choice is looked at again. */
const GROWTH = 1.1;

class Lister {
  readonly #startedAt: number;
  readonly #stopAt: number;
  readonly #found = new Map<string, number[]>();
  #allFamilies?: Promise<string[] | undefined>;

  constructor(
    private readonly context: ScanContext,
    private readonly memory: ListingMemory,
  ) {
    this.#startedAt = context.aws.clock.now();
    this.#stopAt = timeAfterShare(context.aws, SHARE_OF_TIME);
  }

  async list(): Promise<Listing> {
    const { plan, unfinished } = this.memory;
    const isPlanFresh = plan !== undefined && this.#startedAt - plan.triedAt < DAY;
    if (plan?.way === 'family' && (isPlanFresh || unfinished?.way === 'family')) {
      const families = await this.#families();
      const isStillCheaper = families && (unfinished || this.#costOfAsking(families) <= plan.breakEven);
      if (isStillCheaper && unfinished?.way !== 'all') return this.#askEach(families, plan, unfinished);
    }
    return this.#listAll(unfinished?.way === 'all' ? unfinished : undefined);
  }

  get #isOutOfTime(): boolean {
    return this.context.aws.clock.now() >= this.#stopAt;
  }

  #costOfAsking(families: readonly string[]): number {
    return families.filter(this.context.config.watches).length + Math.ceil(families.length / PAGE_SIZE);
  }

  /** Undefined if even their names take half of the time, which rules out asking each. */
  #families(): Promise<string[] | undefined> {
    const { aws } = this.context;
    const readNames = async (): Promise<string[] | undefined> => {
      const stopAt = timeAfterShare(aws, SHARE_OF_TIME / 2);
      const names: string[] = [];
      let token: string | undefined;
      do {
        if (aws.clock.now() >= stopAt) return undefined;
        const page = await listActiveFamilies(aws, token);
        names.push(...page.items);
        token = page.token;
      } while (token !== undefined);
      return names.sort();
    };
    return (this.#allFamilies ??= readNames());
  }

  #result(covers: (family: string) => boolean, memory: ListingMemory): Listing {
    for (const numbers of this.#found.values()) numbers.sort((a, b) => b - a);
    const active = (family: string): number[] | undefined =>
      this.#found.get(family) ?? (covers(family) ? [] : undefined);
    const families = [...this.#found.keys()].filter((family) => this.context.config.watches(family));
    return { ...memory, families: families.filter((family) => active(family)?.length), active };
  }

  /** The families in `#found` are not asked again. */
  async #askEach(families: readonly string[], plan: ListingPlan, resume?: ListingRound): Promise<Listing> {
    const { aws, config } = this.context;
    const after = resume?.after ?? '';
    const toAsk = families.filter((family) => family > after && config.watches(family) && !this.#found.has(family));
    let lastAsked = after;
    const ask = async (family: string): Promise<void> => {
      if (this.#isOutOfTime) return;
      lastAsked = family;
      await this.#ask(family);
    };
    await concurrently(toAsk, ask, aws.concurrency);

    const named = new Set(families);
    const round = { startedAt: this.#startedAt, ...resume, way: 'family', after: lastAsked, pages: 0 } as const;
    const isFinished = toAsk.length === 0 || lastAsked === toAsk.at(-1);
    return this.#result((family) => !named.has(family), { plan, unfinished: isFinished ? undefined : round });
  }

  /** The families, if asking each of them takes no more reads than listing has taken so far. */
  async #familiesIfCheaper(pages: number, pagesThisScan: number): Promise<string[] | undefined> {
    const { plan, unfinished } = this.memory;
    const isAsExpected = plan?.way === 'all' && !unfinished && pages <= plan.breakEven * GROWTH;
    // While the pages show many families each, asking cannot be cheaper, and their names are not worth a read.
    if (isAsExpected || pagesThisScan <= this.#costOfAsking([...this.#found.keys()])) return undefined;
    const families = await this.#families();
    return families && pages >= this.#costOfAsking(families) ? families : undefined;
  }

  async #listAll(resume?: ListingRound): Promise<Listing> {
    const { aws, failures } = this.context;
    const round = resume ?? { startedAt: this.#startedAt, way: 'all', after: '', pages: 0 };
    const { plan } = this.memory;
    let { token, pages, after: last } = round;
    const isBetween = (family: string): boolean => family > round.after && family < last;
    do {
      const page = await failures.attempt('definitions', () => listActiveRevisions(aws, token));
      if (!page) {
        // The token may have expired, so the next scan starts afresh.
        this.#found.delete(last);
        return this.#result(isBetween, { plan });
      }
      pages++;
      token = page.token;
      last = page.items.at(-1)?.family ?? last;
      this.#add(page.items);

      const families = token === undefined ? undefined : await this.#familiesIfCheaper(pages, pages - round.pages);
      if (families) {
        this.#found.delete(last);
        return this.#askEach(families, {
          way: 'family',
          breakEven: Math.ceil(pages * GROWTH),
          triedAt: this.#startedAt,
        });
      }
    } while (token !== undefined && !this.#isOutOfTime);

    if (token === undefined) return this.#result((family) => family > round.after, { plan: this.#planAfter(pages) });
    // The last family may go on in the next page, so its newest revision is not known yet.
    this.#found.delete(last);
    if (last !== '') await this.#ask(last);
    return this.#result(isBetween, { plan, unfinished: { ...round, token, pages, after: last } });
  }

  #add(revisions: readonly ListedRevision[]): void {
    for (const { family, number } of revisions) {
      const numbers = this.#found.get(family);
      if (numbers) numbers.push(number);
      else this.#found.set(family, [number]);
    }
  }

  async #ask(family: string): Promise<void> {
    const { aws, failures } = this.context;
    const numbers = await failures.attempt('definitions', () => listNewest(aws, family, 'ACTIVE'));
    if (numbers) this.#found.set(family, numbers);
  }

  #planAfter(pages: number): ListingPlan {
    const families = [...this.#found.keys()];
    const isAskingCheaper = !this.memory.unfinished && families.length > 0 && this.#costOfAsking(families) < pages;
    return { way: isAskingCheaper ? 'family' : 'all', breakEven: pages, triedAt: this.#startedAt };
  }
}

export const listRevisions = (context: ScanContext, memory: ListingMemory = {}): Promise<Listing> =>
  new Lister(context, memory).list();
