// A random account that changes as tools and people change one, and knows the truth about itself.
import type { Registered } from '../stand-in/scope';
import { FakeScope } from '../stand-in/scope';
import { definition, NOISE, pipe, SECRET, SIZES } from '../support/builders';

export interface Dice {
  /** A whole number from 0 to `count - 1`. */
  below(count: number): number;
  chance(probability: number): boolean;
}

const FAMILIES = ['web', 'api', 'worker'];
const PIPES = ['jobs', 'mail'];
/** The watch looks back this far for a predecessor. */
const LOOK_BACK = 5;

export class World {
  readonly scope: FakeScope;
  /** What each revision means: equal numbers, equal meaning. */
  readonly #meanings = new Map<Registered | undefined, number>();
  readonly zeroed = new Set<string>();

  constructor(
    private readonly dice: Dice,
    now: () => number,
  ) {
    this.scope = new FakeScope(now);
  }

  register(family = FAMILIES[this.dice.below(FAMILIES.length)] ?? ''): void {
    const meaning = this.dice.below(4);
    const command = ['serve', `${SECRET}-${meaning % 2}`];
    const body = definition({
      ...(this.dice.chance(0.5) && NOISE),
      command,
      memoryReservation: meaning < 2 ? 256 : 512,
    });
    const number = this.scope.register(family, body, {
      keep: this.dice.chance(0.4),
      role: this.dice.chance(0.7) ? 'terraform' : 'ci',
    });
    this.#meanings.set(this.scope.families.get(family)?.get(number), meaning);
  }

  #remove(): void {
    const family = FAMILIES[this.dice.below(FAMILIES.length)] ?? '';
    const revisions = [...(this.scope.families.get(family)?.values() ?? [])];
    const number = revisions.length - this.dice.below(3);
    const mayDelete =
      revisions.slice(-2 * LOOK_BACK).filter(({ status }) => status === 'DELETED').length < LOOK_BACK - 1;
    if (mayDelete && this.dice.chance(0.5)) this.scope.delete(family, number);
    else this.scope.deregister(family, number);
  }

  #editPipe(): void {
    const name = PIPES[this.dice.below(PIPES.length)] ?? '';
    const state = this.dice.below(5);
    const arn = this.scope.putPipe(
      name,
      pipe('worker', { ...SIZES, MemoryReservation: 128, Memory: state < 2 ? 0 : 2048 }),
    );
    if (state === 4) this.scope.pipes.delete(name);
    if (state < 2) this.zeroed.add(arn);
    else this.zeroed.delete(arn);
  }

  change(): void {
    const kind = this.dice.below(10);
    if (kind < 5) this.register();
    else if (kind < 7) this.#remove();
    else this.#editPipe();
  }

  /** Polling sees a family only while it has an ACTIVE revision, so each ends with one. */
  settle(): void {
    for (const family of FAMILIES) this.register(family);
  }

  /**
   * Whether each revision is a change. Where its predecessors were deleted, the watch may or may not have seen them:
   * then a verdict is owed only if all of them, back to one that it surely saw, lead to the same.
   */
  verdicts(wasTold: (arn: string) => boolean): { arn: string; at: number; deleted: boolean; changed?: boolean }[] {
    const arnOf = ({ family, number }: Registered): string => this.scope.revisionArn(family, number);
    return [...this.scope.families.values()].flatMap((family) =>
      [...family.values()].map((revision, index, all) => {
        const earlier = all.slice(0, index);
        const surelySeen = earlier.findLastIndex((one) => one.status !== 'DELETED' || wasTold(arnOf(one)));
        const outcomes = new Set(
          earlier.slice(Math.max(0, surelySeen)).map((one) => this.#meanings.get(one) !== this.#meanings.get(revision)),
        );
        if (surelySeen === -1) outcomes.add(false);
        return {
          arn: arnOf(revision),
          at: revision.at,
          deleted: revision.status === 'DELETED',
          changed: outcomes.size === 1 ? outcomes.has(true) : undefined,
        };
      }),
    );
  }
}
