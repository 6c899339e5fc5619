// The watch on an injected clock, with its state in memory.
import { randomUUID } from 'node:crypto';
import { outOfTime } from '../../aws/client/failures';
import type { Status } from '../../core/contract/answers';
import type { Hint, HintSubject } from '../../core/events/hint';
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { ReadError } from '../../core/reads/failure';
import { RULES } from '../../core/rules';
import { type Config, makeConfig, withMutes } from '../../core/settings/config';
import type { Settings } from '../../core/settings/settings';
import { digest, type JsonObject } from '../../core/util/json';
import { MINUTE } from '../../core/util/time';
import type { SubscriberCounts } from '../../lambda/notify/topic';
import { readStatus } from '../../lambda/on-demand/shared/status';
import { fleetOf } from '../../lambda/state/fleet';
import { readHealth } from '../../lambda/state/health';
import type { StoredMute } from '../../lambda/state/mute-rows';
import { watchHints } from '../../lambda/watch/hints/watch-hints';
import { watchScope } from '../../lambda/watch/run/watch-scope';
import type { Watch } from '../../lambda/watch/shared/context';
import { SimulatedClock } from '../stand-in/clock';
import { EventPath } from '../stand-in/event-path';
import { type Gate, memoryClient } from '../stand-in/memory';
import { FakeScope, HOME } from '../stand-in/scope';
import { memoryTable, type Rows } from '../stand-in/table';

export const denied = (action: string): ReadError =>
  new ReadError({ action, cause: 'denied', code: 'AccessDeniedException' });

export const failed = (action: string): ReadError =>
  new ReadError({ action, cause: 'failed', code: 'ServerException' });

export class Timeline {
  readonly clock = new SimulatedClock();
  readonly scope = new FakeScope(this.clock.now);
  readonly alerts: Alert[] = [];
  readonly events: EventPath;
  /** The calls of the last scan. */
  calls: string[] = [];
  rules: Config['rules'] = RULES;
  /** Those that were added with no deploy. */
  mutes: StoredMute[] = [];
  fault: (action: string, input: JsonObject) => Error | false = () => false;
  /** May give another answer than the account's own. */
  tamper: (action: string, answer: unknown, input: JsonObject) => unknown = (_, answer) => answer;
  isValid: (alert: Alert) => boolean = () => true;
  subscribers: SubscriberCounts | undefined = { confirmed: 1, pending: 0 };
  /** Whether the watch has other scopes too. */
  isOneOfMany = false;
  /** A scan has time for this many describes. */
  describesPerScan = Infinity;
  /** With this set, each read takes 100 ms, one after another for each action, and a scan may read for this long. */
  secondsPerScan = Infinity;
  readonly #busyUntil = new Map<string, number>();

  constructor(
    public settings: Settings = {},
    readonly rows: Rows = new Map(),
  ) {
    this.events = new EventPath(memoryTable(rows), this.clock);
  }

  async #takeTime(action: string, deadline: number): Promise<void> {
    const quota = action.includes('TaskDefinition') ? 'definitions' : action;
    const start = Math.max(this.clock.now(), this.#busyUntil.get(quota) ?? 0);
    if (start >= deadline) throw outOfTime();
    this.#busyUntil.set(quota, start + 100);
    await this.clock.sleep(start + 100 - this.clock.now());
  }

  #gate(deadline: number): Gate {
    return async <T>(action: string, work: () => T, input?: JsonObject): Promise<T> => {
      if (input && deadline < Infinity) await this.#takeTime(action, deadline);
      this.calls.push(action);
      const isLimited = action === 'ecs:DescribeTaskDefinition' && this.describesPerScan < Infinity;
      if (isLimited && this.count(action) > this.describesPerScan) throw outOfTime();
      const error = this.fault(action, input ?? {});
      if (error) throw error;
      return this.tamper(action, work(), input ?? {}) as T;
    };
  }

  count(action: string): number {
    return this.calls.filter((call) => call === action).length;
  }

  #watch(): Watch {
    const deadline = this.clock.now() + this.secondsPerScan * 1000;
    const gate = this.#gate(deadline);
    return {
      aws: memoryClient(this.scope, this.clock, gate, deadline),
      table: memoryTable(this.rows, gate),
      publish: (alert) =>
        gate('sns:Publish', () => (this.isValid(alert) && this.alerts.push(alert) ? 'sent' : 'invalid')),
      countSubscribers: () => Promise.resolve(this.subscribers),
      config: withMutes(makeConfig(this.settings, this.rules), this.mutes),
      mutesVersion: this.mutes.length > 0 ? digest(this.mutes) : undefined,
      isHome: true,
      isOneOfMany: this.isOneOfMany,
      accountName: this.settings.accountNames?.[HOME.account],
    };
  }

  async #sentDuring(work: () => Promise<unknown>): Promise<AlertFinding[]> {
    this.calls = [];
    const before = this.alerts.length;
    await work();
    this.clock.advance(1);
    return this.alerts.slice(before).flatMap(({ findings }) => findings);
  }

  /** Moves the clock on, scans, and gives the findings that were sent. */
  tick(minutes = 5): Promise<AlertFinding[]> {
    this.clock.advance(minutes * MINUTE);
    return this.#sentDuring(async () => this.events.afterScan(await watchScope(this.#watch(), this.clock.now())));
  }

  /** Events arrive. Nothing follows them until time passes in `wait`. */
  async receive(subjects: readonly HintSubject[], details: Partial<Hint> = {}): Promise<void> {
    const base = { scope: HOME, at: this.clock.now() };
    await this.events.receive(subjects.map((subject) => ({ ...base, eventId: randomUUID(), subject, ...details })));
  }

  /** Lets time pass with no scheduled scan, and gives the findings that hints led to. */
  wait(seconds: number): Promise<AlertFinding[]> {
    const until = this.clock.now() + seconds * 1000;
    return this.#sentDuring(() => this.events.runUntil(until, (requestedAt) => watchHints(this.#watch(), requestedAt)));
  }

  /** Events arrive, and two minutes pass: enough for every retry, and for a burst to end. */
  async hint(...subjects: HintSubject[]): Promise<AlertFinding[]> {
    await this.receive(subjects);
    return this.wait(120);
  }

  /** The same, as `rule` or `rule resolved`. */
  async sentRules(minutes?: number): Promise<string[]> {
    const findings = await this.tick(minutes);
    return findings.map(({ rule, status }) => (status === 'firing' ? rule : `${rule} resolved`)).sort();
  }

  /** What several scans send, with `before` run ahead of each. */
  async sentOver(scans: number, before: (scan: number) => unknown = () => undefined): Promise<string[]> {
    const sent: string[] = [];
    for (let scan = 0; scan < scans; scan++) {
      before(scan);
      sent.push(...(await this.sentRules()));
    }
    return sent;
  }

  /** Scans until one is complete, and gives their number. */
  async settle(maxScans = 30): Promise<number> {
    for (let scans = 1; scans <= maxScans; scans++) {
      await this.tick();
      if ((await this.status()).complete) return scans;
    }
    throw new Error(`No scan of ${maxScans} was complete.`);
  }

  status(): Promise<Status> {
    const { settings, mutes } = this;
    const source = {
      table: memoryTable(this.rows),
      fleet: fleetOf(settings, HOME),
      config: makeConfig(settings),
      mutes,
    };
    return readStatus([HOME], { ...source, now: this.clock.now() });
  }

  /** Whether the stale-scopes alarm would count it. */
  async isStale(): Promise<boolean> {
    const watched = await readHealth(memoryTable(this.rows), [HOME], this.settings, this.clock.now());
    return watched.some(({ stale }) => stale);
  }
}
