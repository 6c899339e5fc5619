import { DAY, HOUR, MINUTE } from '../../core/util/time';
import { emailText, subjectLine } from '../../lambda/notify/alert/email';
import { definition, NOISE, SECRET, times } from '../support/builders';
import { type RunningService, watchedService } from '../support/running-service';
import {
  CANNOT_INITIALISE,
  CANNOT_PULL,
  CANNOT_START,
  CRASH,
  NO_INTERFACE,
  NO_SECRET,
  OUT_OF_MEMORY,
} from '../support/stopped-tasks';
import type { Timeline } from '../support/timeline';

let watch: Timeline;
afterEach(() => expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET));

let web: RunningService;
const NEW_IMAGE = { image: 'example/app:2.0.0' };
const CUT = definition({ memory: 256 });

async function start(options = {}) {
  ({ watch, web } = await watchedService(options));
}

const BASE = definition();
const NEW_SECRET = { secrets: [{ name: 'KEY', valueFrom: 'key' }] };
const EVERYTHING = definition({ memory: 256, ...NEW_IMAGE, ...NEW_SECRET, command: [SECRET] });
const AGENT_CANNOT_PULL = { ...CANNOT_PULL, containers: [{ name: 'agent', reason: 'CannotPullContainerError' }] };

function withSidecar(app = {}, sidecar = {}) {
  const body = definition(app);
  const other = { name: 'agent', image: 'example/agent:1', memory: 512, ...sidecar };
  return { ...body, containerDefinitions: [...body.containerDefinitions, other] };
}

const finding = async (minutes = 5) =>
  (await watch.tick(minutes)).find(({ rule, status }) => rule === 'revision-failing' && status === 'firing');

/** The first of `bodies` is old, and the others are deployed now. Tasks of the last one fail. */
async function failAfter([body, ...later], ending, count = 1) {
  await start({ body });
  for (const next of later) {
    watch.clock.advance(MINUTE);
    web.deploy(next);
  }
  web.stop(count, ending);
  return finding();
}

test('the container that exited is named where the task has several', async () => {
  const { evidence } = await failAfter([withSidecar()], CRASH, 3);
  expect(evidence).toContain('It was container "app" that exited.');
});

test('the alert gives the symptom with its counts, the change with its author, and the commands', async () => {
  const logConfiguration = { logDriver: 'awslogs', options: { 'awslogs-group': '/ecs/web#1' } };
  await start({ body: definition({ logConfiguration }) });
  web.roll(definition({ ...NEW_IMAGE, logConfiguration, environment: [{ name: 'LOG_LEVEL', value: 'info' }] }));
  await watch.tick(1);
  web.stop(9, CRASH);
  await watch.tick(6);

  const alert = watch.alerts.at(-1);
  expect(subjectLine(alert)).toContain('web keeps crashing since a deploy removed DB_PASSWORD');
  expect(emailText(alert).replace(/^ +/gm, '').split('\n').slice(0, 9)).toEqual([
    'CRITICAL  web:2 keeps crashing since a deploy removed DB_PASSWORD  (deployer, 7 minutes ago)  [revision-failing]',
    '9 tasks exited with code 1 in the last 6 minutes.',
    '0 of 3 new tasks run; 3 old ones still serve.',
    'app  env DB_PASSWORD  removed (value hidden)',
    'app  image            app:1.0.0 -> app:2.0.0',

    'Fix: undo that change at its source',
    'Go back:  aws ecs update-service --cluster main --service web --task-definition web:1 --region us-east-1',
    expect.stringMatching(/^Its logs: aws logs tail '\/ecs\/web#1' --since [\d-]+T\d\d:\d\d:00Z --region us-east-1$/),
    'https://console.aws.amazon.com/ecs/v2/task-definitions/web/2/containers?region=us-east-1',
  ]);
});

test.each([
  [[BASE, EVERYTHING], OUT_OF_MEMORY, 'web:2 runs out of memory since a deploy cut memory from 2048 to 256'],
  [[BASE, EVERYTHING], CANNOT_PULL, 'web:2 cannot pull its image since a deploy changed the image'],
  [[BASE, EVERYTHING], NO_SECRET, 'web:2 cannot get its secrets since a deploy changed the secrets'],
  [[BASE, EVERYTHING], CANNOT_START, 'web:2 fails to start since a deploy changed how a container is run'],
  [
    [BASE, definition({}, { executionRoleArn: 'new' })],
    CANNOT_INITIALISE,
    'web:2 fails to start since a deploy changed the execution role',
  ],
  [
    [BASE, definition({ memory: null }, { memory: '3 GB' })],
    OUT_OF_MEMORY,
    'web:2 runs out of memory since a deploy cut memory from 4096 to 3072',
  ],
  [
    [definition({ memory: null }), CUT],
    OUT_OF_MEMORY,
    'web:2 runs out of memory since a deploy cut memory from 4096 to 256',
  ],
  [
    [BASE, CUT, definition({ memory: 256, ...NEW_IMAGE })],
    OUT_OF_MEMORY,
    'web:3 runs out of memory since web:2 cut memory from 2048 to 256',
  ],
  [[BASE, CUT, CUT], OUT_OF_MEMORY, 'web:3 runs out of memory since web:2 cut memory from 2048 to 256'],
  [[BASE, withSidecar()], AGENT_CANNOT_PULL, 'web:2 cannot pull its image since a deploy added a container'],
])('one failure is enough when a change fits it: %#', async (bodies, ending, title) => {
  expect(await failAfter(bodies, ending)).toMatchObject({
    severity: 'critical',
    title,
    by: expect.stringMatching(/run-2$/),
  });
});

describe.each([
  ['memory that was raised', [CUT, BASE], OUT_OF_MEMORY],
  ['a limit that was removed', [CUT, definition({ memory: null })], OUT_OF_MEMORY],
  ['a limit above what the task had', [definition({ memory: null }, { memory: '512' }), BASE], OUT_OF_MEMORY],
  [
    "a cut to the task that stays above its container's limit",
    [BASE, definition({}, { memory: '3072' })],
    OUT_OF_MEMORY,
  ],
  ['a cut that was undone', [BASE, CUT, BASE], OUT_OF_MEMORY],
  ['a cut to another container', [withSidecar(), withSidecar({}, { memory: 64 })], OUT_OF_MEMORY],
  ['a cut, when the pull fails', [BASE, CUT], CANNOT_PULL],
  ["another container's image", [withSidecar(), withSidecar(NEW_IMAGE)], AGENT_CANNOT_PULL],
  ['a new image, when memory runs out', [BASE, definition(NEW_IMAGE)], OUT_OF_MEMORY],
])('%s', (_, bodies, ending) => {
  test('does not make one failure enough', async () => {
    expect(await failAfter(bodies, ending)).toBeUndefined();
  });

  test('is shown after three, but not as the cause', async () => {
    const { title, changes } = await failAfter(bodies, ending, 3);
    expect(title).toMatch(/(?<!since.*) after a (change|deploy)$/);
    expect(changes).not.toEqual([]);
  });
});

function expectNoBlame({ by, changes, fix, title }) {
  expect({ by, changes }).toEqual({ by: undefined, changes: undefined });
  expect(title + fix).not.toMatch(/since|after|undo|go back|update-service/i);
}

test.each([
  ['no change', [BASE], NO_SECRET],
  ['a no-op', [BASE, definition(NOISE)], CRASH],
  ["AWS's own faults after a deploy", [BASE, EVERYTHING], NO_INTERFACE],
])('%s blames nobody, and advises undoing nothing', async (_, bodies, ending) => {
  expectNoBlame(await failAfter(bodies, ending, 3));
});

test.each([
  [3 * HOUR, CRASH],
  [3 * DAY, CANNOT_PULL],
])('a deploy that worked for %d ms is not blamed', async (age, ending) => {
  await start();
  web.deploy(definition(NEW_IMAGE));
  await watch.tick();
  watch.clock.advance(age);
  web.stop(3, ending);
  const found = await finding();
  expectNoBlame(found);
  expect(found.evidence).toContain('No change to it or its service was found since it last worked.');
});

test('a deploy that has never run is blamed, however old', async () => {
  await start();
  web.run(0, 0);
  await watch.tick();
  web.deploy(definition(NEW_IMAGE));
  await watch.tick();
  await watch.tick(5 * 24 * 60);
  web.run(0, 3).stop(3, CRASH);
  expect((await finding()).title).toBe('web:2 keeps crashing since a deploy changed the image');
});

test('it looks through later deploys and any number of no-ops, within 6 reads', async () => {
  await start();
  web.deploy(CUT);
  times(10, () => web.deploy(definition({ memory: 256, ...NEW_IMAGE })));
  await watch.tick();
  web.stop(1, OUT_OF_MEMORY);
  const { title, fix } = await finding();
  expect(title).toBe('web:12 runs out of memory since web:2 cut memory from 2048 to 256');
  expect(fix).toContain('--task-definition web:1 ');
  expect(watch.count('ecs:DescribeTaskDefinition')).toBeLessThanOrEqual(6);
});

test('an old revision that is deployed today is compared with the one that ran before', async () => {
  await start();
  watch.scope.register('web', CUT, { keep: true });
  await watch.tick(3 * 24 * 60);
  web.deploy(2).stop(1, OUT_OF_MEMORY);
  expect((await finding()).title).toBe('web:2 runs out of memory since a deploy cut memory from 2048 to 256');
});

describe('the way back', () => {
  test('is never to a revision that failed', async () => {
    await failAfter([BASE, definition(NEW_IMAGE)], CRASH, 3);
    web.deploy(definition({ image: 'example/app:3.0.0' })).stop(3, CRASH);
    const { title, fix } = await finding();
    expect(title).toMatch(/^web:3 keeps crashing/);
    expect(fix).toContain('--task-definition web:1 ');
  });

  test('is never to one that has the same fault', async () => {
    await start();
    web.deploy(CUT);
    await watch.tick(60);
    web.deploy(definition({ memory: 256, ...NEW_IMAGE })).stop(1, OUT_OF_MEMORY);
    expect((await finding()).fix).not.toContain('--task-definition web:2');
  });

  test('is no command where Terraform has deregistered the revision', async () => {
    await start();
    web.roll(watch.scope.register('web', definition(NEW_IMAGE))).stop(3, CRASH);
    const { fix } = await finding();
    expect(fix).toContain('web:1 worked, but it is deregistered');
    expect(fix).not.toContain('update-service');
  });
});
