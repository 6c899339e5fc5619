import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../scan/clock';

/** Time passes only when someone sleeps, or when it is moved on. */
export class SimulatedClock implements Clock {
  constructor(private time = Date.parse('2026-12-01T09:00:00Z')) {}

  readonly now = (): number => this.time;

  advance(milliseconds: number): void {
    this.time += milliseconds;
  }

  async sleep(milliseconds: number): Promise<void> {
    const wake = this.time + milliseconds;
    // Others get their turn first, so that sleeps side by side overlap.
    await setImmediate();
    this.time = Math.max(this.time, wake);
  }
}
