// The monthly bill, from what the built handlers use and AWS's list prices for us-east-1, with no free tier.
import { sum } from '../core/util/collections';
import { asObjects, byteSize, type JsonObject } from '../core/util/json';
import { DAY, HOUR } from '../core/util/time';
import { ENDINGS, starterOf } from '../test/simulation/account/tasks';
import { Cloud } from '../test/stand-in/cloud';
import { trusting } from '../test/stand-in/resources';
import { times } from '../test/support/builders';
import { REGISTRY, roleArn } from '../test/support/references';
import { typicalDefinition } from './accounts';
import { Handlers, registration, requireAlert, UNPACED, type Usage } from './handlers';
import { held, printTable } from './report';

const PRICE = {
  gigabyteSecond: 0.0000133334,
  invocation: 0.2e-6,
  readUnit: 0.125e-6,
  writeUnit: 0.625e-6,
  storedGigabyte: 0.25 + 0.2,
  queueRequest: 0.5e-6,
  publish: 0.5e-6,
  logGigabyte: 0.5,
  metric: 0.3,
  alarm: 0.1,
  guardDutyEvent: 4e-6,
  secondTrailEvent: 2e-5,
};

const SERVICES = 300;
const TASKS_PER_SERVICE = 3;
const HOURS = 30 * 24;
const TICKS = HOURS * 12;
/** In a scope, each month. Each is a revision that alerts, and a service that moves to it. */
const CHANGES = 30 * 30;
/** Lambda keeps up to five long polls of 20 seconds open on an idle queue. */
const IDLE_POLLS = 5 * 3 * 60 * 24 * 30;
/** Lambda gives a whole core at 1,769 MB and a share of one below that. Waiting is billed at the function's 512 MB. */
const gigabyteSeconds = ({ seconds, cpuSeconds }: Usage): number =>
  (cpuSeconds * 1769 + Math.max(0, seconds - cpuSeconds) * 512) / 1024;
/** Lambda's own START, END and REPORT lines. */
const PLATFORM_LOG_BYTES = 400;

/** One process's time varies by a quarter, so each kind of invocation is measured this often. */
const ROUNDS = 10;

/** The invocations of one round. */
interface Round {
  readonly dispatch: readonly Usage[];
  readonly quiet: readonly Usage[];
  readonly busy: readonly Usage[];
  /** The first scan after a deploy has stopped its old tasks. */
  readonly afterDeploy: readonly Usage[];
  /** What one change costs with events: its registration's, and then its service's. */
  readonly eventDispatches: readonly Usage[];
  readonly eventScans: readonly Usage[];
}

interface Measured {
  readonly rounds: readonly Round[];
  /** The scans that check an hour's references. */
  readonly references: readonly Usage[];
  readonly storedBytes: number;
}

/** A figure of an invocation, such as its read units. */
type Figure = (one: Usage) => number;

/** Each family has its own repository and role. */
function definitionOf(family: string, tag: string): JsonObject {
  const typical = typicalDefinition(tag);
  const [app, ...sidecars] = asObjects(typical.containerDefinitions);
  const containerDefinitions = [{ ...app, image: `${REGISTRY}/${family}:${tag}` }, ...sidecars];
  return { ...typical, taskRoleArn: roleArn(family), containerDefinitions };
}

/** It takes two scans at the default pace. No other is due for nearly an hour. */
async function checkReferences(handlers: Handlers, settings = {}): Promise<Usage[]> {
  handlers.skip(HOUR);
  return [await handlers.scan(settings), await handlers.scan(settings)];
}

/** Changes two families of its own: a scheduled scan finds one, and events report the other. */
async function playRound(handlers: Handlers, round: number): Promise<Round> {
  const scope = handlers.cloud.scope();
  const register = (family: string): string => {
    const revision = scope.register(family, { ...definitionOf(family, 'v10'), memory: '4096' }, { at: handlers.now() });
    return scope.revisionArn(family, revision);
  };
  await checkReferences(handlers, UNPACED);
  const dispatch = await handlers.dispatch();
  const quiet = await handlers.scan();

  scope.putService(`service-${round}`, register(`family-${round}`));
  const busy = await handlers.scan();

  const service = `service-${ROUNDS + round}`;
  const arn = register(`family-${ROUNDS + round}`);
  const registered = await handlers.deliver(registration(arn));
  scope.putService(service, arn);
  const updated = await handlers.deliver({ rule: 'Services', call: 'UpdateService', cluster: 'main', service });

  [busy, registered.scan].forEach(requireAlert);

  const stop = { ...starterOf({ kind: 'service', name: service }, ''), ...ENDINGS['scale-in'] };
  times(TASKS_PER_SERVICE, () => scope.stopTask(`family-${ROUNDS + round}`, 10, stop));
  const afterDeploy = await handlers.scan();
  return {
    dispatch: [dispatch],
    quiet: [quiet],
    busy: [busy],
    afterDeploy: [afterDeploy],
    eventDispatches: [registered.dispatch, updated.dispatch],
    eventScans: [registered.scan, updated.scan],
  };
}

async function measure(): Promise<Measured> {
  // The stand-in keeps the handlers' time, so that it forgets stopped tasks when ECS would.
  const handlers: Handlers = new Handlers(await new Cloud(() => handlers.now()).start());
  const scope = handlers.cloud.scope();
  for (let index = 0; index < SERVICES; index++) {
    for (let revision = 0; revision < 10; revision++) {
      scope.register(`family-${index}`, definitionOf(`family-${index}`, `v${revision}`), {
        at: Date.now() + 3_600_000,
      });
    }
    scope.resources.roles.set(`family-${index}`, trusting('ecs-tasks'));
    scope.putService(`service-${index}`, scope.revisionArn(`family-${index}`, 10));
  }

  // The first scan is not what is measured. Unpaced, it leaves each family with a full memory of ten revisions.
  await handlers.scan(UNPACED);
  await handlers.scan(UNPACED);
  // Nor is the first day, in which each scan also asks whether someone has confirmed the email.
  handlers.skip(DAY);
  await checkReferences(handlers, UNPACED);

  const rounds: Round[] = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await playRound(handlers, round));
  const references = await checkReferences(handlers);
  handlers.cloud.stop();
  return { rounds, references, storedBytes: sum([...handlers.table.items.values()].map(byteSize)) };
}

function meanOf({ rounds }: Measured, kind: keyof Round, figure: Figure): number {
  return sum(rounds.flatMap((round) => round[kind]).map(figure)) / rounds.length;
}

/** Gives a month's total of any figure of an invocation. */
function monthOf(measured: Measured, scopes: number, hasEvents: boolean): (figure: Figure) => number {
  return (figure) => {
    const mean = (kind: keyof Round): number => meanOf(measured, kind, figure);
    // With events, a change is found at once, and the next scheduled scan is a quiet one.
    const perChange = hasEvents ? mean('eventDispatches') + mean('eventScans') + mean('quiet') : mean('busy');
    // The old tasks cost one scan more when they stop, and at most as much when ECS forgets them.
    const perStop = 2 * (mean('afterDeploy') - mean('quiet'));
    const perHour = sum(measured.references.map((one) => figure(one) - mean('quiet')));
    const perScope = (TICKS - CHANGES) * mean('quiet') + CHANGES * (perChange + perStop) + HOURS * perHour;
    return TICKS * mean('dispatch') + scopes * perScope;
  };
}

/** Dollars a month, by item. */
function billOf(measured: Measured, scopes: number, hasEvents: boolean): Record<string, number> {
  const { storedBytes } = measured;
  const monthly = monthOf(measured, scopes, hasEvents);
  // dispatch reads one small item for each scope.
  const readUnits = monthly((one) => one.readUnits) + (TICKS * scopes) / 4;
  // Every invocation but the schedule's takes a message, which is sent, received and deleted.
  const queueRequests = (hasEvents ? 3 : 1) * IDLE_POLLS + 3 * (monthly(() => 1) - TICKS);
  return {
    Lambda: monthly((one) => gigabyteSeconds(one) * PRICE.gigabyteSecond + PRICE.invocation),
    DynamoDB:
      readUnits * PRICE.readUnit +
      monthly((one) => one.writeUnits) * PRICE.writeUnit +
      (scopes * storedBytes * PRICE.storedGigabyte) / 1e9,
    'SQS and SNS': queueRequests * PRICE.queueRequest + scopes * CHANGES * PRICE.publish,
    Logs: (monthly(({ output }) => output.length + PLATFORM_LOG_BYTES) * PRICE.logGigabyte) / 1e9,
    'Metrics and alarms': (hasEvents ? 4 : 3) * PRICE.metric + 3 * PRICE.alarm,
  };
}

const INVOCATIONS: readonly (readonly [keyof Round, string])[] = [
  ['dispatch', 'dispatch'],
  ['quiet', 'quiet scan'],
  ['busy', 'scan with one change'],
  ['afterDeploy', 'scan with three stopped tasks'],
  ['eventDispatches', "dispatch of a change's two events"],
  ['eventScans', 'their two scans'],
];

const FIGURES: readonly Figure[] = [
  ({ seconds }) => seconds,
  ({ cpuSeconds }) => cpuSeconds,
  ({ reads }) => reads,
  ({ readUnits }) => readUnits,
  ({ writeUnits }) => writeUnits,
];

function printUsage(measured: Measured): void {
  const rowOf = (name: string, valueOf: (figure: Figure) => number): (string | number)[] => [
    name,
    ...FIGURES.map(valueOf).map((value, column) => (column < 2 ? value.toFixed(2) : value)),
  ];
  const rows = [
    ...INVOCATIONS.map(([kind, name]) => rowOf(name, (figure) => meanOf(measured, kind, figure))),
    rowOf("the two scans with an hour's references", (figure) => sum(measured.references.map(figure))),
  ];
  printTable(
    'Use per invocation',
    ['Invocation', 'Seconds', 'CPU seconds', 'AWS reads', 'Read units', 'Write units'],
    rows,
  );
}

const FLEETS = [1, 20, 500];
const MAX_ACCOUNT_BILL = 4;
/** These two leave out the hourly check of references. */
const MAX_FLEET_BILL = 120;
const MAX_BILL_WITHOUT_EVENTS = 2;
const dollars = (amount = 0): string => `$${amount.toFixed(2)}`;
const totalOf = (bill: Record<string, number>): number => sum(Object.values(bill));

/** What the watched accounts pay elsewhere, if they use these, for the CloudTrail event of each read. */
function printTrailCosts(measured: Measured): void {
  const counts = FLEETS.map((scopes) => monthOf(measured, scopes, true)(({ reads }) => reads));
  printTable(
    'CloudTrail events',
    ['A month', '1 scope', '20 scopes', '500 scopes'],
    [
      ['Events', ...counts],
      ['GuardDuty', ...counts.map((count) => dollars(count * PRICE.guardDutyEvent))],
      ['A second trail that logs reads', ...counts.map((count) => dollars(count * PRICE.secondTrailEvent))],
    ],
  );
}

export async function cost(): Promise<void> {
  const measured = await measure();
  printUsage(measured);
  const bills = FLEETS.map((scopes) => billOf(measured, scopes, true));
  const items = Object.keys(billOf(measured, 1, true)).map((name) => [
    name,
    ...bills.map((bill) => dollars(bill[name])),
  ]);
  const totals = (name: string, of: Measured, hasEvents: boolean, limits: Record<number, number>): string[] => [
    name,
    ...FLEETS.map((scopes) => {
      const total = totalOf(billOf(of, scopes, hasEvents));
      return held(dollars(total), total <= (limits[scopes] ?? Infinity));
    }),
  ];
  const withoutReferences = { ...measured, references: [] };
  printTable(
    'Monthly bill',
    ['Item', '1 scope', '20 scopes', '500 scopes'],
    [
      ...items,
      totals('Total', measured, true, { 1: MAX_ACCOUNT_BILL }),
      totals('Without the hourly references', withoutReferences, true, { 500: MAX_FLEET_BILL }),
      totals('And with `events: false`', withoutReferences, false, { 1: MAX_BILL_WITHOUT_EVENTS }),
    ],
  );
  printTrailCosts(measured);
}
