// Every kind of launcher, in every format. Each launcher below runs an awsvpc definition without a network.
import { LAUNCHER_KINDS } from '../../core/launcher/launcher';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
const checked = (document) => check([scratch.save('file.json', document)]);

const CLUSTER = 'arn:aws:ecs:us-east-1:111122223333:cluster/main';
const FUNCTION = 'arn:aws:lambda:us-east-1:111122223333:function:notify';
const PULUMI_UNKNOWN = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
const MISMATCH = ['launcher-network-mismatch'];
const definitionArn = (family) => `arn:aws:ecs:us-east-1:111122223333:task-definition/${family}:1`;

const pipe = (arn) => ({ name: 'jobs', targetParameters: { ecsTaskParameters: { taskDefinitionArn: arn } } });
const service = (arn) => ({ name: 'jobs', taskDefinition: arn });
const schedule = (arn) => ({ name: 'jobs', target: { arn: CLUSTER, ecsParameters: { taskDefinitionArn: arn } } });
const target = (id, arn) => ({ id, arn: CLUSTER, roleArn: 'events', ecsParameters: { taskDefinitionArn: arn } });
const rule = (arn) => ({ name: 'jobs', targets: [{ id: 'notify', arn: FUNCTION }, target('run', arn)] });
const classicTarget = (arn) => ({
  rule: 'jobs',
  arn: CLUSTER,
  roleArn: 'events',
  ecsTarget: { taskDefinitionArn: arn },
});

const KINDS = {
  pipe: {
    cloudFormation: 'AWS::Pipes::Pipe',
    classic: { terraform: 'aws_pipes_pipe', pulumi: 'aws:pipes/pipe:Pipe', make: pipe },
    native: { terraform: 'awscc_pipes_pipe', pulumi: 'aws-native:pipes:Pipe', make: pipe },
  },
  rule: {
    cloudFormation: 'AWS::Events::Rule',
    classic: {
      terraform: 'aws_cloudwatch_event_target',
      pulumi: 'aws:cloudwatch/eventTarget:EventTarget',
      make: classicTarget,
    },
    native: { terraform: 'awscc_events_rule', pulumi: 'aws-native:events:Rule', make: rule },
  },
  schedule: {
    cloudFormation: 'AWS::Scheduler::Schedule',
    classic: { terraform: 'aws_scheduler_schedule', pulumi: 'aws:scheduler/schedule:Schedule', make: schedule },
    native: { terraform: 'awscc_scheduler_schedule', pulumi: 'aws-native:scheduler:Schedule', make: schedule },
  },
  service: {
    cloudFormation: 'AWS::ECS::Service',
    classic: { terraform: 'aws_ecs_service', pulumi: 'aws:ecs/service:Service', make: service },
    native: { terraform: 'awscc_ecs_service', pulumi: 'aws-native:ecs:Service', make: service },
  },
};

const containers = [{ name: 'app', image: 'app:1', memory: 512 }];
const definition = (family, networkMode = 'awsvpc') => ({
  family,
  networkMode,
  containerDefinitions: JSON.stringify(containers),
});

function renameKeys(value, rename) {
  if (Array.isArray(value)) return value.map((item) => renameKeys(item, rename));
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [rename(key), renameKeys(inner, rename)]));
}
const snakeCase = (value) => renameKeys(value, (key) => key.replace(/[A-Z]/g, '_$&').toLowerCase());
const pascalCase = (value) => renameKeys(value, (key) => key[0].toUpperCase() + key.slice(1));

/** The last property of each launcher above is the one that names its definition. */
const definitionKey = (values) => Object.keys(values).at(-1);

/** Plans a launcher, and new definitions of the given network modes. `true` stands for an unknown value. */
function plan(type, properties, references, networkModes = { web: 'awsvpc', other: 'bridge' }) {
  const create = (resourceType, name, after, after_unknown) => ({
    address: `${resourceType}.${name}`,
    type: resourceType,
    name,
    change: { actions: ['create'], after, after_unknown },
  });
  const definitions = Object.entries(networkModes).map(([family, mode]) =>
    create('aws_ecs_task_definition', family, snakeCase(definition(family, mode)), { arn: true }),
  );
  const values = snakeCase(properties);
  const expressions = { [definitionKey(values)]: { references } };
  return {
    resource_changes: [...definitions, create(type, 'jobs', values, values)],
    configuration: { root_module: { resources: [{ address: `${type}.jobs`, expressions }] } },
  };
}

function template(type, properties) {
  const task = { ...definition('web'), containerDefinitions: containers };
  return {
    Resources: {
      Task: { Type: 'AWS::ECS::TaskDefinition', Properties: pascalCase(task) },
      Jobs: { Type: type, Properties: pascalCase(properties) },
    },
  };
}

const registered = { ...definition('web'), arn: definitionArn('web') };
const pulumiDefinition = { urn: 'web', type: 'aws:ecs/taskDefinition:TaskDefinition' };

const FORMATS = {
  'Terraform plan': ({ terraform, make }) => plan(terraform, make(true), ['aws_ecs_task_definition.web.arn']),
  'Terraform state': ({ terraform, make }) => ({
    terraform_version: '1.9.0',
    resources: [
      { type: 'aws_ecs_task_definition', name: 'web', instances: [{ attributes: snakeCase(registered) }] },
      { type: terraform, name: 'jobs', instances: [{ attributes: snakeCase(make(registered.arn)) }] },
    ],
  }),
  'Pulumi preview': ({ pulumi, make }) => {
    const inputs = make(PULUMI_UNKNOWN);
    const states = [
      { ...pulumiDefinition, inputs: definition('web') },
      { urn: 'jobs', type: pulumi, inputs, propertyDependencies: { [definitionKey(inputs)]: ['web'] } },
    ];
    return { steps: states.map((newState) => ({ op: 'create', urn: newState.urn, newState })) };
  },
  'Pulumi export': ({ pulumi, make }) => {
    const resources = [
      { ...pulumiDefinition, outputs: registered },
      { urn: 'jobs', type: pulumi, outputs: make(registered.arn) },
    ];
    return { version: 3, deployment: { manifest: {}, resources } };
  },
};

// A state machine holds its launchers in a document of their own: see state-machines.test.ts.
describe.each(LAUNCHER_KINDS.filter((kind) => kind !== 'state-machine'))(
  'a %s is judged against its definition',
  (kind) => {
    const { cloudFormation, native } = KINDS[kind];
    const expected = [{ rule: MISMATCH[0], title: expect.stringMatching(new RegExp(`^${kind} jobs`, 'i')) }];

    test('in a CloudFormation template', async () => {
      expect((await checked(template(cloudFormation, native.make({ Ref: 'Task' })))).findings).toMatchObject(expected);
    });

    describe.each(['classic', 'native'])('of the %s provider', (provider) => {
      test.each(Object.keys(FORMATS))('in a %s', async (format) => {
        expect((await checked(FORMATS[format](KINDS[kind][provider]))).findings).toMatchObject(expected);
      });
    });
  },
);

describe.each([
  [{ scheduleExpression: 'at(2024-03-01T10:00:00)' }, []],
  [{ scheduleExpression: 'rate(1 day)', endDate: '2026-12-24T00:00:00Z' }, []],
  [{ scheduleExpression: 'rate(1 day)', endDate: '2026-12-26T00:00:00Z' }, MISMATCH],
  [{ scheduleExpression: 'at(2026-12-24T20:00:00)', scheduleExpressionTimezone: 'America/Los_Angeles' }, MISMATCH],
])('a schedule with %j raises %j', (timing, rules) => {
  const make = (arn) => ({ ...timing, ...schedule(arn) });

  test('in a CloudFormation template', async () => {
    const { findings } = await checked(template(KINDS.schedule.cloudFormation, make({ Ref: 'Task' })));
    expect(rulesOf(findings)).toEqual(rules);
  });

  test.each(Object.keys(FORMATS))('in a %s', async (format) => {
    const { findings } = await checked(FORMATS[format]({ ...KINDS.schedule.classic, make }));
    expect(rulesOf(findings)).toEqual(rules);
  });
});

describe('a rule with inline targets', () => {
  const WEB = 'aws_ecs_task_definition.web.arn';
  const planned = (targets, references, networkModes?) =>
    checked(plan('awscc_events_rule', { name: 'jobs', targets }, references, networkModes));

  test('gives one launcher for each ECS target', async () => {
    const { findings } = await planned([target('a', true), target('b', true)], [WEB], { web: 'awsvpc' });
    expect(findings.map(({ title }) => /\(target (\w)\)/.exec(title)[1])).toEqual(['a', 'b']);
  });

  test("does not take one target's definition for another's", async () => {
    const report = await planned([target('a', true), target('b', true)], [WEB, 'local.other']);
    expect(report.findings).toEqual([]);
    expect(report.unjudged).toMatchObject([{ reason: expect.stringContaining('does not show which definition') }]);
  });

  test('ties a target to the definition that no other target names', async () => {
    const { findings } = await planned(
      [target('a', 'other'), target('b', true)],
      ['aws_ecs_task_definition.other.id', WEB],
    );
    expect(findings).toMatchObject([{ title: expect.stringContaining('(target b)') }]);
  });

  test('is not misled by what awscc plans as unknown because it is left out', async () => {
    const inputTemplate = '{"containerOverrides": [{"name": "app", "memory": 0}]}';
    const notify = { id: 'notify', arn: FUNCTION, ecsParameters: true };
    const run = { ...target('run', true), input: true, inputPath: true, inputTransformer: { inputTemplate } };
    const report = await planned([notify, run], [WEB], { web: 'bridge' });
    expect(rulesOf(report.findings)).toEqual(['override-zero-memory']);
    expect(report.notes.join()).toContain('and 1 launcher.');
  });

  test('keeps its ties after a target that is AWS::NoValue', async () => {
    const targets = [{ Ref: 'AWS::NoValue' }, target('run', { Ref: 'Task' })];
    expect(rulesOf((await checked(template('AWS::Events::Rule', { targets }))).findings)).toEqual(MISMATCH);
  });
});
