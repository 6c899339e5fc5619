import { diffDefinitions } from '../../core';
import { readContents } from '../../iac/file';
import { SECRET, times } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();

const NOTHING = { Ref: 'AWS::NoValue' };
const If = (...argument) => ({ 'Fn::If': argument });
const Sub = (text) => ({ 'Fn::Sub': text });
const envIs = (name) => ({ 'Fn::Equals': [{ Ref: 'Env' }, name] });
const Conditions = { Prod: envIs('prod'), Dev: envIs('dev'), NotProd: { 'Fn::Not': [{ Condition: 'Prod' }] } };

const task = (container = {}, rest = {}) => ({
  Type: 'AWS::ECS::TaskDefinition',
  Properties: {
    Cpu: 1024,
    Memory: 2048,
    ContainerDefinitions: [{ Name: 'app', Image: 'web:1', ...container }],
    ...rest,
  },
});
const input = (override) => ({ containerOverrides: [{ name: 'app', ...override }] });
const text = (override) => JSON.stringify(input(override));
const target = (Input, TaskDefinitionArn: unknown = { Ref: 'Task' }) => ({
  Id: 'run',
  Arn: { 'Fn::GetAtt': 'Cluster.Arn' },
  RoleArn: 'events',
  EcsParameters: { TaskDefinitionArn },
  Input,
});
const rule = (...Targets) => ({ Type: 'AWS::Events::Rule', Properties: { Targets } });
const json = (override) => ({ 'Fn::ToJsonString': input(override) });
const ZERO = target(text({ memory: 0 }));

const checked = (Resources, rest = {}) =>
  check([scratch.save('stack.json', { Conditions, Resources: { Task: task(), ...Resources }, ...rest })]);
const raised = async (Resources, rest = {}) => rulesOf((await checked(Resources, rest)).findings);

describe('a zero', () => {
  test.each([
    ['a target in Fn::If', rule(If('Prod', ZERO, NOTHING))],
    ['the second branch', rule(If('Prod', { Id: 'call', Arn: { Ref: 'Function' } }, ZERO))],
    ['nested conditions', rule(If('Big', If('Prod', NOTHING, ZERO), NOTHING))],
    ['a list in Fn::If', { Type: 'AWS::Events::Rule', Properties: { Targets: If('Prod', [ZERO], []) } }],
    ['an input in Fn::If', rule(target(If('Prod', text({ memory: 512 }), text({ memory: 0 }))))],
    ['Fn::ToJsonString', rule(target(json({ memory: 0, command: [Sub('say "${Word}"'), { Ref: 'Word' }] })))],
    ['Fn::If in Fn::ToJsonString', rule(target(json({ memory: If('Prod', 512, 0) })))],
    ['Fn::Sub', rule(target(Sub(text({ memory: 0, command: ['${Word}'] }))))],
    ['a mapping', rule(target(json({ memory: { 'Fn::FindInMap': ['Sizes', 'job', 'memory'] } })))],
  ])('is found in %s, with the size to write', async (_, Rule) => {
    expect(await checked({ Rule }, { Mappings: { Sizes: { job: { memory: 0 } } } })).toMatchObject({
      findings: [{ rule: 'override-zero-memory', fix: expect.stringContaining('2048') }],
      unjudged: [],
      notes: [expect.stringContaining('and 1 launcher.')],
    });
  });

  test('says in which branch it is', async () => {
    const { findings } = await checked({ Rule: rule(target(json({ memory: If('Prod', 512, 0) }))) });
    expect(findings[0].evidence).toContain('This applies when Prod is false.');
  });

  test.each([
    ['its condition is never true', rule(If('Never', ZERO, NOTHING))],
    ["the resource's own condition rules it out", { ...rule(If('Dev', ZERO, NOTHING)), Condition: 'Prod' }],
    ['an outer condition rules it out', rule(If('NotProd', If('Prod', ZERO, NOTHING), NOTHING))],
    ['no allowed value leads to it', rule(If('Prod', NOTHING, If('Dev', NOTHING, ZERO)))],
  ])('is no fault if %s', async (_, Rule) => {
    const rest = {
      Parameters: { Env: { Type: 'String', AllowedValues: ['prod', 'dev'] } },
      Conditions: { ...Conditions, Never: { 'Fn::Equals': ['a', 'b'] } },
    };
    expect(await raised({ Rule }, rest)).toEqual([]);
  });
});

test('a launcher and its definition take the same branch', async () => {
  const Rule = rule(target(json({ memory: If('Prod', 4096, 512) })));
  expect(await raised({ Rule, Task: task({}, { Memory: If('Prod', 8192, 1024) }) })).toEqual([]);
  expect(await raised({ Rule, Task: task({}, { Memory: If('NotProd', 8192, 1024) }) })).toEqual([
    'override-exceeds-task',
  ]);
});

test("a definition's own branches are judged", async () => {
  const sidecar = { Name: 'agent', Image: 'agent:1', MountPoints: [{ SourceVolume: 'logs', ContainerPath: '/logs' }] };
  const ContainerDefinitions = [{ Name: 'app', Image: 'web:1' }, If('Prod', sidecar, NOTHING)];
  const Volumes = If('Prod', [{ Name: 'logs' }], NOTHING);
  expect(await raised({ Task: task({}, { ContainerDefinitions }) })).toEqual(['definition-missing-volume']);
  expect(await checked({ Task: task({}, { ContainerDefinitions, Volumes }) })).toMatchObject({
    findings: [],
    unjudged: [],
  });
});

describe('Fn::ForEach', () => {
  const jobs = (collection) => ({
    'Fn::ForEach::Jobs': [
      'Job',
      collection,
      {
        'Task&{Job}': task({ Name: { Ref: 'Job' } }),
        'Rule&{Job}': rule(target(json({ name: Sub('${Job}'), memory: 0 }), { Ref: Sub('Task&{Job}') })),
      },
    ],
  });

  test('makes each resource, tied to its own definition', async () => {
    const report = await check([scratch.save('loop.json', { Resources: jobs(['a-1', 'b-2']) })]);
    expect(report.unjudged).toEqual([]);
    expect(report.findings).toMatchObject([
      { resource: 'Rulea1', family: 'Taska1', title: expect.stringContaining('"a-1"') },
      { resource: 'Ruleb2', family: 'Taskb2', title: expect.stringContaining('"b-2"') },
    ]);
  });

  test('over a parameter is judged once', async () => {
    expect((await checked(jobs({ Ref: 'Names' }))).findings).toMatchObject([
      { rule: 'override-zero-memory', resource: 'Rule${Job}', family: 'Task${Job}' },
    ]);
  });

  test('that is malformed, or makes too much, is refused with the cause', () => {
    const read = (Resources) => () => readContents(JSON.stringify({ Resources }), 'stack.json');
    expect(read({ 'Fn::ForEach::Jobs': ['Job'] })).toThrow(/at Fn::ForEach::Jobs.*an identifier, a collection/);
    const loop = (name, body) => ({ [`Fn::ForEach::${name}`]: [name, times(1100, String), body] });
    expect(read(loop('A', loop('B', { 'Rule${A}${B}': {} })))).toThrow('limit of 1 million values');
  });
});

test.each([
  ['${Env}-app', '${Env}-worker', ['override-unknown-container']],
  ['${Env}-app', 'worker', ['override-unknown-container']],
  ['app', '${Env}-worker', ['override-unknown-container']],
  ['${Env}-app', '${Env}-app', []],
  ['${Env}-app', 'prod-app', []],
  ['${Env}-app', '${Other}', []],
])('container %s overridden as %s raises %j', async (defined, name, rules) => {
  const report = await checked({ Task: task({ Name: Sub(defined) }), Rule: rule(target(Sub(text({ name })))) });
  expect(rulesOf(report.findings)).toEqual(rules);
  expect(JSON.stringify(report)).not.toContain('u0000');
});

test.each([
  ['${Env}-web', ['service-definition-mismatch']],
  ['${Env}-app', []],
  ['prod-app', []],
])('a load balancer for container %s raises %j', async (name, rules) => {
  const LoadBalancers = [{ ContainerName: Sub(name), ContainerPort: 80 }];
  const Service = { Type: 'AWS::ECS::Service', Properties: { TaskDefinition: { Ref: 'Task' }, LoadBalancers } };
  const Task = task({ Name: Sub('${Env}-app'), PortMappings: [{ ContainerPort: 80 }] });
  expect(await raised({ Task, Service })).toEqual(rules);
});

test('against a base, an old fault in a branch is not new, and a privilege gained in one is', async () => {
  const Rule = rule(target(json({ memory: If('Prod', 512, 0) })));
  const stack = (Privileged) => {
    const sidecar = If('Prod', { Name: 'agent', Image: 'agent:1', Privileged }, NOTHING);
    const ContainerDefinitions = [{ Name: 'app', Image: 'web:1' }, sidecar];
    return { Conditions, Resources: { Task: task({}, { ContainerDefinitions }), Rule } };
  };
  const [before, after] = [scratch.save('old.json', stack(false)), scratch.save('new.json', stack(true))];
  const { out } = await scratch.command(['check', after, '--base', before, '--only-new', '--format', 'json']);
  expect(JSON.parse(out).findings).toMatchObject([
    { resource: 'Task', evidence: expect.arrayContaining(['This applies when Prod is true.']) },
    { rule: 'override-zero-memory', preexisting: true },
  ]);
});

test.each([
  [{ Type: 'AWS::ECS::ExpressGatewayService' }, 'Express Mode'],
  [{ Type: 'AWS::ECS::Daemon' }, 'daemons'],
  [{ Type: 'AWS::ECS::TaskSet' }, 'task sets'],
  [{ Type: 'AWS::CloudFormation::Stack' }, 'nested stack'],
  [{ Type: 'AWS::Serverless::Application' }, 'nested stack'],
  [{ 'Fn::Transform': { Name: 'AWS::Include' } }, 'macro'],
  [task({ 'Fn::Transform': { Name: 'AWS::Include' } }), 'macro'],
  [task({}, { ContainerDefinitions: [{ Ref: 'Container' }] }), 'some of its containers'],
  [rule({ Ref: 'Target' }), 'may launch an ECS task'],
  [rule(target({ Ref: 'Input' })), 'its task overrides'],
  [rule(target(json({ memory: If('Prod', 512, { Ref: 'Memory' }) }))), 'its task overrides'],
  [rule(target(undefined, If('Prod', { Ref: 'Task' }, { Ref: 'Other' }))), 'which definition'],
  [task({ Command: times(101, (index) => If(`Flag${index}`, 'on', 'off')) }), 'first 200 branches of'],
  [{ Type: 'AWS::Pipes::Pipe', Properties: { TargetParameters: { Ref: 'All' } } }, 'may launch an ECS task'],
])('%# is unjudged', async (Thing, reason) => {
  expect((await checked({ Thing })).unjudged).toMatchObject([
    { resource: 'Thing', reason: expect.stringContaining(reason) },
  ]);
});

test('what has nothing to do with ECS is not unjudged', async () => {
  const Rule = rule({ Id: 'call', Arn: { Ref: 'Function' }, Input: { Ref: 'Input' } });
  expect((await checked({ Rule, Cluster: { Type: 'AWS::ECS::Cluster' } })).unjudged).toEqual([]);
});

describe('comparing two templates', () => {
  const body = (container, rest = {}) =>
    readContents(JSON.stringify({ Resources: { Task: task(container) }, ...rest }), 'stack.json').definitions[0].body;

  test('a new tag behind an unknown registry is a known change, however it is joined', () => {
    const joined = body({ Image: { 'Fn::Join': ['/', [{ Ref: 'Registry' }, 'web:1']] } });
    expect(diffDefinitions(joined, body({ Image: Sub('${Registry}/web:1') })).verdict).toBe('equivalent');
    const { changes, unknown } = diffDefinitions(joined, body({ Image: Sub('${Registry}/web:2') }));
    expect(changes).toMatchObject([{ before: '(unknown)/web:1', after: '(unknown)/web:2' }]);
    expect(unknown).toBeUndefined();
    expect(diffDefinitions(joined, body({ Image: Sub('${Mirror}/web:1') }))).toMatchObject({
      changes: [],
      unknown: ['containerDefinitions[app].image'],
    });
  });

  test('only what an expression can find bears on it', () => {
    const withMap = (prod, Description = '') =>
      body(
        { User: { 'Fn::FindInMap': ['Config', { Ref: 'Env' }, 'user'] } },
        {
          Parameters: { Env: { Type: 'String', Description } },
          Mappings: { Config: { dev: { user: 'dev' }, prod: { user: 'web', count: 1, ...prod } } },
        },
      );
    expect(diffDefinitions(withMap({}), withMap({ count: 2 }, 'The stage')).verdict).toBe('equivalent');
    expect(diffDefinitions(withMap({}), withMap({ user: 'root' })).unknown).toEqual(['containerDefinitions[app].user']);
  });

  test("a condition's meaning counts, and its name does not", () => {
    const withCondition = (name, env) => body({ User: If(name, 'a', 'b') }, { Conditions: { [name]: envIs(env) } });
    expect(diffDefinitions(withCondition('A', 'prod'), withCondition('B', 'prod')).verdict).toBe('equivalent');
    expect(diffDefinitions(withCondition('A', 'prod'), withCondition('A', 'dev')).verdict).toBe('changed');
  });

  test('no format shows a marker or a secret', async () => {
    const stack = (name) => {
      const [open, partial] = [{ Ref: name }, Sub(`\${Env}-${name}`)];
      const container = {
        Name: Sub('${Env}-app'),
        Image: partial,
        User: partial,
        Privileged: name === 'New',
        PortMappings: [{ ContainerPort: open, Name: partial }],
        Environment: [{ Name: partial, Value: Sub(`\${Env}${SECRET}${name}`) }],
        MountPoints: [{ SourceVolume: partial, ContainerPath: partial }],
        DependsOn: [{ ContainerName: partial, Condition: open }],
        LinuxParameters: { Capabilities: { Add: [open] } },
      };
      const Volumes = [{ Name: partial, Host: { SourcePath: partial } }];
      const override = json({ name: partial, memory: 0, environment: [{ name: partial, value: open }] });
      const Rule = rule({ ...target(override), Arn: partial, RoleArn: partial });
      return { Resources: { Task: task(container, { Volumes, TaskRoleArn: partial, Family: Sub('${Env}') }), Rule } };
    };
    const [before, after] = [scratch.save('old.json', stack('Old')), scratch.save('new.json', stack('New'))];
    const commands = [
      ...['text', 'json', 'markdown'].map((format) => ['diff', before, after, '--format', format]),
      ...['text', 'json', 'markdown', 'html', 'github'].map((format) => [
        'check',
        after,
        '--base',
        before,
        '--format',
        format,
      ]),
    ];
    for (const command of commands) {
      const { status, out } = await scratch.command(command);
      expect([command, status]).toEqual([command, 1]);
      expect(out).not.toMatch(new RegExp(`\\0|u0000|x00|unknown[:+][\\w[]|${SECRET}`));
    }
  });
});

test('a service is not held against a definition whose properties are all unknown', async () => {
  const network = { AwsvpcConfiguration: { Subnets: ['subnet-1'] } };
  const service = { TaskDefinition: { Ref: 'Task' }, LaunchType: 'FARGATE', NetworkConfiguration: network };
  const Resources = {
    Task: { Type: 'AWS::ECS::TaskDefinition', Properties: { Ref: 'Settings' } },
    Service: { Type: 'AWS::ECS::Service', Properties: service },
  };
  const report = await check([scratch.save('unknown-properties.json', { Resources })]);
  expect(report).toMatchObject({ findings: [], unjudged: [{ resource: 'Task' }] });
});
