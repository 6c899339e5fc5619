// The built `drift` command, against the stand-in.
import { Cloud, isDefinitionRead } from '../stand-in/cloud';
import { AwsError } from '../stand-in/errors';
import { definition, ecsTarget, NOISE, runTaskState, SECRET, times, workflow } from '../support/builders';
import { useScratch } from '../support/checking';
import { arn, FAMILIES, fill, revisionArn, ROLE } from './account';
import {
  pulumiClassic,
  pulumiNative,
  shownState,
  stackExport,
  storedState,
  terraformClassic,
  terraformNative,
} from './states';

const scratch = useScratch();

let cloud, scope;
beforeEach(async () => {
  cloud = await new Cloud().start();
  scope = cloud.scope();
  fill(scope);
});
afterEach(() => cloud.stop());

const command = (args, options) => scratch.command(['drift', ...args], { endpoint: cloud.url, ...options });

async function drift(state = storedState(terraformClassic()), flags = []) {
  const { status, out, err } = await command([scratch.save('state.json', state), '--format', 'json', ...flags]);
  if (out === '') throw new Error(err);
  const report = JSON.parse(out);
  const drifted = report.findings.filter(({ rule }) => rule === 'resource-drifted');
  return { status, err, ...report, drifted };
}

const resourcesOf = (list) => list.map(({ resource }) => resource).sort();
const pathsOf = (findings) => findings.flatMap(({ changes = [] }) => changes.map(({ path }) => path)).sort();
const service = () => scope.services.get(arn('ecs', 'service/main/web'));
const pipeTask = () => scope.pipes.get('jobs').TargetParameters.EcsTaskParameters;
const markSensitive = (declared, keys) =>
  declared.map((one) => ({ ...one, sensitive: keys.filter((key) => key in one.values) }));

function deploy(container) {
  const number = scope.register('web', definition(container), { keep: true });
  service().taskDefinition = revisionArn('web', number);
}

function editEveryLauncher() {
  service().networkConfiguration.awsvpcConfiguration.assignPublicIp = 'ENABLED';
  pipeTask().Overrides.ContainerOverrides[0].Memory = 0;
  scope.rules[0].rule.State = 'DISABLED';
  scope.schedules[0].ScheduleExpression = 'rate(2 days)';
  const state = runTaskState(revisionArn('flow'), { Command: ['echo', `${SECRET}2`] });
  scope.putStateMachine('flow', workflow({ Run: state }), { roleArn: ROLE });
}

describe.each([
  ['a raw state', () => storedState(terraformClassic())],
  ['terraform show -json', () => shownState(terraformClassic())],
  ['a state of the awscc provider', () => storedState(terraformNative())],
  ['a Pulumi stack', () => stackExport(pulumiClassic())],
  ['a stack of aws-native', () => stackExport(pulumiNative())],
])('%s', (_, state) => {
  test('gives no finding for an account that matches it', async () => {
    const report = await drift(state());
    expect(report).toMatchObject({ status: 0, err: '', complete: true, findings: [], unjudged: [] });
    expect(report.notes).toEqual(['111122223333/us-east-1: 5 task definitions and 5 launchers declared.']);
  });

  test('names the setting that changed in each kind of launcher', async () => {
    editEveryLauncher();
    const { status, drifted } = await drift(state());
    expect(status).toBe(1);
    expect(pathsOf(drifted)).toEqual([
      'enabled',
      'network.assignPublicIp',
      'overrides.containerOverrides[app].command',
      'overrides.containerOverrides[app].memory',
      'schedule',
    ]);
  });

  test('reports each kind of launcher that was deleted', async () => {
    for (const kept of [scope.services, scope.pipes, scope.stateMachines]) kept.clear();
    for (const kept of [scope.rules, scope.schedules]) kept.pop();
    const { complete, drifted } = await drift(state());
    expect(complete).toBe(true);
    expect(drifted.map(({ title }) => title)).toEqual(times(5, () => expect.stringMatching(/ is gone$/)));
  });
});

describe('a declared definition', () => {
  test('has not drifted through autoscaling, a no-op deploy or a revision that nothing runs', async () => {
    service().desiredCount = 9;
    deploy(NOISE);
    scope.register('web', definition({ memory: 512 }), { keep: true });
    expect(await drift()).toMatchObject({ status: 0, findings: [], unjudged: [] });
  });

  test.each([
    ['a new image alone', { image: 'example/app:1.0.1' }, 'info', 0, 'image'],
    ['a smaller container', { memory: 512 }, 'warning', 1, 'memory'],
  ])('is reported once for %s', async (_, container, severity, status, field) => {
    deploy(container);
    const changes = [{ path: `containerDefinitions[app].${field}` }];
    expect(await drift()).toMatchObject({
      status,
      findings: [{ resource: 'aws_ecs_task_definition.web', severity, changes, affected: [{ name: 'web' }] }],
    });
  });

  test('is compared with the newest revision if no launcher runs it', async () => {
    scope.register('web', definition({ memory: 512 }), { keep: true });
    const { drifted } = await drift(storedState(terraformClassic().slice(0, 1)));
    expect(drifted).toMatchObject([{ title: 'web:2 differs from the declared web:1' }]);
  });

  test('is reported once it is deregistered or deleted', async () => {
    scope.deregister('jobs', 1);
    scope.delete('flow', 1);
    const { drifted } = await drift();
    expect(drifted.map(({ title }) => title).sort()).toEqual(['flow:1 is gone', 'jobs:1 was deregistered']);
  });

  test('may be in another state than its launcher', async () => {
    deploy({ memory: 512 });
    const declared = terraformClassic();
    const definitions = scratch.save('definitions.json', storedState(declared.slice(0, 5)));
    const alone = await drift(storedState(declared.slice(5)));
    expect(alone.drifted).toMatchObject([{ resource: 'aws_ecs_service.web', severity: 'warning' }]);
    const together = await drift(storedState(declared.slice(5)), [definitions]);
    expect(together.drifted).toMatchObject([{ resource: 'aws_ecs_task_definition.web', file: definitions }]);
  });
});

describe('a launcher', () => {
  test('is reported when it moves to another family, or is scaled to zero', async () => {
    pipeTask().TaskDefinitionArn = revisionArn('web');
    service().desiredCount = 0;
    expect((await drift()).drifted).toMatchObject([
      { resource: 'aws_ecs_service.web', title: 'Service web was scaled to zero' },
      { resource: 'aws_pipes_pipe.jobs', changes: [{ path: 'taskDefinition', before: 'jobs:1', after: 'web:1' }] },
    ]);
  });

  test('is reported when it was added to a declared rule', async () => {
    scope.rules[0].targets.push(ecsTarget(revisionArn('web'), { Id: 'extra' }));
    expect((await drift()).drifted).toMatchObject([
      { resource: 'aws_cloudwatch_event_rule.nightly', title: expect.stringMatching(/extra.* is not in the state/) },
    ]);
  });

  test('is reported for a setting that its state leaves out', async () => {
    const declared = pulumiClassic();
    delete declared.find(({ type }) => type.endsWith(':Service')).values.enableExecuteCommand;
    expect((await drift(stackExport(declared))).findings).toEqual([]);
    service().enableExecuteCommand = true;
    expect(pathsOf((await drift(stackExport(declared))).drifted)).toEqual(['enableExecuteCommand']);
  });

  test('gives no finding for a setting that is ignored', async () => {
    scope.schedules[0].ScheduleExpression = 'rate(2 days)';
    const config = scratch.save('settings.json', { ignore: [{ family: 'report', path: 'schedule' }] });
    const { findings, notes } = await drift(undefined, ['--config', config]);
    expect(findings).toEqual([]);
    expect(notes).toContain('aws_scheduler_schedule.report has changes that the settings ignore: schedule.');
  });
});

describe('what cannot be read', () => {
  const READS = [
    ['DescribeTaskDefinition', 'aws_ecs_task_definition.web'],
    ['DescribeServices', 'aws_ecs_service.web'],
    ['DescribePipe', 'aws_pipes_pipe.jobs'],
    ['ListTargetsByRule', 'aws_cloudwatch_event_target.nightly'],
    ['GetSchedule', 'aws_scheduler_schedule.report'],
    ['DescribeStateMachine', 'aws_sfn_state_machine.flow'],
  ];

  function expectUnjudged(report, resource) {
    expect(report).toMatchObject({ status: 2, complete: false, drifted: [] });
    expect(resourcesOf(report.unjudged)).toContain(resource);
    expect(report.err).not.toBe('');
  }

  test.each(READS)('is unjudged when %s is denied', async (denied, resource) => {
    cloud.fault = ({ action }) => action === denied && new AwsError('AccessDeniedException', 'no', 403);
    expectUnjudged(await drift(), resource);
  });

  test.each(READS)('is unjudged when the answer to %s is empty', async (spoilt, resource) => {
    cloud.spoil = ({ action }) => action === spoilt && 'empty';
    expectUnjudged(await drift(), resource);
  });

  test('is unjudged when it stays throttled', async () => {
    cloud.fault = ({ action }) => action === 'DescribePipe' && new AwsError('ThrottlingException', 'slow down', 429);
    expectUnjudged(await drift(), 'aws_pipes_pipe.jobs');
  }, 90_000);

  test('is unjudged in an account that cannot be entered, and is not looked for in this one', async () => {
    cloud.fault = ({ action }) => action === 'AssumeRole' && new AwsError('AccessDenied', 'no', 403);
    const report = await drift(
      JSON.stringify(storedState(terraformClassic())).replaceAll('111122223333', '444455556666'),
    );
    expectUnjudged(report, 'aws_ecs_service.web');
    expect(cloud.calls.filter((call) => call.service !== 'sts')).toEqual([]);
  });

  test('is unjudged when the state does not say where it is, until the flags do', async () => {
    const [web] = terraformClassic();
    delete web.values.arn;
    expectUnjudged(await drift(storedState([web])), 'aws_ecs_task_definition.web');
    expect(await drift(storedState([web]), ['--region', 'us-east-1'])).toMatchObject({ status: 0, unjudged: [] });
  });

  test('hides no drift elsewhere', async () => {
    editEveryLauncher();
    cloud.fault = ({ action }) => action === 'DescribePipe' && new AwsError('AccessDeniedException', 'no', 403);
    expect((await drift()).drifted).toHaveLength(4);
  });
});

test('each resource is read in the region of its ARN', async () => {
  const state = storedState(terraformClassic());
  const report = await drift(state, ['--region', 'eu-west-1']);
  expect(report).toMatchObject({ status: 0, findings: [], unjudged: [] });
});

describe('sensitive values', () => {
  const [IMAGE, SUBNET] = ['registry/hush-image:7', 'subnet-hush'];
  const KEYS = ['container_definitions', 'containerDefinitions', 'network_configuration', 'networkConfiguration'];
  const STATES = {
    raw: () => storedState(markSensitive(terraformClassic(), KEYS)),
    shown: () => shownState(markSensitive(terraformClassic(), KEYS)),
    pulumi: () => stackExport(markSensitive(pulumiClassic(), KEYS)),
  };

  test.each([
    ...['text', 'json', 'markdown', 'html', 'github'].map((format) => ['raw', format]),
    ['shown', 'json'],
    ['pulumi', 'json'],
  ])('of a %s state stay hidden as %s, even with --reveal', async (kind, format) => {
    deploy({ image: IMAGE, environment: [{ name: 'DB_PASSWORD', value: `${SECRET}2` }] });
    service().networkConfiguration.awsvpcConfiguration.subnets = [SUBNET];
    const file = scratch.save('state.json', STATES[kind]());
    const { status, out, err } = await command([file, '--format', format, '--reveal', '*']);
    expect(status).toBe(1);
    expect(out).toContain('network.subnets');
    expect(out + err).not.toMatch(new RegExp(`${SECRET}|hush|example/app|subnet-1`));
  });

  test('include what was added to a sensitive block', async () => {
    const declared = markSensitive(terraformClassic(), KEYS);
    declared.find(({ type }) => type === 'aws_ecs_service').values.network_configuration[0].security_groups = [];
    const { drifted } = await drift(storedState(declared));
    expect(drifted[0].changes).toEqual([{ path: 'network.securityGroups', kind: 'added', hidden: true }]);
  });

  test('are no drift in themselves, and a new image among them is still info', async () => {
    deploy({ image: 'example/app:1.0.1' });
    expect((await drift(STATES.raw())).findings).toMatchObject([{ severity: 'info', changes: [{ hidden: true }] }]);
  });

  test('that Pulumi has encrypted are unjudged, and no drift', async () => {
    const keys = [...KEYS, 'targetParameters', 'input', 'definition', 'scheduleExpression'];
    const report = await drift(stackExport(markSensitive(pulumiClassic(), keys), false));
    expect(report.findings).toEqual([]);
    expect(report.unjudged).toHaveLength(10);
    for (const { reason } of report.unjudged) expect(reason).toContain('encrypted');
  });
});

test('reads keep within the quota, once for each revision and with no listing', async () => {
  const [web] = terraformClassic();
  const more = times(70, (index) => {
    const family = `more-${index}`;
    scope.register(family, definition());
    return { ...web, name: family, values: { ...web.values, family, arn: revisionArn(family) } };
  });
  cloud.limitsReads = true;
  expect(await drift(storedState([...terraformClassic(), ...more]))).toMatchObject({ status: 0, findings: [] });
  expect(cloud.throttled).toBe(0);
  expect(cloud.calls.filter(isDefinitionRead)).toHaveLength(FAMILIES.length + more.length);
});

describe('the input', () => {
  test('may come from standard input, as PowerShell saves it', async () => {
    const input = Buffer.from(`\uFEFF${JSON.stringify(storedState(terraformClassic()))}\r\n`, 'utf16le');
    expect(await command(['-'], { input })).toMatchObject({ status: 0, out: expect.stringContaining('No findings') });
  });

  test('may have a comment, and numbers as text', async () => {
    const text = JSON.stringify(storedState(terraformClassic()), (_, value: unknown) =>
      typeof value === 'number' ? String(value) : value,
    );
    expect(await drift(`// production\n${text}`)).toMatchObject({ status: 0, findings: [], unjudged: [] });
  });

  test.each([
    ['an empty file', '', /is empty; save one/],
    ['a task definition', definition(), /this is not a state/],
    ['an old state', { version: 3, serial: 1, modules: [] }, /version 3, from before Terraform 0\.12.*upgrade/],
    ['an encrypted state', { encrypted_data: 'AAAA', encryption_version: 'v0' }, /is encrypted/],
    ["a backend's record", { version: 3, serial: 1, backend: { type: 's3' }, modules: [] }, /terraform state pull/],
    ['a state with nothing to compare', storedState([]), /check the workspace/],
  ])('is refused with its cause if it is %s', async (_, content, cause) => {
    const { status, out, err } = await command([scratch.save('bad.json', content)]);
    expect({ status, out }).toEqual({ status: 2, out: '' });
    expect(err).toMatch(cause);
  });

  test('leaves the report incomplete if one of several files is bad', async () => {
    editEveryLauncher();
    const report = await drift(undefined, [scratch.save('bad.json', '{"version": 4, "resou')]);
    expect(report).toMatchObject({ status: 2, complete: false, unread: [expect.stringContaining('bad.json')] });
    expect(report.drifted).toHaveLength(5);
  });
});
