// Seeded chance, so that a timeline can be played again.
import { createHash } from 'node:crypto';

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = createHash('sha1').update(String(seed)).digest().readUInt32BE();
  }

  /** A linear congruential generator, with the constants of Numerical Recipes. */
  #roll(): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  /** A whole number from 0 to `count - 1`. */
  below(count: number): number {
    return Math.floor(this.#roll() * count);
  }

  chance(probability: number): boolean {
    return this.#roll() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }
}
