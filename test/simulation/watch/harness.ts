// Runs the real watch against the simulated account, and records what it stores and sends.
import { inflateSync } from 'node:zlib';
import type { Hint } from '../../../core/events/hint';
import type { Alert, AlertFinding } from '../../../core/findings/alert';
import type { Finding } from '../../../core/findings/finding';
import { makeConfig } from '../../../core/settings/config';
import { safeMessage } from '../../../core/util/errors';
import { emailText } from '../../../lambda/notify/alert/email';
import { slackMessages } from '../../../lambda/notify/channels/slack/message';
import { readStatus } from '../../../lambda/on-demand/shared/status';
import { fleetOf } from '../../../lambda/state/fleet';
import { decodeEntry } from '../../../lambda/state/journal-rows';
import type { AlertState } from '../../../lambda/state/rows';
import { Superseded, type TableItem } from '../../../lambda/state/table';
import { watchHints } from '../../../lambda/watch/hints/watch-hints';
import { stopWatching, watchScope } from '../../../lambda/watch/run/watch-scope';
import type { Watch, WatchResult } from '../../../lambda/watch/shared/context';
import { SimulatedClock } from '../../stand-in/clock';
import { EventPath } from '../../stand-in/event-path';
import type { Gate } from '../../stand-in/memory';
import { HOME } from '../../stand-in/scope';
import { memoryTable, type Rows } from '../../stand-in/table';
import type { References } from '../account/references';
import type { Workload } from '../account/workloads';
import { World } from '../account/world';
import type { Dice } from '../dice';
import { History } from '../history';
import type { Arrival } from './delivery';
import { Injected, Invocation } from './invocation';
import type { Message, Run, Scan } from './run';
import type { Setup } from './settings';
import type { Weather } from './weather';

/** Breaks the watch on purpose, to show that the simulation notices. */
export type Sabotage = (watch: Watch) => Watch;

const isIndex = ({ partition }: TableItem): boolean => partition.startsWith('index#');
const textOf = (row: TableItem): string =>
  isIndex(row) ? inflateSync(Buffer.from(row.data, 'base64')).toString() : row.data;

function outboxOf(row: TableItem): AlertFinding[] {
  if (isIndex(row) || !row.data.includes('"outbox":[{')) return [];
  return (JSON.parse(row.data) as AlertState).outbox.map(({ finding }) => finding);
}

export class Harness implements Run {
  readonly clock = new SimulatedClock();
  readonly world = new World(this.clock);
  readonly workloads: Workload[] = [];
  references?: References;
  readonly setups = new History<Setup>({});
  readonly scans: Scan[] = [];
  readonly sent: Message[] = [];
  readonly stored = new Map<string, Message>();
  readonly journal: Run['journal'] = [];
  readonly outputs: Run['outputs'] = [];
  lastCompleteScan?: number;
  isHealthy = false;
  open: readonly Finding[] = [];
  readonly arrived: Arrival[] = [];
  readonly #rows: Rows = new Map();
  readonly #eventPath = new EventPath(memoryTable(this.#rows), this.clock);

  constructor(
    private readonly dice: Dice,
    private readonly interfere: () => void,
    private readonly sabotage: Sabotage,
  ) {}

  waiting(): AlertFinding[] {
    return [...this.#rows.values()].flatMap(outboxOf);
  }

  output(place: string, value: unknown): void {
    this.outputs.push({ place, text: JSON.stringify(value ?? null) });
  }

  async scheduledScan(weather: Weather, requestedAt: number, hasTwin = false): Promise<void> {
    this.#eventPath.afterScan(await this.#invoke({ weather, hasTwin, isHinted: false }, requestedAt));
  }

  async receive(hint: Hint): Promise<void> {
    if (this.setups.current === 'removed') return;
    this.arrived.push({ hint, at: this.clock.now() });
    await this.#eventPath.receive([hint]);
  }

  /** Lets time pass, in which the watch follows its hints. */
  followHints(weather: Weather, until: number): Promise<void> {
    return this.#eventPath.runUntil(until, (at) => this.#invoke({ weather, hasTwin: false, isHinted: true }, at));
  }

  /** Answers one message of the scan queue. */
  async #invoke(
    request: Pick<Scan, 'weather' | 'hasTwin' | 'isHinted'>,
    requestedAt: number,
  ): Promise<WatchResult | undefined> {
    const scan: Scan = {
      startedAt: this.clock.now(),
      setup: this.setups.current,
      ...request,
      failedActions: new Set(),
      hasFailedLook: false,
      faults: 0,
      wasInterrupted: false,
      hasFinished: false,
      hasReadDefinitions: false,
      endedAt: Infinity,
    };
    this.scans.push(scan);
    try {
      return await this.#scan(scan, requestedAt);
    } catch (error) {
      if (!(error instanceof Injected || error instanceof Superseded)) throw error;
      scan.wasInterrupted = true;
      this.output('the log', safeMessage(error));
      return undefined;
    } finally {
      scan.endedAt = this.clock.now();
    }
  }

  async askStatus(): Promise<void> {
    const source = { table: memoryTable(this.#rows), fleet: fleetOf({}, HOME), config: makeConfig({}), mutes: [] };
    const status = await readStatus([HOME], { ...source, now: this.clock.now() });
    const [scope] = status.scopes;
    this.output('the status', status);
    this.lastCompleteScan = scope?.lastCompleteScan ? Date.parse(scope.lastCompleteScan) : undefined;
    this.open = scope?.findings ?? [];
    this.isHealthy = status.complete && scope?.undelivered === false;
  }

  async #scan(scan: Scan, requestedAt: number): Promise<WatchResult | undefined> {
    const { dice, clock, world, interfere, workloads } = this;
    const { aws, gate } = new Invocation({ dice, clock, scope: world.scope, interfere, workloads }, scan);
    const table = this.#recordingTable(gate, scan);
    if (scan.setup === 'removed') {
      await stopWatching(table, HOME, clock.now());
      scan.hasFinished = true;
      return undefined;
    }

    const publish = (alert: Alert): Promise<'sent'> => gate('sns:Publish', () => this.#receive(alert, scan));
    const watch = this.sabotage({ aws, table, publish, config: makeConfig(scan.setup), isHome: true });
    const result = await (scan.isHinted ? watchHints : watchScope)(watch, requestedAt);
    this.output('the log', result);
    if (!result?.isWhole) return result;
    scan.hasFinished = true;
    scan.hasReadDefinitions = !result.failures.some(({ part }) => part === 'account' || part === 'definitions');
    return result;
  }

  #receive(alert: Alert, scan: Scan): 'sent' {
    const at = this.clock.now();
    this.output('an alert', [alert, emailText(alert), slackMessages(alert, at)]);
    this.sent.push(...alert.findings.map((finding) => ({ finding, scan, at })));
    return 'sent';
  }

  #recordingTable(gate: Gate, scan: Scan): Watch['table'] {
    const table = memoryTable(this.#rows, gate);
    const put = async (row: TableItem, expected: string | undefined): Promise<boolean> => {
      this.outputs.push({ place: isIndex(row) ? 'the index' : 'a row', text: `${row.key} ${textOf(row)}` });
      try {
        return await table.put(row, expected);
      } finally {
        if (this.#rows.get(`${row.partition} ${row.key}`)?.token === row.token) this.#noteStored(row, scan);
      }
    };
    return { ...table, put };
  }

  #noteStored(row: TableItem, scan: Scan): void {
    const entry = row.partition.startsWith('journal') ? decodeEntry(row) : undefined;
    if (entry) this.journal.push({ entry, at: this.clock.now() });
    for (const finding of outboxOf(row)) {
      if (!this.stored.has(finding.id)) this.stored.set(finding.id, { finding, scan, at: this.clock.now() });
    }
  }
}
