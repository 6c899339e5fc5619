// One seeded timeline: a stormy stretch in which the account and the settings change, and then a calm week.
import { makePolicy } from '../../core/settings/policy';
import { DAY, HOUR, MINUTE } from '../../core/util/time';
import { scanOnce } from '../../scan/scan-once';
import { memoryAccount } from '../stand-in/memory';
import { changeAccount, register } from './account/changes';
import { FAMILIES } from './account/definitions';
import { type Slot, SLOTS } from './account/launchers';
import { Dice } from './dice';
import { AFTER_EACH_SCAN, IN_THE_END, type Promises } from './promises';
import { allRevisions, nameOf } from './promises/revisions';
import { Harness, type Sabotage } from './watch/harness';
import { SETUPS } from './watch/settings';
import { CALM, type Climate, randomClimate, randomWeather, type Snapshot, type Weather } from './watch/weather';

const STORMY_SCANS = 12;
const INTERVAL = 5 * MINUTE;
const GAPS = [20 * MINUTE, 2 * HOUR, 25 * HOUR, 3 * DAY, 8 * DAY];
/** Enough to finish a round, and to outlast a grace period, a no-op's week, flapping and the digest. */
const CALM_GAPS = [INTERVAL, INTERVAL, 8 * DAY, 2 * HOUR];

export class Timeline {
  readonly run: Harness;
  /** As `promise: how`. */
  readonly broken = new Set<string>();
  readonly #dice: Dice;
  readonly #climate: Climate;
  readonly #slots: readonly Slot[];
  #weather = CALM;
  /** The account before the changes of the last two intervals. */
  #snapshots: Snapshot[] = [];

  constructor(seed: number, sabotage: Sabotage = (watch) => watch) {
    const dice = new Dice(seed);
    this.#dice = dice;
    this.#climate = randomClimate(dice);
    // Neighbours, so that twins and the targets of one rule often meet.
    const first = dice.below(SLOTS.length);
    this.#slots = [...SLOTS, ...SLOTS].slice(first, first + 3 + dice.below(3));
    this.run = new Harness(dice, () => this.#changeAccount(1), sabotage);
  }

  async play(): Promise<void> {
    const { world, clock, setups } = this.run;
    const dice = this.#dice;
    const scansWithoutRole = dice.chance(0.1) ? 3 : 0;
    const settingsChange = dice.chance(0.5);
    this.#changeAccount(dice.below(12));
    for (let scan = 0; scan < STORMY_SCANS; scan++) {
      if (settingsChange && dice.chance(0.25)) this.#changeSettings();
      await this.#stormyScan(scan < scansWithoutRole);
    }

    if (setups.current === 'removed') this.#changeSettings();
    // Polling sees a family only while it has an ACTIVE revision, so each ends with one.
    for (const family of FAMILIES) register(world, dice, family);
    this.run.output('a report', await scanOnce(memoryAccount(world.scope, clock), makePolicy({}), 2));
    for (const gap of CALM_GAPS) {
      clock.advance(gap);
      await this.run.invoke(CALM, clock.now());
      await this.#checkScan();
    }
    this.#check(IN_THE_END);
  }

  #changeAccount(count: number): void {
    for (let change = 0; change < count; change++) changeAccount(this.run.world, this.#dice, this.#slots);
  }

  #changeSettings(): void {
    const { setups, clock } = this.run;
    const isBackToDefaults = setups.current === 'removed' || this.#dice.chance(0.4);
    clock.advance(1);
    setups.set(isBackToDefaults ? {} : this.#dice.pick(SETUPS), clock.now());
  }

  /** Lets time pass and the account change, and gives the weather of the scan that follows. */
  #passInterval(): Weather {
    const { world, clock } = this.run;
    const dice = this.#dice;
    const start = clock.now();
    if (dice.chance(0.12)) {
      this.#changeAccount(dice.below(3));
      clock.advance(dice.pick(GAPS));
      this.#snapshots = [];
    }
    this.#snapshots = [...this.#snapshots.slice(-1), { scope: world.snapshot(), at: clock.now() }];
    const beforeChanges = dice.below(INTERVAL);
    clock.advance(beforeChanges);
    this.#changeAccount(dice.below(5));
    clock.advance(INTERVAL - beforeChanges);

    const fresh = allRevisions(this.run).filter(({ at }) => at > start);
    const options = { climate: this.#climate, previous: this.#weather, earlier: dice.pick(this.#snapshots) };
    return (this.#weather = randomWeather(dice, { ...options, fresh: fresh.map(nameOf) }));
  }

  async #stormyScan(lacksRole: boolean): Promise<void> {
    const { run } = this;
    const usual = this.#passInterval();
    const weather = lacksRole ? { ...usual, denied: 'sts:AssumeRole' } : usual;
    const requestedAt = run.clock.now();
    const hasTwin = this.#dice.chance(0.15);
    const deliver = (): Promise<void> => run.invoke(weather, requestedAt, hasTwin);
    await Promise.all(hasTwin ? [deliver(), deliver()] : [deliver()]);
    if (this.#dice.chance(0.1)) await run.invoke(weather, requestedAt);
    await this.#checkScan();
  }

  async #checkScan(): Promise<void> {
    await this.run.askStatus();
    this.#check(AFTER_EACH_SCAN);
    this.run.outputs.length = 0;
    this.run.clock.advance(1);
  }

  #check(promises: Promises): void {
    for (const [promise, check] of Object.entries(promises)) {
      for (const how of check(this.run)) this.broken.add(`${promise}: ${how}`);
    }
  }
}
