// The monthly bill, from what the built handlers use and AWS's list prices for us-east-1, with no free tier.
import { sum } from '../core/util/collections';
import { byteSize } from '../core/util/json';
import { Cloud } from '../test/stand-in/cloud';
import { typicalDefinition } from './accounts';
import { Handlers, type Usage } from './handlers';
import { held, printTable } from './report';

const PRICE = {
  gigabyteSecond: 0.0000133334,
  invocation: 0.2e-6,
  readUnit: 0.125e-6,
  writeUnit: 0.625e-6,
  storedGigabyte: 0.25 + 0.2,
  queueRequest: 0.5e-6,
  publish: 0.5e-6,
  download: 0.4e-6,
  logGigabyte: 0.5,
  metric: 0.3,
  alarm: 0.1,
};

const SERVICES = 300;
const TICKS = 30 * 24 * 12;
/** Scans of a scope, each month, that find one change and alert on it. */
const BUSY_TICKS = 30 * 30;
/** Lambda keeps up to five long polls of 20 seconds open on an idle queue. */
const IDLE_POLLS = 5 * 3 * 60 * 24 * 30;
/** Lambda gives a whole core at 1,769 MB and a share of one below that. Waiting is billed at the function's 512 MB. */
const gigabyteSeconds = ({ seconds, cpuSeconds }: Usage): number =>
  (cpuSeconds * 1769 + Math.max(0, seconds - cpuSeconds) * 512) / 1024;
/** Lambda's own START, END and REPORT lines. */
const PLATFORM_LOG_BYTES = 400;

async function measure(): Promise<Record<'dispatch' | 'quiet' | 'busy', Usage> & { storedBytes: number }> {
  const handlers = new Handlers(await new Cloud().start());
  const scope = handlers.cloud.scope();
  for (let index = 0; index < SERVICES; index++) {
    for (let revision = 0; revision < 10; revision++)
      scope.register(`family-${index}`, typicalDefinition(`v${revision}`), { at: Date.now() + 3_600_000 });
    scope.putService(`service-${index}`, scope.revisionArn(`family-${index}`, 10));
  }
  // The first scan is not what is measured. Hurried, it leaves each family with a full memory of ten revisions.
  await handlers.scan({ readsPerSecond: 100_000 });
  const [dispatch, quiet] = [await handlers.dispatch(), await handlers.scan()];
  scope.putService(
    'service-0',
    scope.revisionArn('family-0', scope.register('family-0', { ...typicalDefinition('v10'), memory: '4096' })),
  );
  const busy = await handlers.scan();
  handlers.cloud.stop();
  return { dispatch, quiet, busy, storedBytes: sum([...handlers.items.values()].map(byteSize)) };
}

export async function cost(): Promise<void> {
  const { dispatch, quiet, busy, storedBytes } = await measure();
  const usage = Object.entries({ dispatch, 'quiet scan': quiet, 'scan with one change': busy });
  printTable(
    'Use per invocation',
    ['Invocation', 'Seconds', 'CPU seconds', 'Read units', 'Write units'],
    usage.map(([name, one]) => [
      name,
      one.seconds.toFixed(2),
      one.cpuSeconds.toFixed(2),
      one.readUnits,
      one.writeUnits,
    ]),
  );

  const bills = [1, 20, 500].map((scopes) => {
    const monthly = (of: (one: Usage) => number): number =>
      TICKS * of(dispatch) + scopes * ((TICKS - BUSY_TICKS) * of(quiet) + BUSY_TICKS * of(busy));
    // dispatch reads one small item for each scope.
    const readUnits = monthly((one) => one.readUnits) + (TICKS * scopes) / 4;
    return {
      Lambda: monthly((one) => gigabyteSeconds(one) * PRICE.gigabyteSecond + PRICE.invocation),
      DynamoDB:
        readUnits * PRICE.readUnit +
        monthly((one) => one.writeUnits) * PRICE.writeUnit +
        (scopes * storedBytes * PRICE.storedGigabyte) / 1e9,
      'SQS, SNS and S3':
        (IDLE_POLLS + 3 * TICKS * scopes) * PRICE.queueRequest +
        scopes * BUSY_TICKS * PRICE.publish +
        monthly(() => PRICE.download),
      Logs: (monthly(({ output }) => output.length + PLATFORM_LOG_BYTES) * PRICE.logGigabyte) / 1e9,
      '3 metrics, 3 alarms': 3 * PRICE.metric + 3 * PRICE.alarm,
    };
  });
  const dollars = (amount: number): string => `$${amount.toFixed(2)}`;
  const lines = Object.keys(bills[0] ?? {}).map((name, index) => [
    name,
    ...bills.map((bill) => dollars(Object.values(bill)[index] ?? 0)),
  ]);
  const totals = bills
    .map((bill) => sum(Object.values(bill)))
    .map((total, index) => held(dollars(total), index > 0 || total < 2));
  printTable('Monthly bill', ['Item', '1 scope', '20 scopes', '500 scopes'], [...lines, ['Total', ...totals]]);
}
