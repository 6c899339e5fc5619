// What launchers need goes missing while no definition changes.
import { DAY, HOUR, MINUTE } from '../../core/util/time';
import { entriesOf } from '../../core/wording/entry';
import { emailText, subjectLine } from '../../lambda/notify/alert/email';
import { AwsError } from '../stand-in/errors';
import { trusting } from '../stand-in/resources';
import { definition, ecsTarget, pipe, runTaskState, SECRET, SIZES, times, workflow } from '../support/builders';
import { linesOf, role } from '../support/findings';
import {
  digestOf,
  image,
  isReferenceRead,
  logsTo,
  NETWORK,
  pinnedTo,
  provide,
  REGISTRY,
  secretArn,
  withSecrets,
} from '../support/references';
import { RunningService } from '../support/running-service';
import { byService, CANNOT_PULL, CRASH, NO_SECRET } from '../support/stopped-tasks';
import { failed, Timeline } from '../support/timeline';

let watch: Timeline;
let resources, auth: RunningService;
afterEach(() => expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET));

/** The service has run for two days, with all that it needs. */
async function start({ settings = {}, container = {}, service = () => ({}), more = () => undefined } = {}) {
  watch = new Timeline(settings);
  ({ resources } = watch.scope);
  const body = provide(watch.scope, 'auth', container);
  auth = new RunningService(watch, 'auth', { ...NETWORK, ...service() }).deploy(body);
  more();
  watch.clock.advance(2 * DAY);
  return watch.tick();
}

async function over(minutes: number) {
  const sent = [];
  for (let passed = 0; passed < minutes; passed += 5) sent.push(...(await watch.tick()));
  return sent;
}

/** Time for a round, and a second look. */
const round = async () => linesOf(await over(65));
const open = async () => linesOf((await watch.status()).scopes[0].findings);
const missing = (what, who = 'service auth') => `critical: ${what}: ${who} can start no new task`;
const scheduleDeletion = (name) => (resources.secrets.get(name).deletedAt = watch.clock.now());

describe('a loss', () => {
  test.each([
    ['auth', 'Image auth:1.0', 'push the image again'],
    ['auth-key', 'Secret auth-key', 'make the secret again'],
    ['/auth/url', 'Parameter /auth/url', 'put the parameter back'],
    ['/ecs/auth', 'Log group /ecs/auth', 'aws logs create-log-group --log-group-name /ecs/auth --region us-east-1'],
    ['auth-task', 'Role auth-task', 'make the role again'],
    ['execution', 'Role execution', 'make the role again'],
    ['subnet-2', 'Subnet subnet-2', 'in the same VPC'],
    ['sg-1', 'Security group sg-1', 'in the same VPC'],
  ])('of %s is told once, and resolves when it is back', async (name, label, fix) => {
    await start();
    expect(await round()).toEqual([]);
    resources.gone.add(name);
    const sent = await over(65);
    expect(linesOf(sent)).toEqual([missing(`${label} does not exist`)]);
    expect(sent[0].fix).toContain(fix);
    expect(await over(130)).toEqual([]);
    expect(await open()).toEqual([missing(`${label} does not exist`)]);

    resources.gone.delete(name);
    expect(entriesOf(await over(65)).map(({ title }) => title)).toEqual([
      `${label} no longer keeps tasks from starting`,
    ]);
    await watch.tick();
    expect([...watch.rows.keys()].filter((key) => key.includes('resource#'))).toEqual([]);
  });

  test('of a secret that is scheduled for deletion has the command that restores it', async () => {
    await start();
    scheduleDeletion('auth-key');
    const [{ fix }] = await over(65);
    expect(fix).toContain(`aws secretsmanager restore-secret --secret-id ${secretArn('auth-key')} --region us-east-1`);
    expect(subjectLine(watch.alerts.at(-1))).toContain('Secret auth-key was scheduled for deletion');
  });

  test('of a secret that was made again gives its new ARN', async () => {
    await start();
    resources.secrets.set('auth-key', { suffix: 'NeWnEw' });
    const [{ title, fix }] = await over(65);
    expect(title).toContain('has another ARN now');
    expect(fix).toContain(secretArn('auth-key', '-NeWnEw'));
  });

  test('of an image that was archived has the command that restores it, and a restore is no loss', async () => {
    await start();
    const [stored] = resources.repositories.get('auth').images;
    stored.imageStatus = 'ARCHIVED';
    const [{ title, fix }] = await over(65);
    expect(title).toContain('Image auth:1.0 was archived');
    expect(fix).toContain(`update-image-storage-class --repository-name auth --image-id imageDigest=${digestOf(1)}`);
    stored.imageStatus = 'ACTIVATING';
    expect(await over(65)).toEqual([]);
    stored.imageStatus = 'ACTIVE';
    expect(await over(65)).toMatchObject([{ status: 'resolved' }]);
  });

  test('of the digest that a service runs counts, although its tag is fine', async () => {
    await start({ service: () => pinnedTo(watch.scope, 'auth', digestOf(1)) });
    resources.repositories.set('auth', { images: [image(1, []), image(2, ['1.0'])] });
    expect(await round()).toEqual([]);
    resources.repositories.set('auth', { images: [image(2, ['1.0'])] });
    expect(await round()).toEqual([missing('Image auth:1.0 is gone in the version that was deployed')]);
  });

  test('of a tag does not count for a service that runs its digest, and does for a job', async () => {
    const more = () => watch.scope.putSchedule('report', ecsTarget('auth'));
    await start({ service: () => pinnedTo(watch.scope, 'auth', digestOf(1)), more });
    resources.repositories.set('auth', { images: [image(1, [])] });
    expect(await round()).toEqual([missing('Image auth:1.0 does not exist', 'schedule report')]);
  });

  test('is one finding that names every launcher, of all five kinds', async () => {
    function more() {
      const { scope } = watch;
      scope.putPipe('jobs', pipe('auth', SIZES));
      scope.putRule('nightly', [ecsTarget('auth')]);
      scope.putRule('paused', [ecsTarget('auth')], { State: 'DISABLED' });
      scope.putSchedule('hourly', ecsTarget('auth'));
      scope.putStateMachine('load', workflow({ Work: runTaskState('auth') }));
    }
    await start({ more });
    resources.gone.add('subnet-1');
    const sent = await over(65);
    expect(linesOf(sent)).toEqual([missing('Subnet subnet-1 does not exist', '5 launchers')]);
    expect(sent[0].affected.map(({ name }) => name).sort()).toEqual(['auth', 'hourly', 'jobs', 'load', 'nightly']);
    expect(emailText(watch.alerts.at(-1))).toMatch(/Needed by .*pipe jobs/i);
  });

  test('of many things of one kind is one entry, with the fix of each', async () => {
    const names = times(12, (index) => `shop-${index}`);
    const more = () => names.forEach((name) => new RunningService(watch, name).deploy(provide(watch.scope, name)));
    await start({ more });
    names.forEach((name) => scheduleDeletion(`${name}-key`));
    const before = watch.alerts.length;
    const [entry, ...others] = entriesOf(await over(65));
    expect([entry.title, others, watch.alerts.length - before]).toEqual([
      '12 secrets were scheduled for deletion',
      [],
      1,
    ]);
    expect(entry.ownFixes).toHaveLength(12);
  });

  test('ends when nothing needs the thing any more', async () => {
    await start();
    resources.gone.add('/auth/url');
    await round();
    auth.deploy(provide(watch.scope, 'auth', withSecrets()));
    expect(await watch.sentRules()).toContain('reference-missing resolved');
    expect(await open()).toEqual([]);
  });
});

describe('a role', () => {
  const RULE_ROLE = { RoleArn: role('path/to/runner') };

  test.each([
    ['pipes', (scope) => scope.putPipe('job', pipe('auth', SIZES, RULE_ROLE))],
    ['events', (scope) => scope.putRule('job', [ecsTarget('auth', RULE_ROLE)])],
    ['scheduler', (scope) => scope.putSchedule('job', ecsTarget('auth', RULE_ROLE))],
    [
      'states',
      (scope) => scope.putStateMachine('job', workflow({ Work: runTaskState('auth') }), { roleArn: role('runner') }),
    ],
  ])('of a launcher must trust %s', async (service, put) => {
    await start({ more: () => put(watch.scope) });
    resources.roles.set('runner', trusting(service));
    expect(await round()).toEqual([]);
    resources.roles.set('runner', trusting('ecs-tasks'));
    expect(await round()).toEqual([expect.stringContaining(`Role runner does not trust ${service}.amazonaws.com`)]);
  });

  test("that an override names is checked in place of the definition's", async () => {
    const Input = JSON.stringify({ taskRoleArn: role('special') });
    await start({ more: () => watch.scope.putRule('job', [ecsTarget('auth', { Input })]) });
    resources.gone.add('special').add('auth-task');
    expect((await round()).sort()).toEqual([
      missing('Role auth-task does not exist'),
      expect.stringMatching(/Role special does not exist: rule job/),
    ]);
  });
});

describe('no false alarm', () => {
  const OTHER = { account: '444455556666', region: 'us-east-1' };

  test.each([
    ["another account's image", { image: '444455556666.dkr.ecr.us-east-1.amazonaws.com/lost:1' }],
    ['a public image', { image: 'public.ecr.aws/lost/lost:1' }],
    ["another account's secret", withSecrets(secretArn('lost', '-AbCdEf', OTHER))],
    ["another account's parameter", withSecrets('arn:aws:ssm:us-east-1:444455556666:parameter/lost')],
    ['a JSON key', withSecrets(`${secretArn('auth-key')}:lost::`)],
    ['a partial ARN', withSecrets(secretArn('auth-key', ''))],
    ['a public parameter', withSecrets('/aws/service/lost', '/aws/reference/secretsmanager/lost')],
    ["a parameter's version", withSecrets('/auth/url:3', 'arn:aws:ssm:us-east-1:111122223333:parameter/auth/url')],
    ['a log group that ECS makes', logsTo('lost', { 'awslogs-create-group': 'true' })],
  ])('for %s', async (_, container) => {
    await start({ container });
    for (const name of ['lost', '/lost', '/aws/service/lost', '/aws/reference/secretsmanager/lost']) {
      resources.gone.add(name);
    }
    expect(await round()).toEqual([]);
  });

  test.each(['docker-hub', 'ROOT'])('for an image behind the pull-through cache %s', async (prefix) => {
    await start({ container: { image: `${REGISTRY}/docker-hub/nginx:1` } });
    resources.gone.add('docker-hub/nginx');
    resources.cachePrefixes.push(prefix);
    expect(await round()).toEqual([]);
    resources.cachePrefixes[0] = 'docker';
    expect(await round()).toHaveLength(1);
  });

  test('for a parameter that follows empty pages', async () => {
    await start();
    resources.parameters.clear();
    for (const name of [...times(160, (index) => `/other/${index}`), '/auth/url']) resources.parameters.add(name);
    expect(await round()).toEqual([]);
  });

  test('for a log group whose name another starts with, and the other hides no loss', async () => {
    await start({ more: () => watch.scope.resources.logGroups.add('/ecs/auth-old') });
    expect(await round()).toEqual([]);
    resources.gone.add('/ecs/auth');
    expect(await round()).toHaveLength(1);
  });

  test('for an image that is on its way to a new revision, unless it never comes', async () => {
    await start();
    const deploy = (tag) => auth.deploy(provide(watch.scope, 'auth', { image: `${REGISTRY}/auth:${tag}` }));
    deploy('2.0');
    expect(await over(25)).toEqual([]);
    resources.repositories.get('auth').images.push(image(2, ['2.0']));
    expect(await round()).toEqual([]);
    deploy('3.0');
    expect(linesOf(await over(35))).toEqual([missing('Image auth:3.0 does not exist')]);
  });

  test('for something that a deploy deletes and makes again', async () => {
    await start();
    let sent = [];
    for (let scan = 0; scan < 26; scan++) {
      resources.gone[scan % 2 === 0 ? 'add' : 'delete']('auth-task');
      sent = [...sent, ...(await watch.tick())];
    }
    expect(sent).toEqual([]);
  });

  test('for a launcher that is switched off', async () => {
    await start();
    auth.run(0, 0);
    await watch.tick();
    resources.gone.add('auth-key');
    expect(await round()).toEqual([]);
  });

  const errorOf = (code, status) => (action) => isReferenceRead(action) && new AwsError(code, code, status);

  test.each([
    ['a denial', () => (watch.fault = errorOf('AccessDeniedException', 403))],
    ['a throttle', () => (watch.fault = errorOf('ThrottlingException', 400))],
    ['a fault of the service', () => (watch.fault = errorOf('InternalError', 500))],
    ['an empty answer', () => (watch.tamper = (action, answer) => (isReferenceRead(action) ? {} : answer))],
  ])('and no all-clear for %s, which is told instead', async (_, spoil) => {
    await start();
    resources.gone.add('auth-key');
    await round();
    spoil();
    expect((await over(130)).map(({ rule }) => rule)).toEqual(['scan-incomplete']);
    expect(await open()).toContain(missing('Secret auth-key does not exist'));
  });
});

describe('it is looked for at once', () => {
  test('when a new revision names it', async () => {
    await start();
    resources.gone.add('/auth/mistyped');
    auth.roll(provide(watch.scope, 'auth', withSecrets('/auth/mistyped')));
    expect(await watch.sentRules()).not.toContain('reference-missing');
    expect(await watch.sentRules()).toEqual(['reference-missing']);
  });

  test('when a launcher can first be read after the round has ended', async () => {
    await start({ more: () => (watch.fault = (action) => action === 'ecs:ListServices' && failed(action)) });
    resources.gone.add('sg-1');
    await over(10);
    watch.fault = () => false;
    expect(linesOf(await over(10))).toContain(missing('Security group sg-1 does not exist'));
  });

  test('when a launcher can be read again, after a round that saw the loss without it', async () => {
    await start();
    resources.gone.add('sg-1');
    watch.fault = (action) => action === 'ecs:ListServices' && failed(action);
    await over(65);
    watch.fault = () => false;
    expect(linesOf(await over(10))).toContain(missing('Security group sg-1 does not exist'));
  });

  test('when a launcher is given another security group', async () => {
    await start({ more: () => watch.scope.putService('site', 'auth:1') });
    resources.gone.add('sg-1x');
    const awsvpcConfiguration = { subnets: ['subnet-1'], securityGroups: ['sg-1x'] };
    watch.scope.putService('site', 'auth:1', { networkConfiguration: { awsvpcConfiguration } });
    expect(linesOf(await over(10))).toContain(missing('Security group sg-1x does not exist', 'service site'));
  });

  test('when tasks cannot start, and that is one entry in one message', async () => {
    await start();
    scheduleDeletion('auth-key');
    auth.run(0).stop(3, NO_SECRET);
    const before = watch.alerts.length;
    const [entry, ...others] = entriesOf(await watch.tick());
    expect(entry.title).toBe('auth:1 cannot start: the secret auth-key was scheduled for deletion');
    expect(entry.fix).toContain('restore-secret');
    expect(subjectLine(watch.alerts.at(-1))).toMatch(/: auth cannot start: its secret was scheduled for deletion$/);
    expect([entry.rules, others, watch.alerts.length - before]).toEqual([
      ['revision-failing', 'reference-missing'],
      [],
      1,
    ]);
    expect(await watch.sentOver(14, () => auth.stop(3, NO_SECRET))).toEqual([]);
  });

  test('when an event tells of a task that cannot start', async () => {
    await start();
    resources.repositories.get('auth').images.length = 0;
    const tasks = times(3, () => watch.scope.stopTask('auth', 1, { ...CANNOT_PULL, ...byService('auth') }));
    const subjects = tasks.map(({ taskArn, clusterArn, taskDefinitionArn }) => ({
      type: 'task',
      task: taskArn,
      cluster: clusterArn,
      definition: taskDefinitionArn,
    }));
    const before = watch.alerts.length;
    const entries = entriesOf(await watch.hint(...subjects));
    expect(entries.map(({ title }) => title)).toEqual(['auth:1 cannot start: the image auth:1.0 does not exist']);
    expect([entries[0].rules.length, watch.alerts.length - before]).toEqual([2, 1]);
  });

  test('when the tasks of several services cannot start, and that is one entry too', async () => {
    let site;
    const more = () =>
      (site = new RunningService(watch, 'site').deploy(definition(withSecrets(secretArn('auth-key')))));
    await start({ more });
    scheduleDeletion('auth-key');
    for (const service of [auth, site]) service.run(0).stop(3, NO_SECRET);
    const [entry, ...others] = entriesOf(await watch.tick());
    expect(others).toEqual([]);
    expect(entry.title).toBe('Secret auth-key was scheduled for deletion: 2 launchers can start no new task');
    expect(entry.evidence[0]).toMatch(/^Already failing: (auth:1, site:1|site:1, auth:1)\.$/);
  });

  test('when ECS can make no task, and the shortfall names it', async () => {
    await start();
    resources.gone.add('auth-task');
    auth.run(0).say("failed to launch a task with (error ECS was unable to assume the role 'auth-task').");
    expect(linesOf(await watch.tick())).toEqual([missing('Role auth-task does not exist')]);
    expect(linesOf(await over(20))).toEqual([
      'critical: Service auth runs 0 of 3 tasks: the role auth-task does not exist',
    ]);
  });

  test('but is not blamed for a crash', async () => {
    await start();
    resources.gone.add('/auth/url');
    auth.stop(3, CRASH);
    expect(linesOf(await watch.tick())).toEqual(['critical: auth:1 keeps crashing']);
  });
});

describe('the reads', () => {
  async function readsOver(milliseconds) {
    const reads = [];
    for (let passed = 0; passed < milliseconds; passed += 5 * MINUTE) {
      await watch.tick();
      reads.push(watch.calls.filter(isReferenceRead));
    }
    return reads;
  }

  test('come once an hour', async () => {
    await start();
    expect((await readsOver(3 * HOUR)).filter(({ length }) => length > 0)).toHaveLength(3);
  });

  test('are one for each repository, and a few for everything else', async () => {
    const more = () =>
      times(60, (n) => new RunningService(watch, `shop-${n}`).deploy(provide(watch.scope, `shop-${n}`)));
    await start({ more });
    const reads = (await readsOver(HOUR)).flat();
    expect(reads.filter((action) => action === 'ecr:DescribeImages')).toHaveLength(61);
    expect(reads.filter((action) => !action.startsWith('ecr:')).length).toBeLessThanOrEqual(10);
  });

  test('are spread over as many scans as the pace needs, and reach every launcher', async () => {
    const more = () =>
      times(49, (n) => new RunningService(watch, `shop-${n}`).deploy(provide(watch.scope, `shop-${n}`)));
    await start({ more, settings: { readsPerSecond: 1 } });
    await readsOver(HOUR - 5 * MINUTE);
    const looks = (await readsOver(HOUR)).map(
      (reads) => reads.filter((action) => action === 'ecr:DescribeImages').length,
    );
    expect(looks.filter(Boolean)).toEqual([20, 20, 10]);
  });

  test('go on past their time to the end of a long list of parameters', async () => {
    await start();
    times(15_000, (n) => resources.parameters.add(`/other/${n}`));
    watch.secondsPerScan = 195;
    resources.gone.add('/auth/url');
    expect(linesOf(await over(70))).toEqual([missing('Parameter /auth/url does not exist')]);
  });

  test('say so when the parameters are too many to list', async () => {
    await start();
    times(40_000, (n) => resources.parameters.add(`/other/${n}`));
    watch.secondsPerScan = 195;
    expect(await over(120)).toMatchObject([{ rule: 'scan-incomplete', title: expect.stringContaining('out of time') }]);
  });

  test('that are tried again leave out lifecycle rules that were not due', async () => {
    await start();
    watch.fault = (action) => action === 'ecr:DescribeImages' && failed(action);
    expect((await readsOver(HOUR)).flat()).toContain('ecr:DescribeImages');
    watch.fault = () => false;
    await watch.tick();
    expect(watch.calls).toContain('ecr:DescribeImages');
    expect(watch.calls).not.toContain('ecr:GetLifecyclePolicy');
  });

  test('are not made with both rules off', async () => {
    await start({ settings: { rules: { 'reference-missing': 'off', 'image-expiring': 'off' } } });
    expect(watch.calls.filter(isReferenceRead)).toEqual([]);
    auth.stop(3, NO_SECRET);
    expect((await readsOver(2 * HOUR)).flat()).toEqual([]);
  });

  test('are only those of images with reference-missing off', async () => {
    await start({ settings: { rules: { 'reference-missing': 'off' } } });
    expect(new Set((await readsOver(2 * HOUR)).flat().map((action) => action.split(':')[0]))).toEqual(new Set(['ecr']));
  });
});
