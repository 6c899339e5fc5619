import { DAY, MINUTE } from '../../core/util/time';
import { entriesOf } from '../../core/wording/entry';
import { emailText, subjectLine } from '../../lambda/notify/alert/email';
import { slackMessages } from '../../lambda/notify/channels/slack/message';
import { AwsError } from '../stand-in/api';
import { definition, ecsTarget, memoryInput, NOISE, pipe, SECRET, SIZES, times, ZEROS } from '../support/builders';
import { BY_PIPE, byService, CANNOT_PULL, CANNOT_START, exited, OUT_OF_MEMORY } from '../support/stopped-tasks';
import { failed, Timeline } from '../support/timeline';

const CUT = definition({ memory: 256 });
let watch: Timeline;

/** `web` and its service, and whatever `prepare` adds, are two days old. */
async function start(settings = {}, prepare = () => undefined) {
  watch = new Timeline(settings);
  deploy(definition());
  prepare();
  watch.clock.advance(2 * DAY);
  await watch.tick();
}

afterEach(() => expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET));

function deploy(body, family = 'web') {
  const number = watch.scope.register(family, body, { keep: true });
  watch.scope.putService(family, watch.scope.revisionArn(family, number));
}

function stop(number, ending = OUT_OF_MEMORY, starter = byService('web'), family = 'web') {
  const { taskArn, clusterArn, taskDefinitionArn } = watch.scope.stopTask(family, number, { ...ending, ...starter });
  return { type: 'task', task: taskArn, cluster: clusterArn, definition: taskDefinitionArn };
}

const isFailing = ({ rule }) => rule === 'revision-failing';
const failing = async (...subjects) => (await watch.hint(...subjects)).filter(isFailing);
const titles = async (...subjects) =>
  (await failing(...subjects)).map(({ severity, title }) => `${severity}: ${title}`);

test('a task that runs out of memory is tied to the cut, once', async () => {
  await start();
  deploy(CUT);
  await watch.tick(4);
  expect(await failing(stop(2))).toHaveLength(1);
  const alert = watch.alerts.at(-1);
  expect(subjectLine(alert)).toContain('web:2 runs out of memory');
  expect(emailText(alert).replace(/^ +/gm, '').split('\n').slice(0, 7)).toEqual([
    'CRITICAL  web:2 runs out of memory; it cut memory from 2048 to 256  (deployer/run-2, 4 minutes ago)  [revision-failing]',
    'app  memory  2048 -> 256',
    'ECS killed container "app" with OutOfMemoryError.',
    'Run by service web (:2).',
    'Fix: undo that change at its source. If it was meant, give it more memory, or find out why it uses so much',
    'ECS keeps its own reason for about an hour:',
    `aws ecs describe-tasks --cluster main --tasks ${'1'.padStart(32, '0')} --region us-east-1`,
  ]);
  expect(JSON.stringify(slackMessages(alert, 0))).toContain('it cut memory from 2048 to 256');

  // The mark outlasts the family's next scans.
  watch.scope.register('web', CUT, { keep: true });
  await watch.tick();
  expect(await failing(...times(8, () => stop(2)))).toEqual([]);
  expect(watch.count('ecs:DescribeTaskDefinition')).toBe(0);
});

test('a finished job, a Spot interruption and an unwatched family raise nothing', async () => {
  await start({ minSeverity: 'info', families: { exclude: ['other'] } });
  deploy(CUT);
  deploy(CUT, 'other');
  const spot = { ...exited({ exitCode: 137 }), stopCode: 'SpotInterruption' };
  const other = stop(1, OUT_OF_MEMORY, byService('other'), 'other');
  expect(await failing(stop(2, exited({ exitCode: 0 })), stop(2, spot), other)).toEqual([]);
});

test('it looks through later deploys and any number of no-ops, within 6 reads', async () => {
  await start();
  deploy(CUT);
  deploy(definition({ memory: 256, image: 'example/app:2.0.0' }));
  times(9, () => deploy(definition({ memory: 256, image: 'example/app:2.0.0' })));
  await watch.tick();
  expect(await titles(stop(12))).toEqual(['critical: web:12 runs out of memory; web:2 cut memory from 2048 to 256']);
  expect(watch.count('ecs:DescribeTaskDefinition')).toBeLessThanOrEqual(6);
});

test('a no-op, and the move of its service to it, are no change', async () => {
  await start({ minSeverity: 'info' });
  deploy(definition(NOISE));
  expect(await titles(stop(2))).toEqual(['info: web:2 runs out of memory']);
});

test('an old revision that is deployed today is compared with the one that ran before', async () => {
  await start({}, () => void watch.scope.register('web', CUT, { keep: true }));
  watch.scope.putService('web', watch.scope.revisionArn('web', 2));
  expect(await titles(stop(2))).toEqual([
    'critical: web:2 runs out of memory; moving Service web to it from web:1 cut memory from 2048 to 256',
  ]);
});

test('an info is followed by one critical when its launcher changes, though no event tells of that', async () => {
  const putRule = (rest) => void watch.scope.putRule('nightly', [ecsTarget('web', rest)]);
  const byRule = { startedBy: 'events-rule/nightly' };
  await start({ minSeverity: 'info' }, () => putRule({}));
  const [info] = await failing(stop(1, OUT_OF_MEMORY, byRule));
  expect(await failing(stop(1, OUT_OF_MEMORY, byRule))).toEqual([]);

  putRule({ Input: memoryInput(512) });
  expect(await failing(stop(1))).toEqual([]);
  const [critical] = await failing(stop(1, OUT_OF_MEMORY, byRule));
  expect([info.severity, critical.severity]).toEqual(['info', 'critical']);
  expect(critical.title).toBe('web:1 runs out of memory; Rule nightly (target task) cut memory from 2048 to 512');
  expect(critical.id).not.toBe(info.id);
  expect(await failing(stop(1, OUT_OF_MEMORY, byRule))).toEqual([]);
});

test("being switched on is no change, although it moves AWS's date", async () => {
  const stopped = { DesiredState: 'STOPPED', CurrentState: 'STOPPED' };
  await start({ minSeverity: 'info' }, () => void watch.scope.putPipe('jobs', pipe('web', SIZES, stopped)));
  watch.scope.putPipe('jobs', pipe('web', SIZES));
  await watch.tick();
  expect(await titles(stop(1, OUT_OF_MEMORY, BY_PIPE))).toEqual(['info: web:1 runs out of memory']);
});

test("AWS's date counts for a change from before the watch", async () => {
  await start(
    {},
    () =>
      void watch.scope.putPipe(
        'jobs',
        pipe('web', SIZES, { LastModifiedTime: (watch.clock.now() + 2 * DAY - MINUTE) / 1000 }),
      ),
  );
  expect(await titles(stop(1, CANNOT_START, BY_PIPE))).toEqual([
    'critical: web:1 fails to start after a change to Pipe jobs',
  ]);
});

describe('a zeroed Pipe', () => {
  test('is named with its fix, among several, though no event told of it', async () => {
    await start({}, () => void watch.scope.putPipe('healthy', pipe('web', SIZES)));
    watch.scope.putPipe('jobs', pipe('web', ZEROS));
    const [{ severity, title, evidence, fix }] = await failing(stop(1, CANNOT_START, BY_PIPE));
    expect([severity, title]).toEqual([
      'critical',
      'web:1 fails to start; Pipe jobs starts container "app" with 0 MiB of memory',
    ]);
    expect(evidence).toContain('The task does not say which of several launchers started it.');
    expect(fix).toContain('memory = 2048');
  });

  test.each([
    ["a service's task", byService('web'), {}],
    ['a task in another cluster', BY_PIPE, { Target: 'arn:aws:ecs:us-east-1:111122223333:cluster/other' }],
  ])('is not blamed for %s', async (_, starter, rest) => {
    await start({ minSeverity: 'info' });
    watch.scope.putPipe('jobs', pipe('web', ZEROS, rest));
    await watch.tick();
    expect(await titles(stop(1, CANNOT_START, starter))).toEqual(['info: web:1 fails to start']);
  });

  test('is not read where the settings skip Pipes', async () => {
    await start({ skipLaunchers: [{ kind: 'pipe' }] });
    await watch.hint(stop(1, CANNOT_START, BY_PIPE));
    expect(watch.calls).toContain('ecs:DescribeTasks');
    expect(watch.calls.filter((call) => call.startsWith('pipes:'))).toEqual([]);
  });
});

test("the family's open conditions stay open", async () => {
  await start();
  deploy(definition({ image: 'example/app:[object Object]' }));
  expect(await watch.sentRules()).toContain('definition-unresolved-value');
  expect((await watch.hint(stop(2, CANNOT_PULL))).map(({ rule }) => rule)).toEqual(['revision-failing']);
  expect(await watch.sentOver(2)).toEqual([]);
  deploy(definition({ image: 'example/app:3' }));
  expect(await watch.sentRules()).toContain('definition-unresolved-value resolved');
});

test.each([
  [{ mute: [{ rule: 'revision-failing', resource: '*/web:*' }] }],
  [{ rules: { 'revision-failing': 'off' } }],
  [{ ignore: [{ family: 'web', path: '*.memory' }] }],
])('the settings %j keep it quiet', async (settings) => {
  await start(settings);
  deploy(CUT);
  expect(await failing(stop(2))).toEqual([]);
});

test('30 families that fail alike are one entry', async () => {
  const families = times(30, (n) => `shop-${n}`);
  await start({}, () => families.forEach((family) => deploy(definition(), family)));
  families.forEach((family) => deploy(CUT, family));
  await watch.tick();
  const findings = await failing(...families.map((family) => stop(2, OUT_OF_MEMORY, byService(family), family)));
  expect(entriesOf(findings).map(({ title }) => title)).toEqual([
    'Each of 30 families runs out of memory; it cut memory from 2048 to 256',
  ]);
});

test('a denied DescribeTasks is reported by the next scan, and the task is not tried again', async () => {
  await start();
  deploy(CUT);
  await watch.tick();
  watch.fault = (action) => action === 'ecs:DescribeTasks' && new AwsError('AccessDeniedException');
  expect(await watch.hint(stop(2))).toEqual([]);
  expect(watch.count('ecs:DescribeTasks')).toBe(1);
  await watch.tick();
  const status = await watch.status();
  expect(status.complete).toBe(true);
  expect(JSON.stringify(status)).toContain('ecs:DescribeTasks was denied');
});

test.each(['ecs:DescribeTasks', 'ecs:DescribeTaskDefinition'])('a failed %s loses nothing', async (broken) => {
  await start();
  deploy(CUT);
  await watch.tick();
  watch.fault = (action) => action === broken && watch.count(action) === 1 && failed(action);
  expect(await titles(stop(2))).toEqual([expect.stringContaining('it cut memory')]);
});

test('an event that comes before ECS shows the task as stopped loses nothing', async () => {
  await start();
  deploy(CUT);
  const isEarly = (action) => action === 'ecs:DescribeTasks' && watch.count(action) === 1;
  watch.tamper = (action, answer) =>
    isEarly(action) ? { tasks: answer.tasks.map((task) => ({ ...task, lastStatus: 'DEPROVISIONING' })) } : answer;
  expect(await failing(stop(2))).toHaveLength(1);
  expect(watch.count('ecs:DescribeTasks')).toBe(2);
});

test("a launcher's change is put down to the caller that its event named", async () => {
  await start({}, () => void watch.scope.putPipe('jobs', pipe('web', SIZES)));
  const address = watch.scope.putPipe('jobs', pipe('web', { ...SIZES, Memory: 128 }));
  const by = 'arn:aws:iam::111122223333:user/alice';
  await watch.receive([{ type: 'launcher', kind: 'pipe', address }], { by });
  await watch.wait(120);
  const title = 'web:1 runs out of memory; Pipe jobs cut memory from 2048 to 128';
  expect(await failing(stop(1, OUT_OF_MEMORY, BY_PIPE))).toMatchObject([{ title, by }]);
});

test('a revision that still fails when its mute has ended is sent', async () => {
  await start();
  deploy(CUT);
  watch.mutes = [{ resource: 'web', reason: 'known', until: new Date(watch.clock.now() + 30 * MINUTE).toISOString() }];
  expect(await failing(stop(2))).toEqual([]);
  await watch.tick(30);
  expect(await failing(stop(2))).toHaveLength(1);
});
