import { mkdirSync } from 'node:fs';
import { App, NestedStack, Stack } from 'aws-cdk-lib';
import { Cluster, ContainerImage, FargateTaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { EcsTask } from 'aws-cdk-lib/aws-events-targets';
import { SECRET, times } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();

const Ref = (name) => ({ Ref: name });
const Sub = (text) => ({ 'Fn::Sub': text });
const If = (...argument) => ({ 'Fn::If': argument });
const Find = (...argument) => ({ 'Fn::FindInMap': argument });
const Equals = (...argument) => ({ 'Fn::Equals': argument });
const NOTHING = Ref('AWS::NoValue');
const STAGE = Ref('Stage');
const size = (name, key: unknown = STAGE) => Find('Sizes', key, name);

const task = (Cpu: unknown = 256, Memory: unknown = 512, container = {}) => ({
  Type: 'AWS::ECS::TaskDefinition',
  Properties: {
    Cpu,
    Memory,
    NetworkMode: 'awsvpc',
    RequiresCompatibilities: ['FARGATE'],
    ContainerDefinitions: [{ Name: 'app', Image: 'web:1', ...container }],
  },
});
const pipe = (TaskDefinitionArn, override) => ({
  Type: 'AWS::Pipes::Pipe',
  Properties: {
    Target: 'arn:aws:ecs:us-east-1:123456789012:cluster/main',
    TargetParameters: {
      EcsTaskParameters: {
        TaskDefinitionArn,
        NetworkConfiguration: { AwsvpcConfiguration: { Subnets: ['subnet-1'] } },
        Overrides: { ContainerOverrides: [{ Name: 'app', ...override }] },
      },
    },
  },
});

const SMALL = { Cpu: 256, Memory: 512 };
const LARGE = { Cpu: 1024, Memory: 4096 };
const INVALID = { Cpu: 1024, Memory: 1024 };
const SIZED = task(size('Cpu'), size('Memory'));

const template = (Sizes, Resources: object = { Task: SIZED }, rest = {}) => ({
  Parameters: { Stage: { Type: 'String' } },
  Conditions: { Live: Equals(STAGE, 'live'), Big: Equals(size('Cpu'), 1024) },
  Mappings: { Sizes, Stages: { a: { Size: 'test' }, b: { Size: 'live' } } },
  Resources,
  ...rest,
});
const checked = (document) => check([scratch.save('stack.json', document)]);

async function compared(before, after, ...flags) {
  const [old, now] = [scratch.save('old.json', before), scratch.save('new.json', after)];
  return JSON.parse((await scratch.command(['check', now, '--base', old, '--format', 'json', ...flags])).out);
}

describe('a fault in one row', () => {
  const rows = { test: SMALL, live: INVALID };

  test.each([
    [STAGE, 'Stage is live'],
    [Ref('AWS::Region'), 'AWS::Region is live'],
    [Find('Stages', STAGE, 'Size'), 'Stage is b'],
    [Sub('li${Stage}'), 'Stage is ve'],
    [If('Live', 'live', 'test'), 'Live is true'],
  ])('is found with the key %j', async (key, when) => {
    expect(await checked(template(rows, { Task: task(size('Cpu', key), size('Memory', key)) }))).toMatchObject({
      findings: [{ rule: 'definition-invalid-size', evidence: expect.arrayContaining([`This applies when ${when}.`]) }],
      unjudged: [],
    });
  });

  test('is found in the default', async () => {
    const Task = task(256, Find('Sizes', STAGE, 'Memory', { DefaultValue: 8192 }));
    const { findings } = await checked(template({ test: SMALL }, { Task }));
    expect(findings[0].evidence).toContain('This applies when Stage has no row in Sizes.');
  });

  test('names each row that has it', async () => {
    const { findings } = await checked(template({ ...rows, demo: INVALID }));
    expect(findings[0].evidence).toContain('This applies when Stage is live, or Stage is demo.');
  });

  test('is none if the parameter does not allow the row', async () => {
    const Parameters = { Stage: { Type: 'String', AllowedValues: ['test'] } };
    expect((await checked(template(rows, undefined, { Parameters }))).findings).toEqual([]);
  });

  test.each([
    ['lookups with one key', { Task: SIZED }],
    ['a condition on the key', { Task: task(If('Live', 1024, 256), size('Memory')) }],
    ['a condition on a lookup', { Task: task(If('Big', 1024, 256), size('Memory')) }],
    ['a lookup under a condition on a lookup', { Task: task(256, If('Big', 512, size('Memory'))) }],
    ["a resource's condition", { Task: { ...task(1024, size('Memory')), Condition: 'Big' } }],
    ['a launcher and its definition', { Task: SIZED, Pipe: pipe(Ref('Task'), { Memory: size('Memory') }) }],
  ])('is not made up from %s', async (_, Resources) => {
    expect(await checked(template({ test: SMALL, live: LARGE }, Resources))).toMatchObject({
      findings: [],
      unjudged: [],
    });
  });

  test('is found by a launcher that exists in one branch only', async () => {
    const Input = Sub('{"containerOverrides":[{"name":"app","memory":1024,"command":["${Stage}"]}]}');
    const target = {
      Id: 'run',
      Arn: Ref('Cluster'),
      RoleArn: Ref('Role'),
      EcsParameters: { TaskDefinitionArn: Ref('Task') },
      Input,
    };
    const Nightly = { Type: 'AWS::Events::Rule', Properties: { Targets: [If('On', target, NOTHING)] } };
    const { findings } = await checked(template({ test: SMALL, live: LARGE }, { Task: SIZED, Nightly }));
    const finding = findings.find(({ rule }) => rule === 'override-exceeds-task');
    expect(finding.evidence).toContain('This applies when On is true and Stage is test.');
  });

  test('past the limit, the resource is unjudged', async () => {
    const many = Object.fromEntries(times(201, (index) => [`stage${index}`, index % 2 ? SMALL : LARGE]));
    expect((await checked(template(many))).unjudged).toMatchObject([{ reason: expect.stringContaining('first 200') }]);
  });
});

describe('an edit', () => {
  const rows = { test: SMALL, live: LARGE };
  const changesOf = async (before, after) => {
    const [{ changes, unknown }] = (await compared(before, after)).comparisons;
    expect(unknown).toBeUndefined();
    return changes.map(({ path, before: from, after: to, note }) => [path, from, to, note].join(' ').trim());
  };
  const withTask = (...argument) => template(rows, { Task: task(...argument) });

  test('to one row or branch shows both values, and when', async () => {
    const edited = template({ ...rows, live: { ...LARGE, Memory: 8192 } });
    expect(await changesOf(template(rows), edited)).toEqual(['memory 4096 8192 when Stage is live']);
    expect(await changesOf(withTask(256, 512), withTask(256, If('Live', 1024, 512)))).toEqual([
      'memory 512 1024 when Live is true',
    ]);
  });

  test('that is the same in all rows is one entry', async () => {
    const after = withTask(256, If('Live', 1024, 512), { Image: 'api:1', User: If('Other', 'a', NOTHING) });
    expect((await changesOf(withTask(), after)).sort()).toEqual([
      'containerDefinitions[app].image web:1 api:1',
      'containerDefinitions[app].user  a when Other is true',
      'memory 512 1024 when Live is true',
    ]);
  });

  test('beside a conditional entry is known', async () => {
    const withNames = (...names) => {
      const Environment = [
        If('Live', { Name: 'DEBUG', Value: '0' }, NOTHING),
        ...names.map((Name) => ({ Name, Value: '1' })),
      ];
      return withTask(256, 512, { Environment });
    };
    expect(await changesOf(withNames('A'), withNames('A', 'B'))).toEqual(['containerDefinitions[app].environment[B]']);
  });

  test('to more branches than the limit is still a change', async () => {
    const withValue = (value) =>
      withTask(256, 512, { Command: times(30, (index) => If(`Flag${index}`, value, 'off')) });
    expect((await compared(withValue('on'), withValue('yes'))).comparisons).toMatchObject([
      { verdict: 'changed', unknown: ['containerDefinitions[app].command'] },
    ]);
  });

  test('that adds a row, or changes a condition, is a change', async () => {
    expect(await changesOf(template(rows), template({ ...rows, demo: SMALL }))).toEqual([
      'cpu  256 when Stage is demo',
      'memory  512 when Stage is demo',
    ]);
    const before = withTask(256, If('Live', 1024, 512));
    const { comparisons } = await compared(before, { ...before, Conditions: { Live: Equals(STAGE, 'demo') } });
    expect(comparisons).toMatchObject([{ kind: 'change', changes: [{ after: '1024' }, { after: '512' }] }]);
  });

  test('that writes the same values another way is a no-op', async () => {
    const { comparisons } = await compared(template(rows), withTask(size('Cpu'), If('Live', 4096, 512)));
    expect(comparisons).toMatchObject([{ kind: 'noop' }]);
  });

  test("to a launcher's row shows both values", async () => {
    const Service = {
      Type: 'AWS::ECS::Service',
      Properties: { TaskDefinition: Ref('Task'), DesiredCount: size('Count') },
    };
    const withCount = (Count) => template({ test: { Count: 1 }, live: { Count } }, { Task: task(), Service });
    const { planned } = await compared(withCount(2), withCount(4));
    expect(planned).toMatchObject([{ changes: [{ before: 2, after: 4, note: 'when Stage is live' }] }]);
    expect(planned[0].unknown).toBeUndefined();
  });

  test('makes a fault new only in the row that gains it', async () => {
    const before = template({ test: INVALID, demo: SMALL, live: LARGE });
    const same = await compared(before, template({ test: INVALID, demo: SMALL, live: SMALL }), '--only-new');
    expect(same.findings).toMatchObject([{ preexisting: true }]);
    const { findings } = await compared(before, template({ test: INVALID, demo: SMALL, live: INVALID }), '--only-new');
    expect(findings).toMatchObject([{ evidence: expect.arrayContaining(['This applies when Stage is live.']) }]);
    expect(findings[0].preexisting).toBeUndefined();
  });
});

describe('several templates', () => {
  let folders = 0;
  function saved(files) {
    const folder = `templates-${folders++}`;
    mkdirSync(`${scratch.path}/${folder}/apps`, { recursive: true });
    for (const [name, document] of Object.entries(files)) scratch.save(`${folder}/${name}`, document);
    return `${scratch.path}/${folder}`;
  }
  const nested = (TemplateURL, Parameters = {}) => ({
    Type: 'AWS::CloudFormation::Stack',
    Properties: { TemplateURL, Parameters },
  });
  const exporter = (Name) => ({
    Resources: { Task: task() },
    Outputs: { Arn: { Value: Ref('Task'), Export: { Name } } },
  });
  const child = {
    Parameters: { Memory: { Type: 'Number', Default: 512 } },
    Resources: { Task: task(256, Ref('Memory')) },
    Outputs: { Arn: { Value: Ref('Task') } },
  };

  test.each([
    ['jobs-task', 'jobs-task', ['override-unknown-container']],
    [Sub('${Stage}-task'), Sub('${Stage}-task'), ['override-unknown-container']],
    [Sub('${AWS::StackName}-task'), Sub('${JobsStack}-task'), ['override-unknown-container']],
    [Sub('${AWS::StackName}-task'), 'jobs-task', ['override-unknown-container']],
    ['jobs-task', 'other-task', []],
    ['jobs-task', Ref('Name'), []],
  ])('the export %j, imported as %j, raises %j', async (exported, imported, rules) => {
    const Resources = {
      Task: task(256, 512, { Name: 'worker' }),
      Pipe: pipe({ 'Fn::ImportValue': imported }, { Name: 'worker' }),
    };
    const report = await check([saved({ 'a.json': exporter(exported), 'b.json': { Resources } })]);
    expect(rulesOf(report.findings)).toEqual(rules);
    expect(report.unjudged).toHaveLength(1 - rules.length);
  });

  test.each([
    nested('./apps/job.json', { Memory: 8192 }),
    nested(Sub('https://${Bucket}.s3.amazonaws.com/${Prefix}apps/job.json'), { Memory: If('Live', 8192, NOTHING) }),
    { Type: 'AWS::Serverless::Application', Properties: { Location: 'apps/job.json', Parameters: { Memory: 8192 } } },
  ])('a nested stack is judged with the parameters of %j', async (Job) => {
    const files = {
      'root.json': { Resources: { Job } },
      'apps/job.json': child,
      'job.json': { Resources: { Task: task() } },
    };
    expect(await check([saved(files)])).toMatchObject({
      findings: [{ rule: 'definition-invalid-size', resource: 'Task' }],
      unjudged: [],
    });
  });

  test('each use of a template has its own parameters and outputs', async () => {
    const runs = (stack) => pipe({ 'Fn::GetAtt': [stack, 'Outputs.Arn'] }, { Memory: 1024 });
    const Resources = {
      Small: nested('job.json'),
      Large: nested('job.json', { Memory: 2048 }),
      A: runs('Small'),
      B: runs('Large'),
    };
    expect(await check([saved({ 'root.json': { Resources }, 'job.json': child })])).toMatchObject({
      findings: [{ rule: 'override-exceeds-task', resource: 'A', family: 'Small/Task' }],
      unjudged: [],
    });
  });

  test('a value that is passed to a NoEcho parameter changes, and is not shown', async () => {
    const job = {
      Parameters: { User: { Type: 'String', NoEcho: true } },
      Resources: { Task: task(256, 512, { User: Ref('User') }) },
    };
    const withUser = (User) =>
      saved({ 'root.json': { Resources: { Job: nested('job.json', { User }) } }, 'job.json': job });
    const { out } = await scratch.command(['check', withUser(SECRET), '--base', withUser('old')]);
    expect(out).toContain('containerDefinitions[app].user');
    expect(out).not.toContain(SECRET);
  });

  test('a nested template that is checked by itself is compared by itself', async () => {
    const folder = saved({
      'root.json': { Resources: { Job: nested('job.json', { Memory: 1024 }) } },
      'job.json': child,
    });
    const { out } = await scratch.command(['check', `${folder}/job.json`, '--base', folder, '--format', 'json']);
    expect(JSON.parse(out).comparisons).toEqual([]);
  });

  test('stacks that include each other are an error', async () => {
    const files = {
      'a.json': { Resources: { B: nested('b.json'), Task: task() } },
      'b.json': { Resources: { A: nested('a.json') } },
    };
    const { status, err } = await scratch.command(['check', saved(files)]);
    expect(status).toBe(2);
    expect(err).toMatch(/in a circle \(.*a\.json -> .*b\.json -> .*a\.json\)/);
  });

  test('stacks that double at each level end at the limit', async () => {
    const level = (index) => ({ Resources: { A: nested(`${index + 1}.json`), B: nested(`${index + 1}.json`) } });
    const { err } = await scratch.command([
      'check',
      saved(Object.fromEntries(times(40, (index) => [`${index}.json`, level(index)]))),
    ]);
    expect(err).toContain('limit of 2500 nested stacks');
  });

  test("the CDK's nested stacks are followed", async () => {
    const app = new App({ outdir: `${scratch.path}/cdk.out` });
    const stack = new Stack(app, 'Jobs');
    const taskDefinition = new FargateTaskDefinition(new NestedStack(stack, 'Tasks'), 'Task');
    taskDefinition.addContainer('app', { image: ContainerImage.fromRegistry('app:1') });
    const target = new EcsTask({
      cluster: new Cluster(stack, 'Cluster'),
      taskDefinition,
      containerOverrides: [{ containerName: 'app', cpu: 512 }],
    });
    new Rule(new NestedStack(stack, 'Rules'), 'Nightly', {
      schedule: Schedule.expression('rate(1 day)'),
      targets: [target],
    });
    expect(await check([app.synth().directory])).toMatchObject({
      findings: [{ rule: 'override-exceeds-task' }],
      unjudged: [],
    });
  });
});

test.each([
  [
    'AWS::StepFunctions::StateMachine',
    {
      DefinitionString: Sub(
        '{"StartAt":"Run","States":{"Run":{"Type":"Task","Resource":"arn:${AWS::Partition}:states:::ecs:runTask","TimeoutSeconds":${Seconds},"Parameters":{"TaskDefinition":"${Task}","Overrides":{"ContainerOverrides":[{"Name":"ap"}]}},"End":true}}}',
      ),
    },
  ],
  [
    'AWS::Events::Rule',
    {
      Targets: [
        {
          Id: 'run',
          Arn: Ref('Cluster'),
          EcsParameters: { TaskDefinitionArn: Ref('Task') },
          InputTransformer: {
            InputTemplate: Sub('{"containerOverrides":[{"name":"ap","command":[<key>,"${Stage}/<key>",${More}]}]}'),
          },
        },
      ],
    },
  ],
  [
    'AWS::Scheduler::Schedule',
    {
      Target: {
        Arn: Sub('arn:${AWS::Partition}:scheduler:::aws-sdk:ecs:runTask'),
        Input: Sub('{"TaskDefinition":"${Task}","Count":${Count},"Overrides":{"ContainerOverrides":[{"Name":"ap"}]}}'),
      },
    },
  ],
])('the JSON in the Fn::Sub of an %s is read', async (Type, Properties) => {
  const { findings } = await checked({ Resources: { Task: task(), Launcher: { Type, Properties } } });
  expect(rulesOf(findings)).toContain('override-unknown-container');
});
