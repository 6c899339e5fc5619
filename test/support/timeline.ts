// The scheduled watch on an injected clock, with its state in memory.
import type { Alert, AlertFinding } from '../../core/findings/alert';
import { RULES } from '../../core/rules';
import { makePolicy, type Policy } from '../../core/settings/policy';
import type { Settings } from '../../core/settings/settings';
import { MINUTE } from '../../core/util/time';
import { readStatus, type Status } from '../../lambda/on-demand/status';
import { watchScope } from '../../lambda/watch/watch-scope';
import { outOfTime, ReadError } from '../../scan/failures';
import { SimulatedClock } from '../stand-in/clock';
import { type Gate, memoryAccount } from '../stand-in/memory';
import { memoryTable, type Rows } from '../stand-in/table';
import { FakeScope, HOME } from '../stand-in/scope';

export const denied = (action: string): ReadError =>
  new ReadError({ action, cause: 'denied', code: 'AccessDeniedException' });

export class Timeline {
  readonly clock = new SimulatedClock();
  readonly scope = new FakeScope(this.clock.now);
  readonly alerts: Alert[] = [];
  /** The calls of the last scan. */
  calls: string[] = [];
  rules: Policy['rules'] = RULES;
  fault: (action: string) => Error | false = () => false;
  isValid: (alert: Alert) => boolean = () => true;
  /** A scan has time for this many describes. */
  describesPerScan = Infinity;

  constructor(
    public settings: Settings = {},
    readonly rows: Rows = new Map(),
  ) {}

  readonly #gate: Gate = async (action, work) => {
    this.calls.push(action);
    const isLate =
      action === 'ecs:DescribeTaskDefinition' &&
      this.describesPerScan < Infinity &&
      this.count(action) > this.describesPerScan;
    const error = isLate ? outOfTime() : this.fault(action);
    if (error) throw error;
    return await Promise.resolve(work());
  };

  count(action: string): number {
    return this.calls.filter((call) => call === action).length;
  }

  /** Moves the clock on, scans, and gives the findings that were sent. */
  async tick(minutes = 5): Promise<AlertFinding[]> {
    this.clock.advance(minutes * MINUTE);
    this.calls = [];
    const before = this.alerts.length;
    const publish = (alert: Alert): Promise<'sent' | 'invalid'> =>
      this.#gate('sns:Publish', () => (this.isValid(alert) && this.alerts.push(alert) ? 'sent' : 'invalid'));
    const [account, table] = [memoryAccount(this.scope, this.clock, this.#gate), memoryTable(this.rows, this.#gate)];
    await watchScope(
      { account, table, publish, policy: makePolicy(this.settings, this.rules), isHome: true },
      this.clock.now(),
    );
    this.clock.advance(1);
    return this.alerts.slice(before).flatMap(({ findings }) => findings);
  }

  /** The same, as `rule` or `rule resolved`. */
  async sentRules(minutes?: number): Promise<string[]> {
    return (await this.tick(minutes))
      .map(({ rule, status }) => (status === 'firing' ? rule : `${rule} resolved`))
      .sort();
  }

  status(): Promise<Status> {
    return readStatus(memoryTable(this.rows), [HOME], this.settings, this.clock.now());
  }
}
