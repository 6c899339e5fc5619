// One seeded timeline: the account changes, any call may fail, and in the end the promises must have been kept.
import { createHash } from 'node:crypto';
import type { AlertFinding } from '../../core/findings/alert';
import { groupBy } from '../../core/util/collections';
import { explain } from '../../core/util/errors';
import { makePolicy } from '../../core/settings/policy';
import { MINUTE } from '../../core/util/time';
import type { Publish } from '../../lambda/notify/send';
import { emailText } from '../../lambda/notify/email';
import { slackMessage } from '../../lambda/notify/slack/message';
import { Superseded } from '../../lambda/state/superseded';
import { readStatus } from '../../lambda/on-demand/status';
import { watchScope } from '../../lambda/watch/watch-scope';
import { outOfTime, ReadError } from '../../scan/failures';
import { scanOnce } from '../../scan/scan-once';
import { SimulatedClock } from '../stand-in/clock';
import { type Gate, memoryAccount } from '../stand-in/memory';
import { memoryTable, type Rows } from '../stand-in/table';
import { HOME } from '../stand-in/scope';
import { SECRET } from '../support/builders';
import { type Dice, World } from './world';

export interface Outcome {
  readonly broken: string[];
  readonly changes: number;
  readonly faults: number;
  readonly resolutions: number;
}

class Injected extends Error {}

function diceOf(seed: number): Dice {
  let throws = 0;
  const roll = (): number => createHash('sha1').update(`${seed} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  return { below: (count) => Math.floor(roll() * count), chance: (probability) => roll() < probability };
}

const policy = makePolicy({});

class Simulation {
  readonly clock = new SimulatedClock();
  readonly world: World;
  readonly rows: Rows = new Map();
  readonly told: AlertFinding[] = [];
  readonly broken: string[] = [];
  faults = 0;

  constructor(
    readonly dice: Dice,
    private readonly tamper: (publish: Publish) => Publish,
  ) {
    this.world = new World(dice, this.clock.now);
  }

  mustNotLeak(where: string, value: unknown): void {
    if (JSON.stringify(value ?? null).includes(SECRET)) this.broken.push(`a secret is in ${where}`);
  }

  /** The gate of one invocation. After a crash none of its calls goes through, and after a timeout no read does. */
  #gate(rate: number): Gate {
    let [crashed, late] = [false, false];
    return async (action, work) => {
      // Uneven delays interleave the calls of a duplicate delivery with those of the first.
      for (let turns = this.dice.below(3); turns > 0; turns--) await Promise.resolve();
      this.clock.advance(10);
      const isRead = !/^(dynamodb|sns)/.test(action);
      if (crashed) throw new Injected();
      if (late && isRead) throw outOfTime();
      if (this.dice.chance(rate / 4)) this.world.register();
      if (!this.dice.chance(rate)) return work();
      this.faults++;
      const kind = this.dice.below(4);
      if (isRead && kind > 0) {
        late = kind === 1;
        throw late
          ? outOfTime()
          : new ReadError(
              { action, cause: kind === 2 ? 'throttled' : 'denied', code: 'Injected' },
              { cause: new Error(SECRET) },
            );
      }
      // The call may have taken effect although its answer never came.
      if (this.dice.chance(0.5)) work();
      crashed = kind === 0;
      throw new Injected(SECRET);
    };
  }

  async invoke(rate: number, requestedAt: number): Promise<void> {
    const gate = this.#gate(rate);
    const publish: Publish = (alert) =>
      gate('sns:Publish', () => {
        this.mustNotLeak('an alert', [alert, emailText(alert), slackMessage(alert, this.clock.now())]);
        const untrue = alert.findings.filter(
          ({ rule, status, resource }) =>
            rule === 'override-zero-memory' && status === 'resolved' && this.world.zeroed.has(resource),
        );
        this.broken.push(...untrue.map(({ key }) => `${key} was resolved while true`));
        this.told.push(...alert.findings);
        return 'sent';
      });
    const watch = {
      account: memoryAccount(this.world.scope, this.clock, gate),
      table: memoryTable(this.rows, gate),
      publish: this.tamper(publish),
      policy,
      isHome: true,
    };
    const result = await watchScope(watch, requestedAt).catch((error: unknown) => {
      if (!(error instanceof Injected || error instanceof Superseded)) throw error;
      return explain(error);
    });
    this.mustNotLeak('what is logged', result);
    this.mustNotLeak('the table', [...this.rows.values()]);
  }
}

function judgeChanges({ world, told, broken }: Simulation, watchedSince: number): number {
  const events = groupBy(
    told.filter(({ rule }) => rule === 'revision-changed' || rule === 'revision-reverted'),
    ({ resource }) => resource,
  );
  const verdicts = world.verdicts((arn) => events.has(arn));
  const owed = verdicts.filter(({ changed, deleted, at }) => changed === true && !deleted && at > watchedSince);
  broken.push(...owed.filter(({ arn }) => !events.has(arn)).map(({ arn }) => `${arn} changed and was never told`));
  broken.push(
    ...verdicts
      .filter(({ arn, changed }) => changed === false && events.has(arn))
      .map(({ arn }) => `${arn} was told and is no change`),
  );
  broken.push(
    ...[...events]
      .filter(([, all]) => new Set(all.map(({ id }) => id)).size > 1)
      .map(([arn]) => `${arn} was told under several ids`),
  );
  return owed.length;
}

function judgeConditions({ world, told, broken }: Simulation): void {
  const lastWord = new Map(
    told.filter(({ rule }) => rule === 'override-zero-memory').map(({ resource, status }) => [resource, status]),
  );
  broken.push(
    ...[...world.zeroed]
      .filter((arn) => lastWord.get(arn) !== 'firing')
      .map((arn) => `${arn} is zeroed, and that is not the last word on it`),
  );
}

/** `tamper` breaks the watch on purpose, to show that the simulation notices. */
async function simulate(seed: number, tamper = (publish: Publish): Publish => publish): Promise<Outcome> {
  const run = new Simulation(diceOf(seed), tamper);
  const { dice, world, clock, rows } = run;
  const rate = [0.01, 0.05, 0.2][dice.below(3)] ?? 0;
  let watchedSince = Infinity;
  async function tick(faultRate: number): Promise<void> {
    clock.advance((dice.chance(0.05) ? 1500 : 5) * MINUTE);
    const requestedAt = clock.now();
    const copies = faultRate > 0 && dice.chance(0.2) ? 2 : 1;
    await Promise.all(Array.from({ length: copies }, () => run.invoke(faultRate, requestedAt)));
    if (faultRate > 0 && dice.chance(0.1)) await run.invoke(faultRate, requestedAt);
    if ([...rows.values()].some(({ data }) => data.includes('"cursor"')))
      watchedSince = Math.min(watchedSince, clock.now());
    clock.advance(1);
  }

  for (let ticks = 0; ticks < 12; ticks++) {
    for (let changes = dice.below(ticks === 0 ? 10 : 5); changes > 0; changes--) world.change();
    await tick(rate);
  }
  world.settle();
  for (let ticks = 0; ticks < 4; ticks++) await tick(0);

  const changes = judgeChanges(run, watchedSince);
  judgeConditions(run);
  const status = await readStatus(memoryTable(rows), [HOME], {}, clock.now());
  if (!status.complete || status.scopes.some(({ undelivered }) => undelivered))
    run.broken.push('the watch did not recover');
  run.mustNotLeak('an answer', [status, await scanOnce(memoryAccount(world.scope, clock), policy, 3)]);
  return {
    broken: run.broken.map((promise) => `seed ${seed}: ${promise}`),
    changes,
    faults: run.faults,
    resolutions: run.told.filter(({ status: told }) => told === 'resolved').length,
  };
}

export async function simulateMany(count: number, tamper?: (publish: Publish) => Publish): Promise<Outcome> {
  const total = { broken: [] as string[], changes: 0, faults: 0, resolutions: 0 };
  for (let seed = 1; seed <= count; seed++) {
    const outcome = await simulate(seed, tamper);
    total.broken.push(...outcome.broken);
    for (const tally of ['changes', 'faults', 'resolutions'] as const) total[tally] += outcome[tally];
  }
  return total;
}
