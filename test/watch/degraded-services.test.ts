import { DAY, MINUTE } from '../../core/util/time';
import { definition, SECRET } from '../support/builders';
import { outagesIn } from '../support/findings';
import { RunningService, watchedService } from '../support/running-service';
import { CRASH } from '../support/stopped-tasks';
import { Timeline } from '../support/timeline';

let watch: Timeline;
afterEach(() => expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET));

let web: RunningService;
const NEW_IMAGE = { image: 'example/app:2.0.0' };

async function start(options = {}) {
  ({ watch, web } = await watchedService(options));
}

const scan = async (minutes = 5) => outagesIn(await watch.tick(minutes));

const NO_ROOM = `was unable to place a task. Reason: Capacity is unavailable at this time. ${SECRET}`;

/** What is sent in each of several scans. */
async function scans(count, before?) {
  const sent = [];
  for (let index = 0; index < count; index++) {
    before?.(index);
    sent.push(...(await scan()).map((line) => `${(index + 1) * 5}: ${line}`));
  }
  return sent;
}

test.each([
  [1, 'critical: Service web runs 1 of 6 tasks'],
  [3, 'warning: Service web runs 3 of 6 tasks'],
])('a service that runs %d of 6 tasks for 15 minutes is sent once, until it runs them all', async (running, alert) => {
  await start();
  web.run(running, 6);
  expect(await scans(12)).toEqual([`20: ${alert}`]);
  web.run(5);
  expect(await scan()).toEqual([]);
  web.run(6);
  expect(await scan()).toEqual([expect.stringMatching(/^resolved: Service web/)]);
});

test('a full count ends no shortfall while the tasks keep crashing', async () => {
  await start();
  web.run(0);
  expect(await scans(4)).toEqual(['20: critical: Service web runs 0 of 3 tasks']);
  expect(await scans(12, () => web.run(3).stop(3, CRASH))).toEqual(['5: critical: web:1 keeps crashing']);
  expect(await scans(7)).toEqual([expect.stringMatching(/^25: resolved/), expect.stringMatching(/^25: resolved/)]);
});

test.each([
  [NO_ROOM, 'ECS has no capacity to place its tasks'],
  [
    'was unable to place a task because no container instance met all of its requirements. The closest matching (container-instance 1) has insufficient memory available.',
    'no instance has room for its memory',
  ],
  [
    'was unable to place a task because no container instance met all of its requirements. Reason: No Container Instances were found in your cluster.',
    'its cluster has no instances',
  ],
  [
    "was unable to place a task. Reason: You've reached the limit on the number of vCPUs you can run concurrently.",
    'a quota',
  ],
  [
    `failed to launch a task with (error ECS was unable to assume the role '${SECRET}').`,
    'cannot use one of its roles',
  ],
  ['is unable to consistently start tasks successfully.', 'keep failing to start'],
])("ECS's reason is given in other words: %#", async (message, words) => {
  await start();
  web.run(0).say(message);
  expect(await scans(4)).toEqual([expect.stringContaining(words)]);
});

test('a count that goes up and down gains nothing', async () => {
  await start();
  expect(await scans(8, (index) => web.run(1 - (index % 2)))).toHaveLength(1);
});

test('a deployment that cannot go on is critical after 30 minutes, although the old tasks serve', async () => {
  await start();
  web
    .roll(definition(NEW_IMAGE))
    .say('was unable to stop or start tasks during a deployment because of the service deployment configuration.');
  expect(await scans(12)).toEqual([
    '35: critical: Service web is stuck in its deployment to web:2: its deployment limits let ECS neither stop nor start a task',
  ]);
  web.deploy(1);
  expect(await scan()).toEqual([expect.stringMatching(/^resolved/)]);
});

describe('nothing is sent for', () => {
  test('a slow scale-out that often finds no room', async () => {
    await start();
    expect(await scans(18, (index) => web.run(3 + Math.floor(index / 2), 12).say(NO_ROOM))).toEqual([]);
  });

  test('a service that is caught in another scale-out by every scan', async () => {
    await start();
    function scale() {
      watch.clock.advance(1000);
      web.say('has reached a steady state.').run(3, 8);
    }
    expect(await scans(12, scale)).toEqual([]);
  });

  test('a deployment that waits for approval, after ECS has overcome an obstacle', async () => {
    await start();
    web.roll(definition(NEW_IMAGE)).say(NO_ROOM);
    watch.clock.advance(3 * MINUTE);
    web.say('has started 1 tasks: (task 1).').run(1);
    expect(await scans(24)).toEqual([]);
  });

  test('a deployment that bakes', async () => {
    await start();
    web.roll(definition(NEW_IMAGE)).say(NO_ROOM).setPrimary({ runningCount: 3, failedTasks: 1 });
    expect(await scans(24)).toEqual([]);
  });
});

test('a change of its counts writes nothing while it runs them all', async () => {
  await start();
  const launcherItem = () => [...watch.rows.values()].find(({ key }) => key.startsWith('launcher#'));
  const before = launcherItem();
  web.run(9, 9);
  await scan();
  expect(launcherItem()).toBe(before);
  expect(before).toBeDefined();
});

test("the first scan goes by ECS's own dates", async () => {
  watch = new Timeline();
  new RunningService(watch).deploy(definition()).run(1).say(NO_ROOM);
  expect(await scan(20)).toEqual([expect.stringMatching(/^critical: Service web runs 1 of 3/)]);
});

test('a shortfall that turned out to be a crash loop has one reminder a day, and not two', async () => {
  await start();
  web.run(0);
  await scans(4);
  web.run(3).stop(3, CRASH);
  expect(await scan()).toEqual(['critical: web:1 keeps crashing']);
  watch.clock.advance(DAY);
  expect(await scans(4, (index) => web.run(index % 2 === 0 ? 3 : 0).stop(3, CRASH))).toEqual([
    '5: critical: web:1 keeps crashing',
  ]);
});
