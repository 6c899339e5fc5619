import { outOfTime } from './failures';
import type { Clock } from './timing';

/** Half of the 50 definition reads at once that ECS allows an account. */
export const DEFAULT_BURST = 25;
/** The pace at which a whole burst is allowed. A slower one has a smaller burst, in proportion. */
const FULL_BURST_PACE = 10;

/** A token bucket that slows down when AWS throttles, and speeds up again as reads succeed. */
export class Pacer {
  readonly #burst: number;
  #rate: number;
  #tokens: number;
  #refilledAt: number;

  constructor(
    private readonly readsPerSecond: number,
    private readonly clock: Clock,
    private readonly deadline: number,
    maxBurst = DEFAULT_BURST,
  ) {
    const share = Math.min(1, readsPerSecond / FULL_BURST_PACE);
    this.#burst = this.#tokens = Math.max(1, Math.floor(maxBurst * share));
    this.#rate = readsPerSecond;
    this.#refilledAt = clock.now();
  }

  /** Waits for this read's turn. */
  async take(): Promise<void> {
    const now = this.clock.now();
    this.#tokens = Math.min(this.#burst, this.#tokens + ((now - this.#refilledAt) * this.#rate) / 1000);
    this.#refilledAt = now;
    // Tokens go below zero for reads that are already waiting.
    const wait = Math.max(0, ((1 - this.#tokens) * 1000) / this.#rate);
    if (now + wait >= this.deadline) throw outOfTime();
    this.#tokens -= 1;
    if (wait > 0) await this.clock.sleep(wait);
  }

  throttled(): void {
    this.#rate = Math.max(this.readsPerSecond / 8, this.#rate / 2);
    this.#tokens = Math.min(this.#tokens, 0);
  }

  succeeded(): void {
    this.#rate = Math.min(this.readsPerSecond, this.#rate + this.readsPerSecond / 50);
  }
}
