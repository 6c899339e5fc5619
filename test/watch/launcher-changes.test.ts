import { DAY } from '../../core/util/time';
import { definition, ecsTarget, memoryInput, pipe, SECRET, SIZES, ZEROS } from '../support/builders';
import { failed, Timeline } from '../support/timeline';

const DAYS = 24 * 60;
const PUBLIC = { awsvpcConfiguration: { subnets: ['subnet-1'], assignPublicIp: 'ENABLED' } };
const command = (...words) => JSON.stringify({ containerOverrides: [{ name: 'app', command: words }] });

let watch, scope;

/** Everything is sent, so that a quiet change can be told from none. */
async function start(setUp = () => undefined, settings = {}) {
  watch = new Timeline({
    minSeverity: 'info',
    rules: { 'revision-changed': 'off', 'target-stale-revision': 'off' },
    ...settings,
  });
  scope = watch.scope;
  scope.register('web', definition());
  scope.register('other', definition());
  scope.putService('web', 'web:1');
  setUp();
  await watch.tick();
}

const sent = async (minutes) =>
  (await watch.tick(minutes)).map(
    ({ status, severity, title }) => `${status === 'firing' ? severity : status} ${title}`,
  );
const removeService = (name) => scope.services.delete(scope.arn('ecs', `service/main/${name}`));

test('the first sight of a launcher tells nothing, and nor does an unchanged one', async () => {
  await start();
  expect(watch.alerts.flatMap(({ findings }) => findings)).toEqual([]);
  scope.putService('web', 'web:1', { desiredCount: 7 });
  expect(await sent()).toEqual([]);
});

test('a change is sent once, and each later one under an id of its own', async () => {
  await start();
  const findings = [];
  for (const settings of [{ networkConfiguration: PUBLIC }, {}, { networkConfiguration: PUBLIC }]) {
    scope.putService('web', 'web:1', settings);
    findings.push(...(await watch.tick()), ...(await watch.tick()));
  }
  expect(findings.map(({ severity }) => severity)).toEqual(['warning', 'warning', 'warning']);
  expect(new Set(findings.map(({ id }) => id)).size).toBe(3);
  expect(findings[0].changes).toMatchObject([{ path: 'network.assignPublicIp', after: 'ENABLED' }]);
});

test('a rule that loses an argument is a warning that shows and stores no value', async () => {
  await start(() => scope.putRule('purge', [ecsTarget('web', { Input: command('purge', '--dry-run', SECRET) })]));
  scope.putRule('purge', [ecsTarget('web', { Input: command('purge', SECRET) })]);
  const [finding] = await watch.tick();
  expect(finding).toMatchObject({
    severity: 'warning',
    changes: [{ path: expect.stringMatching(/command$/), hidden: true }],
  });
  expect(JSON.stringify([finding, ...watch.rows.values()])).not.toMatch(new RegExp(`${SECRET}|dry-run`));
});

describe('a stop', () => {
  const scale = (desiredCount, minutes) => (scope.putService('web', 'web:1', { desiredCount }), sent(minutes));
  const STOPPED = 'Service web was scaled to zero';

  test.each([
    ['at the same time the next day', 10 * 60, DAYS, 'info'],
    ['25 minutes earlier a week later', 60, 7 * DAYS - 25, 'info'],
    ['40 minutes later the next day', 10 * 60, DAYS + 40, 'warning'],
    ['at the same time 9 days later', 10 * 60, 9 * DAYS, 'warning'],
    ['at the same time 6 days after five minutes of maintenance', 5, 6 * DAYS, 'warning'],
  ])('%s', async (_, minutesOff, minutesBetween, severity) => {
    await start();
    expect(await scale(0)).toEqual([`warning ${STOPPED}`]);
    expect(await scale(2, minutesOff)).toEqual(['info Service web was scaled up from zero']);
    expect(await scale(0, minutesBetween - minutesOff)).toEqual([`${severity} ${STOPPED}`]);
  });

  test('is a habit after three in 8 days, for any kind of launcher', async () => {
    await start(() => scope.putSchedule('backup', ecsTarget('web')), { minSeverity: 'warning' });
    const toggle = (scan) =>
      scope.putSchedule('backup', ecsTarget('web'), { State: scan % 2 ? 'ENABLED' : 'DISABLED' });
    expect(await watch.sentOver(20, toggle)).toHaveLength(3);
  });

  test('that is a habit does not cover another change, nor a deletion', async () => {
    await start();
    for (let night = 0; night < 3; night++) await scale(0).then(() => scale(2));
    scope.putService('web', 'web:1', { desiredCount: 0, platformVersion: '1.3.0' });
    expect(await sent()).toEqual([`warning ${STOPPED} and changed`]);
    removeService('web');
    expect(await sent()).toEqual(['warning Service web was deleted']);
  });
});

describe('a new launcher', () => {
  test('that overrides a role is a warning which names the role', async () => {
    await start();
    const taskRoleArn = 'arn:aws:iam::111122223333:role/Admin';
    scope.putRule('job', [ecsTarget('web', { Input: JSON.stringify({ taskRoleArn }) })]);
    expect(await watch.tick()).toMatchObject([{ severity: 'warning', changes: [{ after: taskRoleArn }] }]);
  });

  test('is seen although the settings are deployed just after it', async () => {
    await start();
    scope.putService('shop', 'web:1');
    watch.settings = { ...watch.settings, reveal: ['LOG_LEVEL'] };
    expect(await sent()).toEqual(['info Service shop is new']);
  });

  test('is not one that a change of the families only brought into view', async () => {
    await start(() => scope.putService('shop', 'other:1'), { families: { exclude: ['other'] } });
    watch.settings = { ...watch.settings, families: undefined };
    expect(await sent()).toEqual([]);
  });
});

describe('a launcher that is deleted and made again', () => {
  beforeEach(async () => {
    await start();
    removeService('web');
    await watch.tick();
  });

  test('within a day is compared with what it was', async () => {
    await watch.sentOver(2);
    scope.putService('web', 'web:1', { networkConfiguration: PUBLIC });
    expect(await watch.tick(20 * 60)).toMatchObject([
      { severity: 'warning', changes: [{ path: 'network.assignPublicIp' }] },
    ]);
    expect(await watch.sentOver(2)).toEqual([]);
  });

  test('just as it was is info', async () => {
    scope.putService('web', 'web:1');
    expect(await sent()).toEqual(['info Service web was made again']);
  });

  test('after a day is new, and its row has gone meanwhile at no cost in reads', async () => {
    await watch.tick();
    expect(watch.count('ecs:DescribeServices')).toBe(0);
    await watch.tick(DAYS);
    expect([...watch.rows.keys()].join()).not.toContain('launcher#');
    scope.putService('web', 'web:1', { networkConfiguration: PUBLIC });
    expect(await sent()).toEqual(['info Service web is new']);
  });
});

test('a one-time schedule may change its time in silence, but not what it runs', async () => {
  const put = (day, Input) =>
    scope.putSchedule('once', ecsTarget('web', { Input }), { ScheduleExpression: `at(2099-01-0${day}T00:00:00)` });
  await start(() => put(1, command('a')));
  put(2, command('a'));
  expect(await sent()).toEqual(['info Schedule once changed']);
  put(2, command('b'));
  expect(await sent()).toEqual(['warning Schedule once changed']);
});

test('moving forward is info; going back, or to another family, is a warning for the family that it ran', async () => {
  await start(() => scope.putSchedule('report', ecsTarget('web:1')));
  scope.register('web', definition({ image: 'example/app:2' }), { keep: true });
  const point = (reference) => scope.putSchedule('report', ecsTarget(reference));
  point('web:2');
  expect(await sent()).toEqual(['info Schedule report moved forward in its family']);
  point(scope.revisionArn('web', 2));
  expect(await sent()).toEqual([]);
  point('web');
  expect(await sent()).toEqual(['info Schedule report moved forward in its family']);
  point('web:1');
  expect(await sent()).toEqual(['warning Schedule report went back to an older revision']);
  point('other');
  expect(await watch.tick()).toMatchObject([
    { severity: 'warning', family: 'web', changes: [{ before: 'web:1', after: 'other' }] },
  ]);
});

test('a launcher that is pointed at a family that is not watched is reported once', async () => {
  await start(undefined, { families: { exclude: ['other'] } });
  scope.putService('web', 'other:1');
  expect(await sent()).toEqual(['warning Service web was pointed at another family']);
  expect(await watch.sentOver(3)).toEqual([]);
});

describe('a deletion', () => {
  test('is a warning, however young the launcher', async () => {
    await start(() => scope.putService('preview', 'web:1', { createdAt: (watch.clock.now() - DAY) / 1000 }));
    removeService('web');
    removeService('preview');
    expect((await sent()).sort()).toEqual(['warning Service preview was deleted', 'warning Service web was deleted']);
    expect(await watch.sentOver(2)).toEqual([]);
  });

  test('is a warning for a rule that only a change of the settings brought into view', async () => {
    await start(() => scope.putRule('job', [ecsTarget('web')]), { skipLaunchers: [{ kind: 'rule' }] });
    watch.settings = { minSeverity: 'info' };
    expect(await sent()).toEqual([]);
    scope.rules.length = 0;
    expect(await sent()).toEqual(['warning Rule job (target task) was deleted']);
  });

  test('of a schedule is quiet only if it had no run left', async () => {
    const endingIn = (days) => ({
      ScheduleExpression: 'rate(1 day)',
      ActionAfterCompletion: 'DELETE',
      EndDate: (watch.clock.now() + days * DAY) / 1000,
    });
    await start(
      () => {
        scope.putSchedule('once', ecsTarget('web'), { ScheduleExpression: 'at(2099-01-01T00:00:00)' });
        scope.putSchedule('finished', ecsTarget('web'), endingIn(0.5));
        scope.putSchedule('unfinished', ecsTarget('web'), endingIn(300));
      },
      { minSeverity: 'warning' },
    );
    scope.schedules.length = 0;
    expect(await sent()).toEqual(['warning Schedule unfinished was deleted']);
  });

  test('is not inferred from a failed read', async () => {
    await start(undefined, { minSeverity: 'warning', rules: { 'scan-incomplete': 'off' } });
    watch.fault = (action) => action.includes('Services') && failed(action);
    expect(await watch.sentOver(3)).toEqual([]);
  });
});

describe('a change that opens or resolves a condition', () => {
  beforeEach(() => start(() => scope.putPipe('jobs', pipe('web', SIZES)), { minSeverity: 'warning' }));

  test('leaves the word to it', async () => {
    scope.putPipe('jobs', pipe('web', ZEROS));
    expect(await watch.sentRules()).toEqual(['override-zero-cpu', 'override-zero-memory']);
    scope.putPipe('jobs', pipe('web', SIZES));
    expect(await watch.sentRules()).toEqual(['override-zero-cpu resolved', 'override-zero-memory resolved']);
  });

  test('still shows the fields that the condition is not about', async () => {
    scope.putPipe('jobs', pipe('web', ZEROS));
    await watch.tick();
    scope.putPipe('jobs', pipe('web', { ...SIZES, Command: ['drop'] }));
    expect(await watch.sentRules()).toContain('launcher-changed');
  });

  test('is a warning if it cuts one size while it zeroes another', async () => {
    scope.putPipe('jobs', pipe('web', { ...SIZES, Cpu: 0, Memory: 1024 }));
    expect(await watch.sentRules()).toEqual(['launcher-changed', 'override-zero-cpu']);
  });

  test('is a warning if the condition is muted, since then nothing else is sent', async () => {
    watch.mutes = [{ resource: 'jobs', rule: 'override-zero-memory' }];
    scope.putPipe('jobs', pipe('web', { ...SIZES, Memory: 0 }));
    expect(await watch.sentRules()).toEqual(['launcher-changed']);
  });

  test.each([
    ['with its resolution', [], ['launcher-changed', 'override-zero-memory resolved']],
    ['under a mute', [{ resource: 'jobs', rule: 'override-zero-memory' }], ['launcher-changed']],
  ])('never stands in for a deletion, which is sent %s', async (_, mutes, expected) => {
    scope.putPipe('jobs', pipe('web', { ...SIZES, Memory: 0 }));
    await watch.tick();
    watch.mutes = mutes;
    scope.pipes.clear();
    expect(await watch.sentRules()).toEqual(expected);
  });

  test('is still a warning if it changes a role too', async () => {
    scope.putPipe('jobs', pipe('web', { ...SIZES, Memory: 0 }, { RoleArn: 'arn:aws:iam::111122223333:role/Admin' }));
    expect(await watch.sentRules()).toEqual(['launcher-changed', 'override-zero-memory']);
  });
});

test('a read that is older than the last one is no change, unless it stays', async () => {
  await start(() => scope.putPipe('jobs', pipe('web', SIZES)));
  const stale = scope.pipes.get('jobs');
  scope.putPipe('jobs', pipe('web', { ...SIZES, Memory: 1024 }));
  const fresh = scope.pipes.get('jobs');
  expect(await sent()).toEqual(['warning Pipe jobs changed']);
  expect(await watch.sentOver(4, (scan) => scope.pipes.set('jobs', scan % 2 ? fresh : stale))).toEqual([]);
  expect(await watch.sentOver(3, () => scope.pipes.set('jobs', stale))).toEqual(['launcher-changed']);
});

test('while SNS is down, changes wait in a row of bounded size, and the last one is not lost', async () => {
  await start(undefined, { minSeverity: 'warning', rules: { 'scan-incomplete': 'off' } });
  watch.fault = (action) => action === 'sns:Publish' && new Error('down');
  const subnets = (scan) => ({ awsvpcConfiguration: { subnets: [`subnet-${scan}-${'x'.repeat(280)}`] } });
  await watch.sentOver(120, (scan) => scope.putService('web', 'web:1', { networkConfiguration: subnets(scan) }));
  expect(Math.max(...[...watch.rows.values()].map(({ data }) => data.length))).toBeLessThan(105_000);
  watch.fault = () => false;
  expect(JSON.stringify([await watch.tick(), await watch.tick()])).toContain('subnet-119-');
});

describe('override-masks-change', () => {
  const resize = (memory) => scope.register('web', definition({ memory }), { keep: true });
  const warnings = { minSeverity: 'warning' };

  test('is sent once when a launcher that follows the family restates the old size', async () => {
    await start(() => scope.putPipe('jobs', pipe('web', SIZES)), warnings);
    resize(3072);
    expect(await watch.tick()).toMatchObject([
      { rule: 'override-masks-change', changes: [{ before: 2048, after: 3072 }] },
    ]);
    resize(4096);
    expect(await watch.sentOver(2)).toEqual([]);
  });

  test('waits until a pinned launcher is moved', async () => {
    const pin = (reference) => scope.putRule('job', [ecsTarget(reference, { Input: memoryInput(2048) })]);
    await start(() => pin('web:1'), warnings);
    resize(3072);
    expect(await watch.sentRules()).toEqual([]);
    pin('web:2');
    expect(await watch.sentRules()).toEqual(['override-masks-change']);
  });

  test('outlasts a scan in which the family has no ACTIVE revision', async () => {
    await start(() => scope.putPipe('jobs', pipe('web', SIZES)), warnings);
    scope.putService('web', 'other:1');
    scope.deregister('web', 1);
    await watch.tick();
    resize(3072);
    expect(await watch.sentRules()).toEqual(['override-masks-change']);
  });

  test('is not raised by an override that never matched, or that is updated with the definition', async () => {
    const setUp = () => {
      scope.putPipe('small', pipe('web', { ...SIZES, Memory: 512 }));
      scope.putPipe('jobs', pipe('web', SIZES));
    };
    await start(setUp, warnings);
    resize(3072);
    scope.putPipe('jobs', pipe('web', { ...SIZES, Memory: 3072 }));
    expect(await watch.sentRules()).toEqual(['launcher-changed']);
  });
});

test("the order of Service Connect's services is no change, but the loss of one is", async () => {
  const connect = (...names) => {
    const serviceConnectConfiguration = { enabled: true, services: names.map((portName) => ({ portName })) };
    scope.putService('web', 'mesh:1', { deployments: [{ status: 'PRIMARY', serviceConnectConfiguration }] });
  };
  await start(() => {
    const portMappings = ['http', 'grpc'].map((name, index) => ({ name, containerPort: 8080 + index }));
    scope.register('mesh', definition({ portMappings }));
    connect('http', 'grpc');
  });
  connect('grpc', 'http');
  expect(await sent()).toEqual([]);
  connect('grpc');
  expect(await sent()).toEqual(['warning Service web changed']);
});
