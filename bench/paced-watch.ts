// The watch's own logic on a simulated clock: every call takes 50 ms, and reads keep the default pace.
import { Pacer } from '../aws/client/pacer';
import { burstFor, paceFor, type ReadCall, readCallOf } from '../aws/client/reads';
import type { AlertFinding } from '../core/findings/alert';
import { READ_ACTIONS } from '../core/kinds/read-actions';
import { makeConfig } from '../core/settings/config';
import type { Settings } from '../core/settings/settings';
import { DEFAULTS } from '../core/settings/values';
import type { JsonObject } from '../core/util/json';
import { MINUTE } from '../core/util/time';
import { readHealth } from '../lambda/state/health';
import { watchScope } from '../lambda/watch/run/watch-scope';
import type { Watch } from '../lambda/watch/shared/context';
import { SimulatedClock } from '../test/stand-in/clock';
import { type Gate, memoryClient } from '../test/stand-in/memory';
import { FakeScope, HOME } from '../test/stand-in/scope';
import { memoryTable, type Rows } from '../test/stand-in/table';

const LATENCY = 50;
export const INTERVAL = DEFAULTS.intervalMinutes * MINUTE;
/** What a 4-minute function leaves for reading. */
export const TIME_TO_READ = 195_000;
const MAX_SCANS = 60;

export class PacedWatch {
  readonly clock = new SimulatedClock();
  readonly scope = new FakeScope(this.clock.now);
  readonly sent: AlertFinding[] = [];
  readonly rows: Rows = new Map();
  /** Those of the last scan. */
  calls: { readonly action: string; readonly at: number; readonly input?: JsonObject }[] = [];
  longestScan = 0;
  staleScans = 0;

  constructor(private readonly settings: Settings = {}) {}

  async #gate(deadline: number): Promise<Gate> {
    // The clock would run on while a call waited for its client to load.
    const quotas = new Map<string, ReadCall['quota']>();
    for (const action of READ_ACTIONS) quotas.set(action, (await readCallOf(action)).quota);
    const pacers = new Map<string, Pacer>();
    return async (action, work, input) => {
      const quota = quotas.get(action);
      if (quota) {
        const pacer =
          pacers.get(quota) ??
          new Pacer(paceFor(quota, DEFAULTS.readsPerSecond), this.clock, deadline, burstFor(quota));
        pacers.set(quota, pacer);
        await pacer.take();
      }
      this.calls.push({ action, input, at: this.clock.now() });
      await this.clock.sleep(LATENCY);
      return work();
    };
  }

  /** Scans, waits for the next tick, and gives the seconds that the scan took and whether it was complete. */
  async scan(): Promise<{ seconds: number; isComplete: boolean }> {
    const start = this.clock.now();
    this.calls = [];
    const gate = await this.#gate(start + TIME_TO_READ);
    const watch: Watch = {
      aws: memoryClient(this.scope, this.clock, gate, start + TIME_TO_READ),
      table: memoryTable(this.rows, gate),
      publish: (alert) => gate('sns:Publish', () => (this.sent.push(...alert.findings), 'sent')),
      config: makeConfig(this.settings),
      isHome: true,
    };
    const result = await watchScope(watch, start);
    const took = this.clock.now() - start;
    this.longestScan = Math.max(this.longestScan, took);
    this.clock.advance(INTERVAL - took);
    const watched = await readHealth(memoryTable(this.rows), [HOME], {}, this.clock.now());
    if (watched.some(({ stale }) => stale)) this.staleScans++;
    return { seconds: took / 1000, isComplete: result?.failures.length === 0 };
  }

  async scansUntil(isDone: (isComplete: boolean) => boolean): Promise<number> {
    for (let scans = 1; scans < MAX_SCANS; scans++) {
      if (isDone((await this.scan()).isComplete)) return scans;
    }
    return Infinity;
  }
}
