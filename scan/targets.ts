// Finds the revisions that launchers name. A revision cannot change, so what the rules need of it is read only once.
import { canonicalize, fingerprint, sameMeaning } from '../core/definition/canonical';
import type { Change } from '../core/definition/diff';
import { type Facts, factsOf } from '../core/definition/facts';
import { byteSize } from '../core/util/json';
import type { RevisionHead } from '../core/rules/run';
import type { Launcher, NewerRevision, Target } from '../core/launcher/launcher';
import type { Policy } from '../core/settings/policy';
import { revisionName } from '../core/revision/revision';
import { analyseRevisions } from '../core/revision/step';
import type { FamilyReader } from './family-reader';

export interface KnownRevision extends Pick<RevisionHead, 'resource' | 'registeredAt' | 'registeredBy'> {
  readonly number: number;
  readonly fingerprint: string;
  readonly facts: Facts;
  readonly active: boolean;
  readonly deregisteredAt?: number;
  /** A launcher is pinned to it. */
  readonly pinned?: true;
  /** Its difference from a newer revision, as it was shown under the settings with this stamp. */
  readonly against?: NewerRevision & { readonly stamp: string };
}

/** These bound a family's stored item. */
const MOST_KNOWN = 50;
const MOST_CHANGES = 10;
const isSmall = (change: Change): boolean => byteSize(change) <= 500;

export class Targets {
  readonly #used = new Map<number, KnownRevision>();

  constructor(
    private readonly reader: FamilyReader,
    private readonly remembered: readonly KnownRevision[],
    private readonly policy: Policy,
  ) {}

  /** What is worth remembering. With `keepPins`, also what launchers that went unread needed last time. */
  memory(keepPins: boolean): KnownRevision[] {
    const kept = this.remembered.filter(({ number, pinned }) => keepPins && pinned && !this.#used.has(number));
    return [...this.#used.values(), ...kept].sort((a, b) => b.number - a.number).slice(0, MOST_KNOWN);
  }

  async newest(): Promise<KnownRevision | undefined> {
    const number = await this.reader.newest();
    return number === undefined ? undefined : this.#know(number, () => true);
  }

  async resolve({ reference, kind }: Launcher): Promise<Target> {
    const number = reference?.revision;
    if (number === undefined) {
      if ((await this.reader.newest()) === undefined) return { state: 'missing' };
      const newest = await this.newest();
      return newest
        ? { state: 'found', name: this.#name(newest), facts: newest.facts, active: true }
        : { state: 'unread' };
    }
    // Only its status can change. An INACTIVE revision may yet be deleted, but not while a service runs it.
    const known = await this.#know(number, ({ active }) =>
      active ? this.reader.isListed(number) : kind === 'service',
    );
    if (!known) return { state: 'missing' };
    const against = known.active ? await this.#difference(known) : undefined;
    this.#used.set(number, { ...known, pinned: true, against });
    const { facts, active, deregisteredAt } = known;
    const newer = against && (against.changes.length > 0 || against.omitted) ? against : undefined;
    return { state: 'found', name: this.#name(known), facts, active, deregisteredAt, newer };
  }

  #name({ number }: KnownRevision): string {
    return revisionName({ family: this.reader.family, number });
  }

  async #know(number: number, isCurrent: (known: KnownRevision) => boolean): Promise<KnownRevision | undefined> {
    const earlier = this.#used.get(number) ?? this.remembered.find((known) => known.number === number);
    const known = earlier && isCurrent(earlier) ? earlier : await this.#read(number, earlier);
    if (known) this.#used.set(number, known);
    return known;
  }

  async #read(number: number, earlier?: KnownRevision): Promise<KnownRevision | undefined> {
    const revision = await this.reader.describe(number);
    if (!revision) return undefined;
    const { resource, registeredAt, registeredBy, active, deregisteredAt, body } = revision;
    return {
      ...earlier,
      number,
      resource,
      registeredAt,
      registeredBy,
      active,
      deregisteredAt,
      fingerprint: fingerprint(canonicalize(body)),
      facts: factsOf(body),
    };
  }

  async #difference(pin: KnownRevision): Promise<KnownRevision['against']> {
    const newest = await this.newest();
    if (!newest || newest.number <= pin.number || sameMeaning(pin.fingerprint, newest.fingerprint)) return undefined;
    const stamp = this.policy.diffStamp;
    if (pin.against?.number === newest.number && pin.against.stamp === stamp) return pin.against;
    const [before, after] = [await this.reader.describe(pin.number), await this.reader.describe(newest.number)];
    if (!before || !after) return pin.against;
    const all = analyseRevisions(before, after, this.policy).diff.changes;
    const changes = all.filter(isSmall).slice(0, MOST_CHANGES);
    return {
      number: newest.number,
      registeredAt: newest.registeredAt,
      stamp,
      changes,
      omitted: all.length - changes.length || undefined,
    };
  }
}
