import { HOUR, MINUTE } from '../../core/util/time';
import { entriesOf } from '../../core/wording/entry';
import { AwsError } from '../stand-in/errors';
import { definition, NOISE, SECRET, times } from '../support/builders';
import { outagesIn } from '../support/findings';
import { RunningService, watchedService } from '../support/running-service';
import {
  CANNOT_PULL,
  CRASH,
  NO_INTERFACE,
  NO_SECRET,
  OUT_OF_MEMORY,
  SCALED_IN,
  SPOT,
  SUCCESS,
  UNHEALTHY,
} from '../support/stopped-tasks';
import { failed, Timeline } from '../support/timeline';

let watch: Timeline;
afterEach(() => expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET));

let web: RunningService;
const NEW_IMAGE = { image: 'example/app:2.0.0' };
const CUT = definition({ memory: 256 });

async function start(options = {}) {
  ({ watch, web } = await watchedService(options));
}

const scan = async (minutes = 5) => outagesIn(await watch.tick(minutes));

const BREAKER = { deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: true } } };
const open = async () => outagesIn((await watch.status()).scopes[0].findings);

describe('a service opens', () => {
  test('at its third failure in 30 minutes, and a crash loop is one message', async () => {
    await start();
    web.stop(2, CRASH);
    expect(await scan()).toEqual([]);
    web.stop(1, CRASH);
    expect(await scan()).toEqual(['critical: web:1 keeps crashing']);
    expect(await watch.sentOver(12, () => web.stop(5, CRASH))).toEqual([]);
    expect(watch.count('ecs:DescribeTaskDefinition')).toBe(0);
    expect(await open()).toEqual(['critical: web:1 keeps crashing']);
  });

  test('only when half its count has failed', async () => {
    await start();
    web.run(20, 20).stop(9, CRASH);
    expect(await scan()).toEqual([]);
    web.stop(1, UNHEALTHY);
    expect(await scan()).toEqual(['critical: web:1 keeps crashing']);
  });

  test.each([
    [UNHEALTHY, 'fails its health check'],
    [NO_SECRET, 'cannot get its secrets'],
    [OUT_OF_MEMORY, 'runs out of memory'],
    [SUCCESS, 'keeps exiting'],
    [NO_INTERFACE, 'fails to start'],
  ])('for every kind of failure: %#', async (ending, symptom) => {
    await start();
    web.stop(3, ending);
    expect(await scan()).toEqual([`critical: web:1 ${symptom}`]);
  });

  test('for a health check while the task still drains', async () => {
    await start();
    web.stop(3, { ...UNHEALTHY, lastStatus: 'DEACTIVATING', stoppedAt: null, stoppingAt: watch.clock.now() / 1000 });
    expect(await scan()).toEqual(['critical: web:1 fails its health check']);
  });

  test('for failures on both sides of a scan, however seldom it scans', async () => {
    await start({ settings: { intervalMinutes: 60 } });
    web.stop(2, CRASH);
    await scan();
    watch.clock.advance(10 * MINUTE);
    web.run(0).stop(1, CRASH);
    expect(await scan(50)).toEqual(['critical: web:1 keeps crashing']);
  });

  test('for a task set that is not yet the primary one, with no command that ECS would refuse', async () => {
    await start();
    const green = watch.scope.register('web', definition(NEW_IMAGE), { keep: true });
    const taskSet = (status, revision, runningCount) => ({
      status,
      taskDefinition: watch.scope.revisionArn('web', revision),
      runningCount,
      computedDesiredCount: 3,
    });
    const taskSets = [taskSet('PRIMARY', 1, 3), taskSet('ACTIVE', green, 0)];
    watch.scope.putService('web', watch.scope.revisionArn('web', 1), { desiredCount: 3, runningCount: 3, taskSets });
    web.stop(3, CRASH, green);
    const [{ title, fix }] = (await watch.tick()).filter(({ rule }) => rule === 'revision-failing');
    expect(title).toBe('web:2 keeps crashing since a deploy changed the image');
    expect(fix).toContain('Go back: deploy web:1 again');
    expect(fix).not.toContain('update-service');
  });

  test('for each service of a family that fails', async () => {
    await start();
    const worker = new RunningService(watch, 'worker', {}, 'web').deploy(1);
    web.stop(3, CRASH);
    expect(await scan()).toHaveLength(1);
    worker.stop(3, CRASH);
    expect((await watch.tick()).map(({ affected }) => affected[0].name)).toEqual(['worker']);
  });
});

describe('nothing is sent for', () => {
  test.each([
    ['scale-ins', SCALED_IN],
    ['Spot interruptions', SPOT],
    ['workers that renew themselves after an hour', { ...SUCCESS, startedAt: 1 }],
  ])('%s, just after a deploy', async (_, ending) => {
    await start();
    web.deploy(definition(NEW_IMAGE)).stop(9, ending);
    expect(await scan()).toEqual([]);
  });

  test('one-off tasks of its family, or the old tasks of a deploy', async () => {
    await start();
    web.roll(definition(NEW_IMAGE)).stop(5, CRASH, 1);
    times(5, () => watch.scope.stopTask('web', 2, { ...CANNOT_PULL, startedBy: 'ci' }));
    expect(await scan()).toEqual([]);
  });

  test('a failure every 20 minutes', async () => {
    await start();
    expect(await watch.sentOver(24, (n) => n % 4 === 0 && web.stop(1, CRASH))).toEqual([]);
  });

  test.each([[CRASH], [UNHEALTHY], [NO_INTERFACE]])('one plain failure after a deploy: %#', async (ending) => {
    await start();
    web.deploy(definition({ ...NEW_IMAGE, environment: [] })).stop(1, ending);
    expect(await scan()).toEqual([]);
  });

  test('a burst that was over before the first scan', async () => {
    watch = new Timeline();
    new RunningService(watch).deploy(definition()).stop(5, CRASH);
    expect(await scan(40)).toEqual([]);
  });

  test.each([
    [{ mute: [{ rule: 'revision-failing', resource: '*/web:*' }] }],
    [{ rules: { 'revision-failing': 'off' } }],
    [{ ignore: [{ family: 'web', path: '*.memory' }] }],
    [{ families: { exclude: ['web'] } }],
    [{ skipLaunchers: [{ kind: 'service' }] }],
  ])('a cut in memory under the settings %j', async (settings) => {
    await start({ settings });
    web.deploy(CUT).stop(1, OUT_OF_MEMORY);
    expect(await scan()).toEqual([]);
  });
});

describe('it resolves', () => {
  async function failing(settings = {}) {
    await start({ settings });
    web.deploy(definition(NEW_IMAGE)).run(0).stop(3, CRASH);
    expect(await scan()).toHaveLength(1);
  }
  const RESOLVED = ['resolved: web:2 keeps crashing since a deploy changed the image'];

  test('after 30 quiet minutes at its count, and a later outage is sent again', async () => {
    await failing();
    web.run(3);
    expect(await scan(20)).toEqual([]);
    expect(await scan(10)).toEqual(RESOLVED);
    watch.clock.advance(3 * HOUR);
    web.stop(3, NO_SECRET);
    expect(await scan()).toEqual(['critical: web:2 cannot get its secrets']);
  });

  test('not while ECS only waits longer between its tries', async () => {
    await failing();
    expect(await watch.sentOver(24)).toEqual([]);
    expect(await open()).toHaveLength(1);
  });

  test('when another revision runs in its place, and not before', async () => {
    await failing();
    web.roll(1);
    expect(await scan()).toEqual([]);
    web.finish();
    expect(await scan()).toEqual(RESOLVED);
  });

  test('not while the next revision fails too, and then for both', async () => {
    await failing();
    web
      .deploy(definition({ image: 'example/app:3.0.0' }))
      .run(0)
      .stop(3, CRASH);
    expect(await scan()).toEqual([expect.stringMatching(/^critical: web:3 keeps crashing/)]);
    expect(await watch.sentOver(12, () => web.stop(1, CRASH))).toEqual([]);

    web.deploy(definition({ image: 'example/app:4.0.0' })).run(3);
    const [entry, ...others] = entriesOf((await watch.tick()).filter(({ status }) => status === 'resolved'));
    expect(entry.title).toBe('web:2 and web:3 have stopped failing');
    expect(others).toEqual([]);
    expect(await open()).toEqual([]);
  });

  test('not while the next revision finds no room', async () => {
    await failing();
    web.deploy(definition({ image: 'example/app:3.0.0' })).run(0);
    expect(await watch.sentOver(12)).toEqual(['service-degraded']);
    web.run(3);
    expect((await watch.sentOver(1)).sort()).toEqual(['revision-failing resolved', 'service-degraded resolved']);
  });

  test('not while the next revision runs its count between its first crashes', async () => {
    await failing();
    web
      .deploy(definition({ image: 'example/app:3.0.0' }))
      .run(3)
      .stop(1, CRASH);
    expect(await scan()).toEqual([]);
    expect(await scan(30)).toEqual(RESOLVED);
  });

  test('never in a long run of bad deploys, which does not grow the stored row', async () => {
    await failing();
    for (let build = 0; build < 25; build++) {
      web
        .deploy(definition({ image: `example/app:3.0.${build}` }))
        .run(0)
        .stop(3, CRASH);
      expect(await scan()).toEqual([expect.stringMatching(/^critical/)]);
    }
    expect(await open()).toHaveLength(21);
  });

  test('when the service is scaled to zero', async () => {
    await failing();
    web.run(0, 0);
    expect(await scan()).toEqual(RESOLVED);
  });

  test('not for a no-op that fails just the same', async () => {
    await failing();
    web.roll(definition({ ...NEW_IMAGE, ...NOISE }));
    expect(await scan()).toEqual([]);
    web.stop(3, CRASH);
    expect(await scan()).toEqual([]);
    expect(await open()).toEqual([expect.stringContaining('web:3 keeps crashing')]);
  });

  test.each([
    ['ecs:ListTasks', failed('ecs:ListTasks')],
    ['ecs:DescribeTasks', failed('ecs:DescribeTasks')],
    ['ecs:ListTasks', new AwsError('AccessDeniedException')],
  ])('not while %s cannot show that it goes on: %#', async (broken, error) => {
    await failing();
    watch.fault = (action) => action === broken && error;
    web.run(3);
    expect(await watch.sentOver(12, () => web.stop(1, CRASH))).not.toContain('revision-failing resolved');
  });

  test('and is sent again when its mute ends', async () => {
    await start();
    watch.mutes = [
      { resource: 'web', reason: 'known', until: new Date(watch.clock.now() + 30 * MINUTE).toISOString() },
    ];
    web.run(0).stop(3, CRASH);
    expect(await scan()).toEqual([]);
    expect(await scan(30)).toEqual(['critical: web:1 keeps crashing']);
  });
});

test('it is a warning while ECS will roll back and the old tasks serve, and critical once they do not', async () => {
  await start({ service: BREAKER });
  web.roll(definition(NEW_IMAGE)).stop(3, CRASH);
  expect(await scan()).toEqual([expect.stringMatching(/^warning: web:2/)]);
  web.deployments[1].runningCount = 1;
  web.run(0);
  expect(await scan()).toEqual([expect.stringMatching(/^critical: web:2/)]);
});

describe('one cause is one alert', () => {
  test('when the deployment then fails, and stays short', async () => {
    await start();
    web.roll(definition(NEW_IMAGE)).stop(3, CANNOT_PULL);
    expect(await scan()).toHaveLength(1);
    web.setPrimary({ rolloutState: 'FAILED', failedTasks: 3 });
    expect(await watch.sentOver(12)).toEqual([]);
  });

  test('when the service was short before its failures were enough', async () => {
    await start();
    web.run(0);
    expect(await watch.sentOver(4)).toEqual(['service-degraded']);
    web.stop(3, CRASH);
    expect(await watch.sentOver(3)).toEqual([]);
  });

  test('unless the first is too mild to send', async () => {
    await start({ settings: { rules: { 'revision-failing': 'info' } } });
    web.run(0).stop(3, CRASH);
    expect(await watch.sentOver(5)).toEqual(['service-degraded']);
  });

  test('and 30 families that fail alike are one entry', async () => {
    await start();
    const services = times(30, (n) => new RunningService(watch, `shop-${n}`).deploy(definition()));
    await watch.tick(60);
    services.forEach((service) => service.deploy(CUT).stop(1, OUT_OF_MEMORY));
    const findings = (await watch.tick()).filter(({ rule }) => rule === 'revision-failing');
    expect(entriesOf(findings).map(({ title }) => title)).toEqual([
      '30 families run out of memory since a deploy cut memory from 2048 to 256',
    ]);
  });
});

test('a failing revision that version 2 has sent is open after the upgrade, and is not sent again', async () => {
  await start();
  web.deploy(CUT);
  await scan();
  for (const [key, item] of watch.rows) {
    if (item.key !== 'family#web') continue;
    const row = { ...JSON.parse(item.data), failing: [{ revision: 2, severity: 'critical' }] };
    watch.rows.set(key, { ...item, schemaVersion: 2, data: JSON.stringify(row) });
  }
  web.stop(3, OUT_OF_MEMORY);
  expect(await scan()).toEqual([]);
  expect(await open()).toHaveLength(1);
  expect(await scan(30)).toEqual([expect.stringMatching(/^resolved/)]);
  web.stop(3, OUT_OF_MEMORY);
  expect(await scan()).toEqual([expect.stringMatching(/^critical/)]);
});

describe('reading', () => {
  test('a stopped task is described once, and a quiet scan only lists', async () => {
    await start();
    web.stop(250, SCALED_IN);
    await scan();
    expect(watch.count('ecs:DescribeTasks')).toBe(3);
    await scan();
    expect(watch.count('ecs:DescribeTasks')).toBe(0);
    await scan(60);
    expect(watch.calls.filter((call) => call.endsWith('Tasks'))).toEqual(['ecs:ListTasks']);
  });

  test.each(['ecs:ListTasks', 'ecs:DescribeTasks', 'ecs:DescribeServices', 'ecs:DescribeTaskDefinition'])(
    'a failed %s loses nothing',
    async (broken) => {
      await start();
      web.deploy(CUT).stop(1, OUT_OF_MEMORY);
      watch.fault = (action) => action === broken && failed(action);
      expect(await scan()).toEqual([]);
      watch.fault = () => false;
      expect(await scan()).toEqual(['critical: web:2 runs out of memory since a deploy cut memory from 2048 to 256']);
    },
  );

  test('a task counts once, although the record of what was seen is lost', async () => {
    await start();
    web.stop(2, CRASH);
    await scan();
    for (const key of watch.rows.keys()) if (key.startsWith('tasks#')) watch.rows.delete(key);
    expect(await scan()).toEqual([]);
    expect(watch.count('ecs:DescribeTasks')).toBe(1);
  });

  test('an outage is sent although its past cannot be read', async () => {
    await start();
    web.stop(3, CRASH);
    watch.fault = (action) => action === 'ecs:DescribeTaskDefinition' && failed(action);
    const [{ evidence }] = await watch.tick();
    expect(evidence).toContain('What changed before it could not be read.');
  });

  test("without ListTasks that is said once, and ECS's own counts stand in", async () => {
    await start();
    watch.fault = (action) => action === 'ecs:ListTasks' && new AwsError('AccessDeniedException');
    expect(await watch.sentOver(3)).toEqual(['scan-incomplete']);
    expect((await watch.status()).complete).toBe(true);

    web.roll(definition(NEW_IMAGE)).setPrimary({ failedTasks: 3 });
    expect(await scan()).toEqual([expect.stringMatching(/^critical: web:2 fails to start/)]);
    web.deploy(1);
    expect(await scan()).toEqual([expect.stringMatching(/^resolved/)]);

    watch.clock.advance(2 * HOUR);
    times(3, () => web.say(`(task 1) (port 80) is unhealthy in (target-group ${SECRET})`));
    expect(await scan()).toEqual(['critical: web:1 fails its health check']);
    web.say('has reached a steady state.');
    expect(await scan()).toEqual(['resolved: web:1 fails its health check']);
  });

  test('a rule that is off reads no task', async () => {
    await start({ settings: { rules: { 'revision-failing': 'off', 'launch-refused': 'off' } } });
    expect(watch.calls.filter((call) => call.endsWith('Tasks'))).toEqual([]);
  });
});

test.each([
  ['could not start stays a warning', NO_SECRET, []],
  ['crash becomes critical', CRASH, [expect.stringMatching(/^critical: web:2 keeps crashing/)]],
])('when ECS completes it after all, a deployment whose tasks %s', async (_, ending, sent) => {
  await start({ service: BREAKER });
  web.roll(definition(NEW_IMAGE)).stop(3, ending);
  expect(await scan()).toEqual([expect.stringMatching(/^warning: web:2/)]);
  web.finish();
  expect(await scan()).toEqual(sent);
});

test('a completed deployment whose tasks could not start becomes critical when it loses tasks', async () => {
  await start({ service: BREAKER });
  web.roll(definition(NEW_IMAGE)).stop(3, NO_SECRET);
  await scan();
  web.finish();
  await scan();
  web.run(1).stop(2, NO_SECRET);
  expect(await scan()).toEqual([expect.stringMatching(/^critical: web:2 cannot/)]);
});

test('a stuck deployment that starts its tasks after all pages nobody again', async () => {
  await start({ service: BREAKER });
  web.roll(definition(NEW_IMAGE)).setPrimary({ failedTasks: 1 });
  expect(await watch.sentOver(8)).toEqual(['service-degraded']);
  web.stop(3, NO_SECRET);
  expect(await watch.sentOver(1)).toEqual([]);
  web.finish();
  expect(await watch.sentOver(8)).toEqual(['service-degraded resolved']);
});
