// What it costs to check what launchers need, and how often each thing is seen.
import { readCallOf } from '../aws/client/reads';
import type { ReadAction } from '../core/kinds/read-actions';
import type { Settings } from '../core/settings/settings';
import { groupBy } from '../core/util/collections';
import { HOUR, MINUTE } from '../core/util/time';
import { definition, times } from '../test/support/builders';
import { digestOf, isReferenceRead, lifecycleRule, NETWORK, pinnedTo, provide } from '../test/support/references';
import { INTERVAL, PacedWatch } from './paced-watch';
import { held, printTable } from './report';

const MAX_READS_FOR_300 = 420;

/** AWS's quotas, in reads a second, where it publishes one. */
const QUOTAS: Readonly<Record<string, number>> = { serviceRevisions: 20, secrets: 100, parameters: 10, logGroups: 10 };

/** Each service has its own repository with a lifecycle rule, and its own role, secret, parameter and log group. */
async function account(services: number, settings: Settings = {}): Promise<PacedWatch> {
  const watch = new PacedWatch(settings);
  const { scope } = watch;
  times(services, (n) => {
    const name = `service-${n}`;
    scope.register(name, provide(scope, name), { at: 0 });
    scope.putService(name, scope.revisionArn(name, 1), { ...NETWORK, ...pinnedTo(scope, name, digestOf(1)) });
    Object.assign(scope.resources.repositories.get(name) ?? {}, {
      rules: [lifecycleRule(1, 'imageCountMoreThan', 50)],
    });
  });
  scope.register('other', definition(), { at: 0 });
  await watch.scansUntil((isComplete) => isComplete);

  return watch;
}

/** The largest share of a quota that the calls took in any one second. */
async function largestShare(calls: PacedWatch['calls']): Promise<number> {
  let largest = 0;
  for (const [action, ofAction] of groupBy(calls, (call) => call.action)) {
    const quota = QUOTAS[(await readCallOf(action as ReadAction)).quota] ?? Infinity;
    for (const inSecond of groupBy(ofAction, ({ at }) => Math.floor(at / 1000)).values()) {
      largest = Math.max(largest, inSecond.length / quota);
    }
  }
  return largest;
}

/** Registers a revision, and gives the seconds from the start of the next scan to its alert. */
async function scanChange(watch: PacedWatch): Promise<{ seconds: number; wait: number }> {
  const start = watch.clock.now();
  watch.scope.register('other', definition({ environment: [{ name: 'CHANGED_AT', value: String(start) }] }));
  const { seconds } = await watch.scan();
  const publishedAt = watch.calls.find(({ action }) => action === 'sns:Publish')?.at ?? Infinity;
  return { seconds, wait: (publishedAt - start) / 1000 };
}

async function measure(services: number, hours: number): Promise<(string | number)[]> {
  const control = await account(services, { rules: { 'reference-missing': 'off', 'image-expiring': 'off' } });
  const { wait: waitWithout } = await scanChange(control);

  const watch = await account(services);
  const reads: PacedWatch['calls'] = [];
  let longestWait = 0;
  let longestScan = 0;
  for (let scan = 0; scan < (hours * HOUR) / INTERVAL; scan++) {
    const { seconds, wait } = scan % 7 === 0 ? await scanChange(watch) : { ...(await watch.scan()), wait: 0 };
    longestScan = Math.max(longestScan, seconds);
    longestWait = Math.max(longestWait, wait);
    reads.push(...watch.calls.filter(({ action }) => isReferenceRead(action)));
  }

  const looks = groupBy(
    reads.filter(({ input }) => input?.imageIds),
    ({ input }) => input?.repositoryName,
  );
  const gaps = [...looks.values()].flatMap((all) => all.slice(1).map(({ at }, index) => at - (all[index]?.at ?? 0)));
  const longestGap = looks.size === services ? gaps.reduce((a, b) => Math.max(a, b)) : Infinity;
  const anHour = reads.length / hours;
  const share = await largestShare(reads);
  const falseAlarms = watch.sent.filter(({ family }) => family !== 'other').length;
  return [
    services,
    held(anHour.toFixed(0), anHour <= (MAX_READS_FOR_300 * services) / 300),
    held(`${(100 * share).toFixed(0)}%`, share <= 0.5),
    held(`${(longestGap / MINUTE).toFixed(0)} min`, longestGap <= 2 * HOUR),
    held(`${Math.max(0, longestWait - waitWithout).toFixed(0)} s`, longestWait - waitWithout < 1),
    `${longestScan.toFixed(0)} s`,
    held(String(falseAlarms), falseAlarms === 0),
  ];
}

export async function references(): Promise<void> {
  printTable(
    'References',
    [
      'Services',
      'Reads an hour',
      'Share of a quota',
      'Between two looks',
      'Delay of an alert',
      'Longest scan',
      'False alarms',
    ],
    [await measure(300, 24), await measure(3_000, 4)],
  );
}
