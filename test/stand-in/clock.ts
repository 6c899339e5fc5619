import type { Clock } from '../../aws/client/timing';

interface Sleeper {
  readonly wakeAt: number;
  readonly wake: () => void;
}

/** Time passes only when someone sleeps, or when it is moved on. Sleepers wake in the order of their times. */
export class SimulatedClock implements Clock {
  readonly #sleepers: Sleeper[] = [];

  constructor(private time = Date.parse('2026-12-01T09:00:00Z')) {}

  readonly now = (): number => this.time;

  advance(milliseconds: number): void {
    this.time += milliseconds;
  }

  sleep(milliseconds: number): Promise<void> {
    return new Promise((wake) => {
      const wakeAt = this.time + milliseconds;
      const place = this.#sleepers.findLastIndex((other) => other.wakeAt <= wakeAt) + 1;
      this.#sleepers.splice(place, 0, { wakeAt, wake });
      // Whatever can run without waiting gets its turn first.
      setImmediate(() => this.#wakeFirst());
    });
  }

  #wakeFirst(): void {
    const sleeper = this.#sleepers.shift();
    if (!sleeper) return;
    this.time = Math.max(this.time, sleeper.wakeAt);
    sleeper.wake();
  }
}
