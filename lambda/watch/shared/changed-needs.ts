// What the launchers of one scan have begun or ceased to need. The scan looks at that when they are all stored.
import type { ScanContext } from '../../../aws/client/scope-client';
import { ReferenceCheck } from '../../../aws/references/reference-check';
import { type Lack, lookKey } from '../../../core/references';
import type { Needed } from '../../../core/references/resource';
import { remember } from '../../../core/util/collections';

export class ChangedNeeds {
  readonly check: ReferenceCheck;
  /** By a launcher's key: the look keys of what it has begun to need, or has failed for want of. */
  readonly added = new Map<string, Set<string>>();
  /** The keys of launchers that are not new, but whose needs were not known before. */
  readonly newlySeen = new Set<string>();
  /** The ids of things that a launcher no longer needs. */
  readonly dropped = new Set<string>();
  /** The ids of things for want of which tasks have failed. */
  readonly confirmed = new Set<string>();

  constructor(context: ScanContext) {
    this.check = new ReferenceCheck(context);
  }

  /** Without `before`, the launcher is not new but only newly seen, and is left to the round. */
  noteChange(key: string, before: readonly Needed[] | undefined, after: readonly Needed[]): void {
    if (!before) {
      if (after.length > 0) this.newlySeen.add(key);
      return;
    }
    const keysBefore = new Set(before.map(lookKey));
    const keysAfter = new Set(after.map(lookKey));
    for (const needed of before) if (!keysAfter.has(lookKey(needed))) this.dropped.add(needed.id);
    this.#noteSuspects(
      key,
      after.filter((needed) => !keysBefore.has(lookKey(needed))),
    );
  }

  #noteSuspects(key: string, suspects: readonly Needed[]): void {
    for (const needed of suspects) remember(this.added, key, () => new Set()).add(lookKey(needed));
  }

  noteLack(key: string, { needed }: Lack): void {
    // The lack may be from an earlier scan, and over.
    if (!this.check.sightingOf(needed)?.loss) return;
    this.confirmed.add(needed.id);
    this.#noteSuspects(key, [needed]);
  }
}
