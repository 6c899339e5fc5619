import { type Revision, toRevision } from '../../core/revision/revision';
import { referenceName } from '../../core/util/arn';
import type { Tags } from '../../core/util/tags';
import type { ScopeClient } from '../client/scope-client';
import { describeDefinition } from './definitions';

const MAX_DELETED_IN_A_ROW = 5;

/** Reads one family's revisions, each at most once. */
export class FamilyReader {
  readonly #read = new Map<number | undefined, Promise<Revision | undefined>>();
  readonly #tags = new Map<number | undefined, Tags | undefined>();
  #highestDescribed = 0;

  /** `listed` holds the numbers of its ACTIVE revisions, newest first. It is absent when they were not listed. */
  constructor(
    private readonly aws: ScopeClient,
    readonly family: string,
    readonly listed?: readonly number[],
  ) {}

  /** A revision by its number, or else the newest ACTIVE one. Undefined if there is none. */
  describe(number?: number): Promise<Revision | undefined> {
    const { aws, family } = this;
    const name = referenceName({ family, revision: number });
    const read =
      this.#read.get(number) ??
      describeDefinition(aws, name).then((described) => {
        if (!described) return undefined;
        const revision = toRevision(described.body, name);
        this.#tags.set(number ?? revision.number, described.tags);
        if (revision.active) this.#highestDescribed = Math.max(this.#highestDescribed, revision.number ?? 0);
        const found = { ...revision, family, number: number ?? revision.number, scope: aws.scope };
        // ECS may name a new revision as the newest before it knows it by its number.
        this.#read.set(found.number, Promise.resolve(found));
        return found;
      });
    this.#read.set(number, read);
    return read;
  }

  /** A revision's tags. Undefined if the scan reads none, or there is no such revision. */
  async tagsOf(number: number): Promise<Tags | undefined> {
    if (!this.aws.tagReader) return undefined;
    await this.describe(number);
    return this.#tags.get(number);
  }

  /** The number of the newest ACTIVE revision. */
  async newest(): Promise<number | undefined> {
    return this.listed ? this.listed[0] : (await this.describe())?.number;
  }

  /** The same by ECS's own word, whatever the listing says. */
  async actualNewest(): Promise<number | undefined> {
    const revision = await this.describe();
    return revision?.active ? revision.number : undefined;
  }

  /** The highest number that has been listed or described as ACTIVE so far. 0 if there is none. */
  get highestSeen(): number {
    return Math.max(this.#highestDescribed, this.listed?.[0] ?? 0);
  }

  isListed(number: number): boolean {
    return this.listed?.includes(number) ?? false;
  }

  /** The nearest earlier revision, by number: a predecessor is usually INACTIVE and unlisted, and may be deleted. */
  async before(number: number): Promise<Revision | undefined> {
    for (let earlier = number - 1; earlier >= Math.max(1, number - MAX_DELETED_IN_A_ROW); earlier--) {
      const revision = await this.describe(earlier);
      if (revision) return revision;
    }
    const listed = this.listed?.find((earlier) => earlier < number - MAX_DELETED_IN_A_ROW);
    return listed === undefined ? undefined : this.describe(listed);
  }

  /** Up to `count` revisions from `newest` backwards, oldest first. */
  async series(newest: number, count: number): Promise<Revision[]> {
    const series: Revision[] = [];
    let revision = (await this.describe(newest)) ?? (await this.before(newest));
    while (revision) {
      series.unshift(revision);
      revision = series.length >= count ? undefined : await this.before(revision.number ?? 0);
    }
    return series;
  }
}
