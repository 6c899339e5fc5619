// What it costs to find failing tasks, and how soon their alert is sent.
import { createHash } from 'node:crypto';
import { GATHER_SECONDS } from '../core/contract/function-contract';
import { chunks, sum } from '../core/util/collections';
import { asList, type JsonObject } from '../core/util/json';
import { HOUR } from '../core/util/time';
import { ENDINGS, starterOf } from '../test/simulation/account/tasks';
import { Cloud } from '../test/stand-in/cloud';
import type { FakeScope } from '../test/stand-in/scope';
import { definition, pipe, SIZES, times } from '../test/support/builders';
import { aboutTask } from '../test/support/hints';
import { Timeline } from '../test/support/timeline';
import { Handlers, requireAlert, UNPACED } from './handlers';
import { INTERVAL, PacedWatch } from './paced-watch';
import { held, printTable } from './report';

const CLUSTERS = 20;
const SCANS_AN_HOUR = HOUR / INTERVAL;
/** The stored state may hold this much for each task that ECS still lists. */
const MAX_BYTES_PER_TASK = 10;

const isTaskRead = (action: string): boolean => /(List|Describe)Tasks$/.test(action);

/** A task of the service with its family's name crashes. */
function crash(scope: FakeScope, name: string, revision: number, now: number, cluster = 'main'): JsonObject {
  const rest = { ...starterOf({ kind: 'service', name }, name), ...ENDINGS.crash };
  const dates = { createdAt: now / 1000 - 40, startedAt: now / 1000 - 20, stoppedAt: now / 1000 };
  return scope.stopTask(name, revision, { ...rest, ...dates }, cluster);
}

function putService(scope: FakeScope, name: string, runningCount: number, cluster = 'main'): void {
  if (!scope.families.has(name)) scope.register(name, definition(), { at: 0 });
  const taskDefinition = scope.revisionArn(name, 1);
  const counts = { desiredCount: 3, runningCount };
  const deployments = [{ id: 'ecs-svc/1', status: 'PRIMARY', rolloutState: 'COMPLETED', taskDefinition, ...counts }];
  scope.putService(name, taskDefinition, { ...counts, deployments }, cluster);
}

/** Each cluster has tasks that had stopped before the last scan. */
async function quietScan(): Promise<string> {
  const watch = new PacedWatch();
  times(CLUSTERS, (n) => {
    putService(watch.scope, `service-${n}`, 3, `cluster-${n}`);
    times(30, () => watch.scope.stopTask(`service-${n}`, 1, ENDINGS['scale-in'], `cluster-${n}`));
  });
  await watch.scan();
  await watch.scan();
  const clusterListings = watch.calls.filter(({ action }) => action === 'ecs:ListClusters').length;
  // One listing of the clusters is needed for the services anyway.
  const reads = (watch.calls.filter(({ action }) => isTaskRead(action)).length + clusterListings - 1) / CLUSTERS;
  return held(reads.toFixed(2), reads > 0 && reads <= 2);
}

/** Three tasks crash every minute for two hours, and each makes an event. */
async function crashLoop(): Promise<string> {
  const watch = new Timeline();
  const { scope, clock } = watch;
  putService(scope, 'shop', 3);
  await watch.tick();
  watch.alerts.length = 0;
  putService(scope, 'shop', 0);
  for (let minute = 1; minute <= 120; minute++) {
    await watch.receive(times(3, () => aboutTask(crash(scope, 'shop', 1, clock.now()))));
    await watch.wait(60);
    if (minute % 5 === 0) await watch.tick(0);
  }
  return held(String(watch.alerts.length), watch.alerts.length === 1);
}

/** With the built handlers, in an account of 1,000 services. The third crash decides. */
async function eventToAlert(): Promise<string> {
  const handlers = new Handlers(await new Cloud().start());
  const scope = handlers.cloud.scope();
  times(1_000, (n) => putService(scope, `service-${n}`, 3));
  await handlers.scan(UNPACED);
  putService(scope, 'service-0', 0);
  function deliverCrash(): ReturnType<Handlers['deliver']> {
    const { task, cluster, definition } = aboutTask(crash(scope, 'service-0', 1, handlers.now()));
    return handlers.deliver({ rule: 'FailedTasks', task, cluster, definition });
  }
  await deliverCrash();
  await deliverCrash();
  const { dispatch, scan } = await deliverCrash();
  handlers.cloud.stop();
  requireAlert(scan);
  const seconds = dispatch.seconds + GATHER_SECONDS + scan.seconds;
  return held(seconds.toFixed(1), seconds <= 30);
}

/** A Pipe in cluster "main" runs jobs, of which one in twenty fails. The service "shop" is in another cluster. */
class BusyCluster {
  readonly watch = new PacedWatch();
  stopped = 0;
  described = 0;

  constructor(private readonly tasksAnHour: number) {
    const { scope } = this.watch;
    for (const family of ['job', 'other']) scope.register(family, definition(), { at: 0 });
    scope.putPipe('jobs', pipe('job', SIZES));
    putService(scope, 'shop', 3, 'web');
  }

  /** The jobs of that time end, and then the watch scans. Gives the seconds that it took. */
  async scan(sinceLastScan = INTERVAL): Promise<number> {
    const { scope, clock } = this.watch;
    const count = Math.round((this.tasksAnHour * sinceLastScan) / HOUR);
    times(count, (n) => {
      const id = createHash('md5').update(String(++this.stopped)).digest('hex');
      const stoppedAt = (clock.now() - sinceLastScan * (1 - n / count)) / 1000;
      scope.stopTask('job', 1, {
        taskArn: scope.arn('ecs', `task/main/${id}`),
        ...starterOf({ kind: 'pipe', name: 'jobs' }, 'job'),
        ...ENDINGS[n % 20 === 0 ? 'crash' : 'exit 0'],
        createdAt: stoppedAt - 40,
        startedAt: stoppedAt - 20,
        stoppedAt,
      });
    });
    for (const [arn, task] of scope.tasks) if (!scope.remembers(task)) scope.tasks.delete(arn);

    const { seconds } = await this.watch.scan();
    const describes = this.watch.calls.filter(({ action }) => action === 'ecs:DescribeTasks');
    this.described += describes.flatMap(({ input }) => asList(input?.tasks)).length;
    return seconds;
  }

  get stateBytes(): number {
    return sum([...this.watch.rows.values()].map(({ data }) => Buffer.byteLength(data)));
  }

  /**
   * How many scans it takes to send both a change to another family, and an outage in the other cluster.
   * The watch has been away for an hour, so every task that ECS lists is new to it.
   */
  async scansToSend(): Promise<number> {
    const { scope, clock, sent } = this.watch;
    clock.advance(HOUR - INTERVAL);
    const change = scope.revisionArn('other', scope.register('other', definition({ privileged: true })));
    putService(scope, 'shop', 0, 'web');
    times(3, () => crash(scope, 'shop', 1, clock.now(), 'web'));
    const isSent = (arn: string): boolean => sent.some(({ resource }) => resource === arn);
    for (let scans = 1; scans <= SCANS_AN_HOUR; scans++) {
      await this.scan(scans === 1 ? HOUR : INTERVAL);
      if (isSent(change) && isSent(scope.revisionArn('shop', 1))) return scans;
    }
    return Infinity;
  }
}

async function busyCluster(tasksAnHour: number): Promise<(string | number)[]> {
  const cluster = new BusyCluster(tasksAnHour);
  const { watch } = cluster;
  const sizes: number[] = [];
  let seconds = 0;
  for (let scan = 0; scan < 4 * SCANS_AN_HOUR; scan++) {
    seconds = await cluster.scan();
    sizes.push(cluster.stateBytes);
  }
  const describes = cluster.described / cluster.stopped;
  const reads = watch.calls.filter(({ action }) => isTaskRead(action)).length;
  const [, second = 0, , fourth = 0] = chunks(sizes, SCANS_AN_HOUR).map((hour) => Math.max(...hour));
  const isBounded = fourth <= 1.1 * second && fourth <= MAX_BYTES_PER_TASK * tasksAnHour;
  const falseAlarms = watch.sent.length + watch.staleScans;
  const toSend = await cluster.scansToSend();
  return [
    tasksAnHour,
    held(describes.toFixed(2), describes > 0 && describes <= 1.1),
    `${reads} in ${seconds.toFixed(0)} s`,
    held(`${(fourth / 1000).toFixed(0)} KB`, isBounded),
    held(String(falseAlarms), falseAlarms === 0),
    held(String(toSend), toSend === 1),
  ];
}

export async function outages(): Promise<void> {
  printTable(
    'A busy cluster',
    [
      'Tasks an hour',
      'Describes for each',
      'Task reads in a scan',
      'Stored state',
      'False alarms',
      'Scans to send both',
    ],
    [await busyCluster(5_000), await busyCluster(50_000)],
  );
  printTable(
    'Failing tasks',
    ['Figure', 'Measured', 'Target'],
    [
      ['Reads that a quiet scan adds for each cluster', await quietScan(), 'at most 2'],
      ['Messages about a crash loop', await crashLoop(), '1'],
      ["Seconds from the deciding crash's event to the alert", await eventToAlert(), 'at most 30'],
    ],
  );
}
