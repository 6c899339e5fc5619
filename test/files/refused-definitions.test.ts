// The definitions that ECS refuses or never starts, each beside its healthy look-alikes.
import { SECRET, times } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { plan, registerInput, SECRET_ARN, template, withSecret } from '../support/refusals';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();

async function findingsOf(document, name = 'input.json') {
  const report = await check([scratch.save(name, document)]);
  expect(report.complete).toBe(true);
  expect(JSON.stringify(report)).not.toContain(SECRET);
  return report.findings;
}

const sized = (cpu, memory, task = {}) => registerInput({ cpu: 0, memory: 256 }, { cpu, memory, ...task });
const waiting = (condition, other = {}, containerName = 'init') =>
  registerInput({ dependsOn: [{ containerName, condition }] }, {}, [{ name: 'init', image: 'init:1', ...other }]);
const mounting = (sourceVolume, volumes) =>
  registerInput({ mountPoints: [{ sourceVolume, containerPath: '/data' }] }, { volumes });
const logging = (value, logDriver = 'awslogs') =>
  registerInput({ logConfiguration: { logDriver, options: { 'awslogs-create-group': value } } });
const secretFrom = (valueFrom) => registerInput(withSecret(valueFrom));
const WINDOWS = { runtimePlatform: { operatingSystemFamily: 'WINDOWS_SERVER_2022_CORE' } };
const EC2 = { requiresCompatibilities: ['EC2'] };

const ROUTER = { name: 'router', image: 'router:1', firelensConfiguration: { type: 'fluentbit' } };
const unsized = (other) => registerInput({}, { ...EC2, memory: null }, [{ name: 'init', image: 'init:1', ...other }]);

const REFUSED = [
  ['invalid-size', '"init" of web has no memory', unsized({})],
  ['invalid-log-option', 'no container uses the awsfirelens', registerInput({}, {}, [ROUTER])],
  ['invalid-size', '256 CPU units with 4096 MiB', sized('256', '4096')],
  ['invalid-size', '1024 CPU units with 1024 MiB', sized('1 vCPU', '1 GB')],
  ['invalid-size', '8192 CPU units with 17408 MiB', sized('8192', '17408')],
  ['invalid-size', '300 CPU units', sized('300', '512', { requiresCompatibilities: ['EC2', 'FARGATE'] })],
  ['invalid-size', 'does not offer on Windows', sized('512', '1024', WINDOWS)],
  ['invalid-size', '4097 MiB in a task of 4096', registerInput({ memory: 4097 })],
  ['invalid-size', '8192 MiB in a task of 4096', registerInput({ memory: 8192 }, EC2)],
  ['invalid-dependency', 'depends on "int"', waiting('START', {}, 'int')],
  ['invalid-dependency', 'waits for "init" to exit', waiting('SUCCESS')],
  ['invalid-dependency', 'an essential container', waiting('COMPLETE', { essential: true })],
  ['invalid-dependency', 'to be HEALTHY', waiting('HEALTHY')],
  ['missing-volume', 'mounts "data"', mounting('data')],
  ['missing-volume', 'mounts "Data"', mounting('Data', [{ name: 'data' }])],
  ['missing-execution-role', 'no execution role', registerInput(withSecret(SECRET_ARN), { executionRoleArn: null })],
  ['missing-execution-role', 'has secrets', registerInput(withSecret('/db/token'), { executionRoleArn: '' })],
  ['invalid-secret', '"DB_PASSWORD" both as a variable', registerInput(withSecret(SECRET_ARN, 'DB_PASSWORD'))],
  ['invalid-log-option', 'awslogs-create-group', logging('false')],
  ['invalid-log-option', 'other than "true"', logging(SECRET)],
];

const NEVER_STARTS = [
  ['invalid-secret', 'takes "TOKEN" from a malformed', secretFrom(`${SECRET_ARN}:${SECRET}`)],
  ['invalid-secret', 'takes "TOKEN" from', secretFrom(`${SECRET_ARN}:password:`)],
  ['invalid-secret', 'Secrets Manager ARN', secretFrom(`${SECRET_ARN}:password:::`)],
  [
    'invalid-secret',
    'takes "key"',
    registerInput({
      logConfiguration: { logDriver: 'splunk', secretOptions: [{ name: 'key', valueFrom: `${SECRET_ARN}:key` }] },
    }),
  ],
  ['invalid-image', 'ends in a colon', registerInput({ image: `user:${SECRET}@registry.example/app:` })],
];

const HEALTHY = [
  ['the smallest Fargate size', sized('256', '512')],
  ['the largest Fargate size', sized('32768', '249856')],
  ['sizes with units', sized('0.5 vCPU', '2GB')],
  ['an odd size on EC2', sized('300', '700', EC2)],
  ['a Windows size', sized('1024', '2048', WINDOWS)],
  ["a container with all of the task's memory", registerInput({ memory: 4096 })],
  ['a task on EC2 with no size', registerInput({}, { ...EC2, cpu: null, memory: null })],
  ['START on an essential container', waiting('START')],
  ['SUCCESS on a container that is not essential', waiting('SUCCESS', { essential: false })],
  ['HEALTHY with a check', waiting('HEALTHY', { healthCheck: { command: ['CMD', 'true'] } })],
  ['HEALTHY with a check that lacks CMD', waiting('HEALTHY', { healthCheck: { command: ['true'] } })],
  ['a declared volume', mounting('data', [{ name: 'data' }])],
  ['no secrets and no role', registerInput({ secrets: [] }, { executionRoleArn: null })],
  [
    'a variable and a secret of one name in two containers',
    registerInput({}, {}, [{ name: 'agent', image: 'agent:1', ...withSecret(SECRET_ARN, 'DB_PASSWORD') }]),
  ],
  ['a whole secret', secretFrom(SECRET_ARN)],
  ['a JSON key with both colons', secretFrom(`${SECRET_ARN}:password::`)],
  ['a version stage', secretFrom(`${SECRET_ARN}::AWSPREVIOUS:`)],
  ['too few fields, all empty', secretFrom(`${SECRET_ARN}::`)],
  ["a parameter's ARN", secretFrom('arn:aws:ssm:us-east-1:111122223333:parameter/db')],
  ['a log group that is created', logging('true')],
  ['a log group that is created, as AWS spells it', logging('True')],
  ["another driver's option", logging('false', 'awsfirelens')],
  ['a registry with a port, and no tag', registerInput({ image: 'registry.example:5000/app' })],
];

describe.each([
  ['register input', (body) => body],
  ['a template', template],
  ['a plan', plan],
])('in %s', (_, write) => {
  test.each([...REFUSED, ...NEVER_STARTS])('definition-%s: %s', async (rule, words, body) => {
    expect(await findingsOf(write(body))).toMatchObject([
      { rule: `definition-${rule}`, severity: 'critical', title: expect.stringContaining(words) },
    ]);
  });

  test.each(HEALTHY)('%s raises nothing', async (_, body) => {
    expect(await findingsOf(write(body))).toEqual([]);
  });
});

describe("in AWS's answer", () => {
  const taskDefinitionArn = 'arn:aws:ecs:us-east-1:111122223333:task-definition/web:3';
  const answer = (body) => ({ taskDefinition: { ...body, taskDefinitionArn, revision: 3, status: 'ACTIVE' } });

  test.each(REFUSED)('an edit after the download is definition-%s: %s', async (rule, _, body) => {
    expect(rulesOf(await findingsOf(answer(body).taskDefinition))).toEqual([`definition-${rule}`]);
  });

  test.each(['a.json', 'z.json'])('the edited copy is judged as %s, beside the download', async (name) => {
    const { taskDefinition: download } = answer(registerInput());
    const { taskDefinition: edited } = answer(registerInput(withSecret(SECRET_ARN, 'DB_PASSWORD')));
    scratch.save(`copies-${name}/download.json`, download);
    scratch.save(`copies-${name}/${name}`, edited);
    const { findings } = await check([`${scratch.path}/copies-${name}`]);
    expect(rulesOf(findings)).toEqual(['definition-invalid-secret']);
  });

  test.each(NEVER_STARTS)('definition-%s still holds: %s', async (rule, _, body) => {
    expect(rulesOf(await findingsOf(answer(body)))).toEqual([`definition-${rule}`]);
  });

  test('an unknown key is a new field', async () => {
    expect(await findingsOf(answer(registerInput({ warmPool: { size: 2 } }, { memry: '1' })))).toEqual([]);
  });
});

test('the fix for a size names the nearest ones that Fargate offers', async () => {
  const [{ fix }] = await findingsOf(sized('256', '4096'));
  expect(fix).toBe('give the task cpu "256" with memory "2048", or cpu "512" with memory "4096"');
});

describe.each([
  ["a template's parameter", { Ref: 'Parameter' }, template],
  ['a placeholder', '${VALUE}', (body) => body],
  ["a deploy tool's placeholder", '{{ must_env `VALUE` }}', (body) => body],
])('%s is no refusal', (_, value, write) => {
  test.each([
    ['a size', sized('256', value)],
    ["a container's memory", registerInput({ memory: value })],
    ['the name that is waited for', waiting('START', {}, value)],
    ["the other container's name", waiting('START', { name: value })],
    ['essential', waiting('SUCCESS', { essential: value })],
    ['a health check', waiting('HEALTHY', { healthCheck: value })],
    ['a mounted volume', mounting(value, [])],
    ["a volume's name", mounting('data', [{ name: value }])],
    ['the list of volumes', mounting('data', value)],
    ['the role', registerInput(withSecret(SECRET_ARN), { executionRoleArn: value })],
    ["a secret's ARN", secretFrom(value)],
    ['the log option', logging(value)],
    ['the image', registerInput({ image: value })],
  ])('as %s', async (_, body) => {
    const rules = rulesOf(await findingsOf(write(body)));
    expect(rules.filter((rule) => rule !== 'definition-unresolved-value')).toEqual([]);
  });
});

describe('a list in a template', () => {
  const secrets = withSecret(SECRET_ARN).secrets;
  const noRole = (container) => template(registerInput(container, { executionRoleArn: null }));

  test('whose only secret depends on a condition needs a role in that branch', async () => {
    const conditional = { 'Fn::If': ['HasSecret', secrets[0], { Ref: 'AWS::NoValue' }] };
    expect(await findingsOf(noRole({ secrets: [conditional] }))).toMatchObject([
      {
        rule: 'definition-missing-execution-role',
        evidence: expect.arrayContaining(['This applies when HasSecret is true.']),
      },
    ]);
  });

  test('may get the awaited container from a macro', async () => {
    const macro = { 'Fn::Transform': { Name: 'AWS::Include' } };
    const body = registerInput({ dependsOn: [{ containerName: 'init', condition: 'START' }] }, {}, [macro]);
    expect(await findingsOf(template(body))).toEqual([]);
  });
});

describe('in a plan', () => {
  test.each([
    ['execution_role_arn', registerInput(withSecret(SECRET_ARN), { executionRoleArn: null })],
    ['volume', mounting('data')],
    ['memory', sized('256', null)],
  ])('%s that is known only after apply raises nothing', async (attribute, body) => {
    expect(await findingsOf(plan(body, undefined, { after_unknown: { [attribute]: true } }))).toEqual([]);
  });

  test('a definition that stays as it is has been accepted', async () => {
    const unchanged = plan(sized('256', '4096'));
    const { change } = unchanged.resource_changes[0];
    Object.assign(change, { actions: ['no-op'], before: change.after });
    expect(await findingsOf(unchanged)).toEqual([]);
  });

  test('a sensitive size is not shown', async () => {
    const findings = await findingsOf(plan(sized('256', '7777'), undefined, { after_sensitive: { memory: true } }));
    expect(rulesOf(findings)).toEqual(['definition-invalid-size']);
    expect(JSON.stringify(findings)).not.toContain('7777');
  });

  test.each([
    ['definition-missing-volume', mounting(`${SECRET}-volume`, [])],
    ['definition-invalid-dependency', waiting('START', {}, `${SECRET}-container`)],
  ])('%s shows no value of sensitive containers', async (rule, body) => {
    const marks = { after_sensitive: { container_definitions: true } };
    expect(rulesOf(await findingsOf(plan(body, undefined, marks)))).toEqual([rule]);
  });
});

test.each([
  ['create', ['definition-invalid-size']],
  ['same', []],
])("a Pulumi preview's step %s, with a size that is not offered, raises %j", async (op, rules) => {
  const body = sized('256', '4096');
  const inputs = { ...body, containerDefinitions: JSON.stringify(body.containerDefinitions) };
  const type = 'aws:ecs/taskDefinition:TaskDefinition';
  const urn = `urn:pulumi:dev::shop::${type}::web`;
  const newState = { urn, type, custom: true, inputs };
  const oldState = op === 'same' ? { ...newState, outputs: inputs } : undefined;
  const preview = { steps: [{ op, urn, newState, oldState }], changeSummary: { [op]: 1 } };
  expect(rulesOf(await findingsOf(preview))).toEqual(rules);
});

test('a value that was written into a name is not shown', async () => {
  const name = `KEY=${SECRET}`;
  const body = registerInput({ name, environment: [{ name, value: '' }], ...withSecret(`${SECRET_ARN}:key`, name) });
  expect(rulesOf(await findingsOf(body))).toEqual(['definition-invalid-secret', 'definition-invalid-secret']);
});

describe('containers without their task', () => {
  test('say nothing of its role, sizes or volumes', async () => {
    const mountPoints = [{ sourceVolume: 'data', containerPath: '/data' }];
    const body = registerInput({ memory: 999_999, mountPoints, ...withSecret(SECRET_ARN) });
    expect(await findingsOf(body.containerDefinitions)).toEqual([]);
  });

  test('are all in sight in a list, but not when one stands alone', async () => {
    const containers = waiting('START', {}, 'proxy').containerDefinitions;
    expect(rulesOf(await findingsOf(containers))).toEqual(['definition-invalid-dependency']);
    expect(await findingsOf(containers[0])).toEqual([]);
  });
});

describe('definition-unknown-field', () => {
  test.each([
    ['move it into options', { logConfiguration: { logDriver: 'awslogs', 'awslogs-region': SECRET } }],
    ['move it into options', { logConfiguration: { logDriver: 'awslogs', mode: 'non-blocking' } }],
    ['remove it', { restartAlways: true }],
    ['rename it to environment', { enviroment: [{ name: 'KEY', value: SECRET }] }],
    ['move it into linuxParameters', { initProcessEnabled: true }],
    ['set it on the task', { networkMode: 'awsvpc' }],
  ])('says to %s', async (words, container) => {
    expect(await findingsOf(registerInput(container).containerDefinitions)).toMatchObject([
      { rule: 'definition-unknown-field', severity: 'warning', fix: expect.stringContaining(words) },
    ]);
  });

  test('finds a misspelt key of the task', async () => {
    const findings = await findingsOf(registerInput({}, { taskRole: 'app' }));
    expect(findings).toMatchObject([{ fix: 'rename it to taskRoleArn' }]);
  });

  test.each([
    ['a comment', registerInput({ _comment: 'the web server', '//': 'see the runbook' })],
    ['a key in another letter case', registerInput({ WorkingDirectory: '/app' })],
    ['an empty value', registerInput({ extras: [] })],
    ['a label or log option of any name', registerInput({ dockerLabels: { anything: 'goes' } })],
    ["a deploy tool's own setting", registerInput({}, { deployTimeout: 300 })],
  ])('passes over %s', async (_, body) => {
    expect(await findingsOf(body)).toEqual([]);
  });
});

test('of very many faults the first are given, and the rest counted', async () => {
  const broken = times(100, (index) => ({ name: `c${index}`, image: 'app:' }));
  const findings = await findingsOf(registerInput({}, {}, broken));
  expect(findings).toHaveLength(20);
  expect(findings.flatMap(({ evidence }) => evidence)).toContain('80 more findings of this rule did not fit.');
});

test.each([
  ['a reservation alone', unsized({ memoryReservation: 64 })],
  ['a bare list without memory', [{ name: 'app', image: 'app:1' }]],
  ['a router that is used', registerInput({ logConfiguration: { logDriver: 'awsfirelens' } }, {}, [ROUTER])],
  ['a router in a list of its own', [ROUTER]],
])('%s is healthy', async (_, document) => {
  expect(await findingsOf(document)).toEqual([]);
});

test.each([
  [[`curl -f localhost/${SECRET} || exit 1`], ['definition-invalid-health-check']],
  [['CMD-SHELL curl -f localhost'], ['definition-invalid-health-check']],
  [['CMD-SHELL,curl -f localhost'], ['definition-invalid-health-check']],
  [['curl -f localhost:${PORT}'], ['definition-invalid-health-check']],
  [['CMD-SHELL', 'curl -f localhost'], []],
  [['/healthcheck'], []],
  [['{{ health_check }}'], []],
])('the health check %j raises %j', async (command, rules) => {
  const body = registerInput({ healthCheck: { command } });
  for (const document of [body, body.containerDefinitions, template(body), plan(body)]) {
    expect(rulesOf(await findingsOf(document))).toEqual(rules);
  }
});
