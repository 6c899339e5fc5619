// One run of the scan function. Every call that it makes passes through here, and may be slow or fail.
import { OptionalReadError, outOfTime } from '../../../aws/client/failures';
import type { ScopeClient } from '../../../aws/client/scope-client';
import { ReadError } from '../../../core/reads/failure';
import type { JsonObject } from '../../../core/util/json';
import type { SimulatedClock } from '../../stand-in/clock';
import { type Gate, memoryClient } from '../../stand-in/memory';
import type { FakeScope } from '../../stand-in/scope';
import { SECRET } from '../../support/builders';
import { REFERENCE_READS } from '../account/references';
import type { Workload } from '../account/workloads';
import type { Dice } from '../dice';
import { answer } from './answers';
import type { Scan } from './run';

export class Injected extends Error {}

const READING_TIME = 200_000;
const STALL = 90_000;
/** A read that is under way at the deadline is ended this long after it. */
const OVERRUN = 5_000;

const READ_FAULTS = ['throttled', 'denied', 'failed', 'stall', 'stall and fail', 'empty', 'crash'] as const;

export interface Surroundings {
  readonly dice: Dice;
  readonly clock: SimulatedClock;
  readonly scope: FakeScope;
  /** Changes the account in the middle of the scan. */
  readonly interfere: () => void;
  /** Tasks keep ending while it runs. */
  readonly workloads: readonly Workload[];
}

export class Invocation {
  readonly #deadline: number;
  #hasCrashed = false;

  constructor(
    private readonly around: Surroundings,
    private readonly scan: Scan,
  ) {
    this.#deadline = scan.startedAt + READING_TIME;
  }

  get aws(): ScopeClient {
    const { scope, clock } = this.around;
    const gate: Gate = <T>(action: string, _: unknown, input?: JsonObject) => this.#read(action, input) as Promise<T>;
    const aws = memoryClient(scope, clock, gate, this.#deadline);
    return this.scan.weather.latency > 0 ? { ...aws, concurrency: 2 } : aws;
  }

  /** For DynamoDB and SNS. A call that fails may have taken effect, although its answer never came. */
  readonly gate: Gate = async (action, work) => {
    const { dice } = this.around;
    await this.#begin();
    const isDown = action === 'sns:Publish' && this.scan.weather.isSnsDown;
    if (!isDown && !this.#isFaulty()) return work();
    this.scan.wasInterrupted = true;
    if (isDown) throw new Injected(SECRET);
    if (dice.chance(0.5)) work();
    if (dice.chance(0.3)) this.#crash();
    throw new Injected(SECRET);
  };

  async #read(action: string, input?: JsonObject): Promise<JsonObject | undefined> {
    const { dice, scope } = this.around;
    const { weather } = this.scan;
    await this.#begin();
    if (weather.latency > 0 && input) await this.#wait(dice.below(weather.latency));
    if (action === weather.denied) this.#fail(action, 'denied');

    const fault = this.#isFaulty() ? dice.pick(READ_FAULTS) : undefined;
    if (fault === 'crash') this.#crash();
    if (fault === 'throttled' || fault === 'denied' || fault === 'failed') this.#fail(action, fault);
    if (fault === 'stall' || fault === 'stall and fail') await this.#wait(STALL);
    if (fault === 'stall and fail') this.#fail(action, 'unreachable');
    if (fault === 'empty') return {};
    return input && answer(scope, weather, action, input);
  }

  async #begin(): Promise<void> {
    const { dice, clock, interfere, workloads } = this.around;
    // Uneven delays interleave the calls of a duplicate delivery with those of the first.
    for (let turns = dice.below(3); turns > 0; turns--) await Promise.resolve();
    if (this.#hasCrashed) throw new Injected();
    clock.advance(10);
    for (const workload of workloads) workload.catchUp();
    if (dice.chance(this.scan.weather.faultRate / 4)) interfere();
  }

  async #wait(milliseconds: number): Promise<void> {
    const { clock } = this.around;
    const timeLeft = this.#deadline + OVERRUN - clock.now();
    await clock.sleep(Math.min(milliseconds, timeLeft));
    if (milliseconds > timeLeft) throw outOfTime();
  }

  #isFaulty(): boolean {
    const isFaulty = this.around.dice.chance(this.scan.weather.faultRate);
    if (isFaulty) this.scan.faults++;
    return isFaulty;
  }

  #fail(action: string, cause: ReadError['failure']['cause']): never {
    this.scan.failedActions.add(action);
    if (cause !== 'denied' && REFERENCE_READS.test(action)) this.scan.hasFailedLook = true;
    const Failed = cause === 'denied' && REFERENCE_READS.test(action) ? OptionalReadError : ReadError;
    throw new Failed({ action, cause, code: 'Injected' }, { cause: new Error(SECRET) });
  }

  /** None of its later calls goes through. */
  #crash(): never {
    this.#hasCrashed = true;
    throw new Injected(SECRET);
  }
}
