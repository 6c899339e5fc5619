// Finds the revisions that launchers name. A revision cannot change, so what the rules need of it is read only once.
import type { Facts } from '../../core/definition/analysis/facts';
import { canonicalize, fingerprint, sameMeaning } from '../../core/definition/schema/canonical';
import type { FoundTarget, Launcher, NewerRevision, Target } from '../../core/launcher/launcher';
import { neededByDefinition } from '../../core/references';
import type { Needed } from '../../core/references/resource';
import { factsOfRevision, revisionName } from '../../core/revision/revision';
import { diffRevisions } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { parseReference } from '../../core/util/arn';
import { byteSize } from '../../core/util/json';
import { listedButNotFound } from '../client/failures';
import type { FamilyReader } from './family-reader';

/** What the rules need of a revision. It holds no hidden value, so it may be stored. */
export interface CachedRevision {
  readonly number: number;
  /** The config's `analysisVersion` when it was read. Under another, it is read again. */
  readonly version: string;

  readonly registeredAt?: number;

  readonly active: boolean;
  readonly deregisteredAt?: number;
  readonly fingerprint: string;
  readonly facts: Facts;
  /** Absent in what version 2 stored. */
  readonly needed?: readonly Needed[];

  /** Its difference from a newer revision, as it was shown under the config's `diffVersion`. */
  readonly newer?: NewerRevision & { readonly diffVersion: string };
}

// These bound a family's stored item.
const MAX_CACHE_BYTES = 100_000;
const MAX_CHANGES = 10;
const MAX_CHANGE_BYTES = 500;

export class RevisionCache {
  /** What earlier scans stored, less what this one has found deleted. */
  readonly #stored: Map<number, CachedRevision>;
  readonly #used = new Map<number, CachedRevision>();
  /** What ECS named as the newest revision, when the listing was wrong about it. */
  #actualNewest?: number;

  constructor(
    readonly reader: FamilyReader,
    stored: readonly CachedRevision[],
    private readonly config: Config,
  ) {
    this.#stored = new Map(stored.map((revision) => [revision.number, revision]));
  }

  /** The newest revision and those in `pins`, as far as they fit. What is left out is read again when it is needed. */
  toStore(pins: ReadonlySet<number | undefined>): CachedRevision[] {
    const all = new Map([...this.#stored, ...this.#used]);
    const newest = this.#actualNewest ?? this.reader.listed?.[0];
    const wanted = [...all.values()].filter(({ number }) => number === newest || pins.has(number));
    const kept: CachedRevision[] = [];
    let bytes = 0;
    for (const revision of wanted.sort((a, b) => b.number - a.number)) {
      bytes += byteSize(revision);
      if (bytes <= MAX_CACHE_BYTES) kept.push(revision);
    }
    return kept;
  }

  /** The newest ACTIVE revision. */
  async newest(): Promise<CachedRevision | undefined> {
    const number = await this.reader.newest();
    const listed = number === undefined ? undefined : await this.#get(number, ({ active }) => active);
    if (listed?.active) return listed;

    // A listing that lags behind may still show a deregistered revision, or lack the only one.
    const actual = await this.reader.actualNewest();
    if (actual === undefined) return undefined;
    this.#actualNewest = actual;
    return this.#get(actual, ({ active }) => active);
  }

  /** The definition that a launcher runs. */
  async targetOf({ reference, kind }: Launcher): Promise<Target> {
    const number = reference?.revision;
    if (number === undefined) return this.#newestAsTarget();

    // Only its status can change. An INACTIVE revision may yet be deleted, but not while a service runs it.
    const isCurrent = ({ active }: CachedRevision): boolean =>
      active ? this.reader.isListed(number) : kind === 'service';
    const pin = await this.#get(number, isCurrent);
    if (!pin) return { state: 'missing' };

    const newer = pin.active ? await this.#differenceFromNewest(pin) : undefined;
    this.#used.set(number, { ...pin, newer });
    const differs = newer !== undefined && (newer.changes.length > 0 || newer.omitted !== undefined);
    const { facts, active, deregisteredAt } = pin;
    return {
      state: 'found',
      ...this.#identify(pin),
      facts,
      active,
      deregisteredAt,
      newer: differs ? newer : undefined,
    };
  }

  /** What a target that this cache has found needs. */
  neededBy({ name }: FoundTarget): readonly Needed[] {
    return this.#used.get(parseReference(name)?.revision ?? 0)?.needed ?? [];
  }

  /** Undefined if the revision was deleted. */
  async factsOf(number: number): Promise<Facts | undefined> {
    return (await this.#get(number, () => true))?.facts;
  }

  async #newestAsTarget(): Promise<Target> {
    const newest = await this.newest();
    if (!newest) return { state: 'missing' };
    return { state: 'found', ...this.#identify(newest), facts: newest.facts, active: true };
  }

  #identify({
    number,
    fingerprint,
    registeredAt,
  }: CachedRevision): Pick<FoundTarget, 'family' | 'name' | 'fingerprint' | 'registeredAt'> {
    const { family } = this.reader;
    return { family, name: revisionName({ family, number }), fingerprint, registeredAt };
  }

  async #get(number: number, isCurrent: (cached: CachedRevision) => boolean): Promise<CachedRevision | undefined> {
    const cached = this.#used.get(number) ?? this.#stored.get(number);
    const isUsable =
      cached?.version === this.config.analysisVersion && cached.needed !== undefined && isCurrent(cached);
    const revision = isUsable ? cached : await this.#read(number, cached);
    if (revision) this.#used.set(number, revision);
    else this.#forget(number);
    return revision;
  }

  #forget(number: number): void {
    this.#stored.delete(number);
    this.#used.delete(number);
  }

  async #read(number: number, cached?: CachedRevision): Promise<CachedRevision | undefined> {
    const revision = await this.reader.describe(number);
    if (!revision && this.reader.isListed(number)) throw listedButNotFound();
    if (!revision) return undefined;
    const { registeredAt, active, deregisteredAt, body } = revision;

    return {
      ...cached,
      number,
      version: this.config.analysisVersion,
      registeredAt,
      active,
      deregisteredAt,
      fingerprint: fingerprint(canonicalize(body)),
      facts: factsOfRevision(revision),
      needed: neededByDefinition(revision),
    };
  }

  async #differenceFromNewest(pin: CachedRevision): Promise<CachedRevision['newer']> {
    const newest = await this.newest();
    if (!newest || newest.number <= pin.number || sameMeaning(pin.fingerprint, newest.fingerprint)) return undefined;
    const { diffVersion } = this.config;
    if (pin.newer?.number === newest.number && pin.newer.diffVersion === diffVersion) return pin.newer;

    const before = await this.reader.describe(pin.number);
    const after = await this.reader.describe(newest.number);
    if (!before || !after) {
      // Their fingerprints differ, so having no difference to show would be a false all-clear.
      if (!pin.newer) throw listedButNotFound();
      return pin.newer;
    }
    const all = diffRevisions(before, after, this.config).diff.changes;
    const changes = all.filter((change) => byteSize(change) <= MAX_CHANGE_BYTES).slice(0, MAX_CHANGES);
    const omitted = all.length > changes.length ? all.length - changes.length : undefined;
    return { number: newest.number, registeredAt: newest.registeredAt, diffVersion, changes, omitted };
  }
}
