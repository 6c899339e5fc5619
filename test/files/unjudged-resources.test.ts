import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
const checked = (document) => check([scratch.save('plan.json', document)]);
const unjudgedOf = async (document) => (await checked(document)).unjudged.map(({ resource }) => resource);

const CLUSTER = 'arn:aws:ecs:us-east-1:111122223333:cluster/prod';
const WORKER = 'arn:aws:ecs:us-east-1:111122223333:task-definition/worker:1';
const PULUMI_UNKNOWN = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';

function change(type, after, unknown = {}, { before = null, module = '' } = {}) {
  const address = [module, type, 'this'].filter(Boolean).join('.');
  const actions = [before ? 'update' : 'create'];
  const identity = { address, module_address: module, mode: 'managed', type, name: 'this' };
  return { ...identity, change: { actions, before, after, after_unknown: unknown } };
}

const block = (type, expressions) => ({ address: `${type}.this`, expressions });
const plan = (changes, root = {}) => ({ resource_changes: changes, configuration: { root_module: root } });

function definition(family, container, module = '') {
  const containers = JSON.stringify([{ image: 'app:1', ...container }]);
  return change('aws_ecs_task_definition', { family, container_definitions: containers }, { arn: true }, { module });
}

const preview = (type, inputs, propertyDependencies = {}) => ({
  steps: [{ op: 'create', urn: `urn:pulumi:dev::shop::${type}::it`, newState: { type, inputs, propertyDependencies } }],
});

test('kinds that are not read are named, in a plan, a state and a preview', async () => {
  const state = {
    version: 4,
    terraform_version: '1.11.4',
    resources: [{ mode: 'managed', type: 'aws_ecs_task_set', name: 'blue', instances: [{ attributes: {} }] }],
  };
  expect(await unjudgedOf(state)).toEqual(['aws_ecs_task_set.blue']);
  expect(await unjudgedOf(plan([change('aws_ecs_express_gateway_service', {})]))).toHaveLength(1);
  expect(await unjudgedOf(preview('aws:ecs/taskSet:TaskSet', {}))).toHaveLength(1);
});

test.each([
  [{ template_body: 'Resources: {Web: {Type: "AWS::ECS::Service"}}' }, 1],
  [{ template_url: 'https://example.com/stack.yaml' }, 1],
  [{ template_body: 'Resources: {Jobs: {Type: "AWS::SQS::Queue"}}' }, 0],
])('a CloudFormation stack of %j is unjudged %i times', async (stack, count) => {
  expect(await unjudgedOf(plan([change('aws_cloudformation_stack', stack)]))).toHaveLength(count);
});

describe.each([
  ['aws_pipes_pipe', 'target', 'target_parameters'],
  ['aws_cloudwatch_event_target', 'arn', 'ecs_target'],
])('%s with unknown parameters', (type, arn, parameters) => {
  test.each([
    [CLUSTER, 1],
    ['arn:aws:lambda:us-east-1:111122223333:function:resize', 0],
  ])('and the target %s', async (target, count) => {
    expect(await unjudgedOf(plan([change(type, { [arn]: target }, { [parameters]: true })]))).toHaveLength(count);
  });

  test.each([
    ['aws_ecs_cluster.this.arn', 1],
    ['local.target', 1],
    ['aws_lambda_function.this.arn', 0],
  ])('and a target from %s', async (reference, count) => {
    const others = ['aws_ecs_cluster', 'aws_lambda_function'].map((other) => change(other, {}, { arn: true }));
    const launcher = change(type, {}, { [arn]: true, [parameters]: true });
    const resources = [block(type, { [arn]: { references: [reference] } })];
    const { unjudged } = await checked(plan([...others, launcher], { resources }));
    expect(unjudged.map(({ reason }) => reason)).toEqual(Array(count).fill(expect.stringContaining('--source')));
  });
});

test.each([
  ['aws:ecs/cluster:Cluster', 1],
  ['aws:lambda/function:Function', 0],
])("a previewed Pipe's unknown target from %s", async (type, count) => {
  const inputs = { target: PULUMI_UNKNOWN, targetParameters: PULUMI_UNKNOWN };
  const dependencies = { target: [`urn:pulumi:dev::shop::my:app:Jobs$${type}::it`] };
  const { unjudged } = await checked(preview('aws:pipes/pipe:Pipe', inputs, dependencies));
  expect(unjudged).toHaveLength(count);
  expect(JSON.stringify(unjudged)).not.toContain('--source');
});

test('an input that waits for the apply is unjudged, and one that each event fills is not', async () => {
  const worker = definition('worker', { name: 'app', memory: 512 });
  const target = { arn: CLUSTER, ecs_target: [{ task_definition_arn: 'worker' }] };
  const waiting = change('aws_cloudwatch_event_target', target, { input: true });
  const input_transformer = [{ input_template: '{"containerOverrides":[{"name":"app","memory":<size>}]}' }];
  const filled = change('aws_cloudwatch_event_target', { ...target, input_transformer });
  expect(await unjudgedOf(plan([worker, waiting]))).toEqual(['aws_cloudwatch_event_target.this']);
  expect(await unjudgedOf(plan([worker, filled]))).toEqual([]);
});

describe('a Pipe that the plan makes unknown', () => {
  function updated(sizes) {
    const overrides = [{ container_override: [{ name: 'app', ...sizes }] }];
    const target_parameters = [{ ecs_task_parameters: [{ task_definition_arn: WORKER, overrides }] }];
    const before = { name: 'jobs', target: CLUSTER, target_parameters };
    const pipe = change('aws_pipes_pipe', { name: 'jobs', target: CLUSTER }, { target_parameters: true }, { before });
    return checked(plan([definition('worker', { name: 'app', memory: 4096 }), pipe]));
  }

  test('is reported for the zeros that it holds, with the planned sizes', async () => {
    const { findings, unjudged } = await updated({ memory: 0 });
    expect(findings).toMatchObject([{ rule: 'override-zero-memory', fix: expect.stringContaining('memory = 4096') }]);
    expect(findings[0].evidence.join()).toContain('holds this 0 now');
    expect(unjudged).toHaveLength(1);
  });

  test('is only unjudged when it holds none', async () => {
    expect(await updated({ memory: 512 })).toMatchObject({ findings: [], unjudged: [{}] });
  });
});

describe('behind a local', () => {
  function twoInstances(expressions) {
    const changes = ['a', 'b'].flatMap((key) => {
      const module = `module.job["${key}"]`;
      const target = { role_arn: 'events', ecs_target: [{}], input: '{"containerOverrides":[{"name":"a"}]}' };
      const unknown = { ecs_target: [{ task_definition_arn: true }] };
      const launcher = change('aws_cloudwatch_event_target', target, unknown, { module });
      return [definition(key, { name: key, memory: 512 }, module), launcher];
    });
    const ecs_target = [{ task_definition_arn: { references: ['local.definition'] } }];
    const job = { expressions, module: { resources: [block('aws_cloudwatch_event_target', { ecs_target })] } };
    return checked(plan([...changes, definition('shared', { name: 'a', memory: 512 })], { module_calls: { job } }));
  }

  test('a launcher is tied to the only new definition in its module instance', async () => {
    expect((await twoInstances({})).findings).toMatchObject([
      { family: 'b', resource: 'module.job["b"].aws_cloudwatch_event_target.this' },
    ]);
  });

  test('it is not, when the module is given another', async () => {
    const { findings } = await twoInstances({ arn: { references: ['aws_ecs_task_definition.this.arn'] } });
    expect(rulesOf(findings)).toEqual([]);
  });
});
