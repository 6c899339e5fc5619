// Reads and time for the scheduled scan, against ECS's bucket on a simulated clock.
// The floor is the fewest reads that can find what is new. The baseline describes every revision, with the whole quota.
import { DescribeTaskDefinitionCommand, ECSClient, paginateListTaskDefinitions } from '@aws-sdk/client-ecs';
import { withClient } from '../aws/client/connect';
import { addPacing } from '../aws/client/middleware';
import { Pacer } from '../aws/client/pacer';
import { collect, concurrently } from '../aws/client/timing';
import { makeConfig } from '../core/settings/config';
import { MINUTE } from '../core/util/time';
import { watchScope } from '../lambda/watch/run/watch-scope';
import { SimulatedClock } from '../test/stand-in/clock';
import { Cloud, isDefinitionRead } from '../test/stand-in/cloud';
import { HOME } from '../test/stand-in/scope';
import { memoryTable } from '../test/stand-in/table';
import { allActive, deep, fill, type Shape, typicalDefinition, wide } from './accounts';
import { TIME_TO_READ } from './paced-watch';
import { held, printTable } from './report';

async function describeEverything(clock: SimulatedClock): Promise<void> {
  const client = new ECSClient({});
  addPacing(client.middlewareStack, new Pacer(20, clock, Infinity), { reads: 0, throttled: 0 });
  for (const status of ['ACTIVE', 'INACTIVE'] as const) {
    const arns = await collect(paginateListTaskDefinitions({ client }, { status }), (page) => page.taskDefinitionArns);
    await concurrently(arns, (taskDefinition) => client.send(new DescribeTaskDefinitionCommand({ taskDefinition })));
  }
  client.destroy();
}

function timeText(seconds: number): string {
  if (seconds >= 600) return `${(seconds / 60).toFixed(0)} min`;
  return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
}

async function measure(shape: Shape): Promise<(string | number)[]> {
  const clock = new SimulatedClock();
  const cloud = await new Cloud(clock.now).start();
  process.env.AWS_ENDPOINT_URL = cloud.url;
  cloud.limitsReads = true;
  fill(cloud.scope(), shape);
  const watch = {
    table: memoryTable(),
    publish: () => Promise.resolve('sent' as const),
    config: makeConfig({}),
    isHome: true,
  };

  /** Repeats the work, a tick apart, until it says that it is done. */
  async function cost(work: () => Promise<boolean>): Promise<{ reads: number; text: string }> {
    cloud.calls.length = 0;
    let seconds = 0;
    for (let isDone = false; !isDone;) {
      clock.advance(5 * MINUTE);
      const start = clock.now();
      isDone = await work();
      seconds += (clock.now() - start) / 1000;
    }
    const reads = cloud.calls.filter(isDefinitionRead).length;
    return { reads, text: `${reads.toLocaleString('en')} in ${timeText(seconds)}` };
  }
  const scan = (): Promise<boolean> =>
    withClient(
      HOME,
      { ownAccount: HOME.account, clock, deadline: clock.now() + TIME_TO_READ },
      async (aws) => (await watchScope({ ...watch, aws }, clock.now()))?.failures.length === 0,
    );

  const [first, quiet] = [await cost(scan), await cost(scan)];
  const { families, revisions, keep } = shape;
  for (let index = 0; index < families / 100; index++) {
    cloud.scope().register(`family-${index}`, typicalDefinition('v2'), { keep });
  }
  const changed = await cost(scan);
  const { throttled } = cloud;
  const baseline = await cost(() => describeEverything(clock).then(() => true));
  cloud.stop();
  const floor = Math.min(Math.ceil((keep ? revisions : families) / 100), families + Math.ceil(families / 100));
  return [
    revisions,
    `${shape.name}, ${families.toLocaleString('en')} families`,
    first.text,
    held(quiet.text, quiet.reads <= 1.1 * floor),
    floor,
    changed.text,
    held(String(throttled), throttled === 0),
    baseline.text,
  ];
}

export async function reads(): Promise<void> {
  const rows = [];
  for (const size of [1_000, 10_000, 100_000]) rows.push(await measure(wide(size)), await measure(deep(size)));
  rows.push(await measure(allActive(100_000)));
  printTable(
    'Reads',
    ['Revisions', 'Account', 'First scan', 'Quiet scan', 'Floor', '1% changed', 'Throttled', 'Baseline'],
    rows,
  );
}
