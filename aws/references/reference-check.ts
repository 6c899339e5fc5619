// What one scan has seen of the things that launchers need. It looks at each at most once.
import { needsOf } from '../../core/engine/evaluate';
import type { ReadAction } from '../../core/kinds/read-actions';
import type { Launch } from '../../core/launcher/launcher';
import { ReadError } from '../../core/reads/failure';
import { lookKey, neededByLauncher, RESOURCE_KINDS } from '../../core/references';
import type { Lookup, Needed, ResourceType, Sighting } from '../../core/references/resource';
import { LIFECYCLES } from '../../core/rules/image-expiring';
import { REFERENCES } from '../../core/rules/reference-missing';
import type { Config } from '../../core/settings/config';
import { groupBy, remember, unique } from '../../core/util/collections';
import type { JsonObject } from '../../core/util/json';
import { latest } from '../../core/util/time';
import { OptionalReadError, outOfTime } from '../client/failures';
import type { ScanContext } from '../client/scope-client';
import { concurrently } from '../client/timing';
import type { RevisionCache } from '../revisions/revision-cache';

/** An action that is denied this often, and has never worked, is not tried again. One denial may be for one resource. */
const MAX_DENIALS = 3;

export interface LookOptions {
  /** No read starts after this time. */
  readonly stopAt?: number;
  /** The time until which a look that would show nothing if it were cut short may go on. */
  readonly finishBy?: number;
  readonly wantsExpiry?: (image: Needed) => boolean;
}

/** Those at which a rule that is on needs a look. */
export function checkedOf(all: readonly Needed[], config: Config): Needed[] {
  const needs = needsOf(config);
  if (needs.includes(REFERENCES)) return [...all];
  return needs.includes(LIFECYCLES) ? all.filter(({ type }) => type === 'image') : [];
}

const finishByOf = (type: ResourceType, { finishBy }: LookOptions): number | undefined =>
  RESOURCE_KINDS[type].isAllOrNothing ? finishBy : undefined;

export class ReferenceCheck {
  /** They are also among the scan's own. */
  readonly deniedActions = new Set<string>();
  readonly #sightings = new Map<string, Sighting>();
  /** By key: the look that has it, and whether that reads its lifecycle rules. */
  readonly #looks = new Map<string, { readonly done: Promise<void>; readonly hasExpiry: boolean }>();
  readonly #denials = new Map<ReadAction, OptionalReadError[] | 'works'>();
  /** The kinds of which a read failed, or found no time. */
  readonly #unfinished = new Set<ResourceType>();

  constructor(private readonly context: ScanContext) {}

  sightingOf(needed: Needed): Sighting | undefined {
    return this.#sightings.get(lookKey(needed));
  }

  /** Something is not known of it, for a reason that may pass, unlike a denial. */
  isWorthRetrying(needed: Needed): boolean {
    return this.#unfinished.has(needed.type) && (!this.sightingOf(needed) || this.lacksExpiry(needed));
  }

  /** Its lifecycle rules were to be read, and were not. */
  lacksExpiry(needed: Needed): boolean {
    const { loss, expiry } = this.sightingOf(needed) ?? {};
    return this.#looks.get(lookKey(needed))?.hasExpiry === true && !loss && !expiry;
  }

  async look(all: readonly Needed[], options: LookOptions = {}): Promise<void> {
    const { config } = this.context;
    const { wantsExpiry = () => false } = options;
    const hasExpiry = (one: Needed): boolean =>
      one.type === 'image' && !config.isOff('image-expiring') && wantsExpiry(one);
    const distinct = new Map(checkedOf(all, config).map((one) => [lookKey(one), one]));
    const fresh = [...distinct].filter(([key, one]) => {
      const earlier = this.#looks.get(key);
      if (!earlier || (hasExpiry(one) && !earlier.hasExpiry)) return true;
      // An earlier look may have had too little time for it.
      return finishByOf(one.type, options) !== undefined && this.isWorthRetrying(one);
    });

    for (const group of groupBy(fresh, ([, { type, region }]) => `${type} ${region}`).values()) {
      const [[, { type, region }]] = group;
      const lookup = this.#lookup(type, options, hasExpiry);
      const needed = group.map(([, one]) => one);
      const done = lookup.attempt(() => RESOURCE_KINDS[type].look(lookup, needed, region));
      for (const [key, one] of group) this.#looks.set(key, { done, hasExpiry: hasExpiry(one) });
    }
    await Promise.all(unique([...distinct.keys()].flatMap((key) => this.#looks.get(key)?.done ?? [])));
  }

  #lookup(type: ResourceType, options: LookOptions, wantsExpiry: Lookup['wantsExpiry']): Lookup {
    const { aws } = this.context;
    const finishBy = finishByOf(type, options);
    const stopAt = finishBy ?? options.stopAt ?? Infinity;
    const attempt = (work: () => Promise<void>): Promise<void> =>
      work().catch((error: unknown) => this.#noteFailure(type, error, finishBy !== undefined));
    return {
      scope: aws.scope,
      now: aws.clock.now(),
      wantsExpiry,
      read: (action, input, region) => {
        if (aws.clock.now() >= stopAt) throw outOfTime();
        return this.#read(action, input, region);
      },
      attempt,
      each: (items, work) => concurrently(items, (item) => attempt(() => work(item)), aws.concurrency),
      report: (needed, sighting) => void this.#sightings.set(lookKey(needed), sighting),
    };
  }

  async #read(action: ReadAction, input: JsonObject, region?: string): Promise<JsonObject | undefined> {
    const before = this.#denials.get(action);
    const denial = before === 'works' ? undefined : before?.[MAX_DENIALS - 1];
    if (denial) throw denial;
    try {
      const answer = await this.context.aws.read(action, input, region);
      this.#denials.set(action, 'works');
      return answer;
    } catch (error) {
      const denials = remember(this.#denials, action, () => []);
      if (error instanceof OptionalReadError && denials !== 'works') denials.push(error);
      throw error;
    }
  }

  #noteFailure(type: ResourceType, error: unknown, hadAllItsTime: boolean): void {
    if (error instanceof OptionalReadError) this.deniedActions.add(error.failure.action);
    else this.#unfinished.add(type);
    // What there was no time for is left to the next scan. Whoever set the time decides whether that is a failure.
    const isOutOfTime = error instanceof ReadError && error.failure.cause === 'time';
    if (!isOutOfTime || hadAllItsTime) this.context.failures.add('references', error);
  }
}

/** What the launcher needs, if that is known: its definition may not have been read. */
export function neededBy(
  { launcher, target }: Launch,
  cache: RevisionCache | undefined,
  now: number,
): Needed[] | undefined {
  if (target.state === 'unread' && launcher.enabled) return undefined;
  return neededByLauncher(launcher, target.state === 'found' ? (cache?.neededBy(target) ?? []) : [], now);
}

export function changedAtOf({ launcher, target }: Launch): number | undefined {
  const registeredAt = target.state === 'found' ? target.registeredAt : undefined;
  return latest([registeredAt, launcher.modifiedAt, launcher.deployedAt]);
}
