// The services and overrides that ECS refuses, each beside its healthy look-alikes.
import { pipe, runTaskState, SECRET, workflow } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { plan, registerInput, template } from '../support/refusals';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();

async function findingsOf(document) {
  const report = await check([scratch.save('input.json', document)]);
  expect(report.complete).toBe(true);
  expect(JSON.stringify(report)).not.toContain(SECRET);
  return report.findings;
}

const portMappings = [{ containerPort: 80, name: 'http' }, { containerPortRange: '9000-9010' }];
const volumes = [{ name: 'disk', configuredAtLaunch: true }, { name: 'scratch' }];
const BODY = registerInput({ portMappings }, { volumes }, [{ name: 'agent', image: 'agent:1' }]);
const SERVICE = { desiredCount: 1, networkConfiguration: { subnets: ['subnet-1'] } };
const SPOT = { capacityProviderStrategy: [{ capacityProvider: 'FARGATE_SPOT', weight: 1 }] };

const balancing = (containerName, containerPort) => ({ ...SERVICE, loadBalancers: [{ containerName, containerPort }] });
const connecting = (portName, enabled = true) => ({
  ...SERVICE,
  serviceConnectConfiguration: { enabled, services: [{ portName }] },
});
const configuring = (name) => ({ ...SERVICE, volumeConfigurations: [{ name }] });

describe.each([
  ['a template', template],
  ['a plan', plan],
])('a service in %s', (_, write) => {
  test.each([
    ['service-definition-mismatch', 'to container "web"', balancing('web', 80)],
    ['service-definition-mismatch', 'to port 8080 of container "app"', balancing('app', 8080)],
    ['service-definition-mismatch', 'to port 80 of container "agent"', balancing('agent', 80)],
    ['service-definition-mismatch', 'to port 81', { ...balancing('app', 81), desiredCount: 0 }],
    ['service-definition-mismatch', 'the port name "grpc"', connecting('grpc')],
    ['service-definition-mismatch', 'volume "data"', configuring('data')],
    ['service-definition-mismatch', 'volume "scratch"', configuring('scratch')],
    ['launcher-invalid', 'both a launch type and', { ...SERVICE, ...SPOT, launchType: 'FARGATE' }],
  ])('raises %s: %s', async (rule, words, service) => {
    expect(await findingsOf(write(BODY, service))).toMatchObject([
      { rule, severity: 'critical', title: expect.stringContaining(words) },
    ]);
  });

  test.each([
    ['a mapped port', balancing('app', 80)],
    ['a port in quotes', balancing('app', '80')],
    ['a port within a range', balancing('app', 9010)],
    ['a port name that is mapped', connecting('http')],
    ['Service Connect switched off', connecting('grpc', false)],
    ['a volume that is configured at launch', configuring('disk')],
    ['a strategy alone', { ...SERVICE, ...SPOT }],
    ['a launch type and an empty strategy', { ...SERVICE, launchType: 'FARGATE', capacityProviderStrategy: [] }],
  ])('with %s raises nothing', async (_, service) => {
    expect(await findingsOf(write(BODY, service))).toEqual([]);
  });
});

const UNKNOWN = { Ref: 'Parameter' };

test.each([
  ["the load balancer's container", BODY, balancing(UNKNOWN, 81)],
  ["the load balancer's port", BODY, balancing('app', UNKNOWN)],
  ["a container's name", registerInput({ name: UNKNOWN }), balancing('web', 80)],
  ['a mapped port', registerInput({ portMappings: [{ containerPort: UNKNOWN }] }), balancing('app', 81)],
  ['the port mappings', registerInput({ portMappings: UNKNOWN }), connecting('grpc')],
  ["a mapping's name", registerInput({ portMappings: [{ containerPort: 80, name: UNKNOWN }] }), connecting('grpc')],
  [
    'configuredAtLaunch',
    registerInput({}, { volumes: [{ name: 'a', configuredAtLaunch: UNKNOWN }] }),
    configuring('a'),
  ],
  ['the launch type', BODY, { ...SERVICE, ...SPOT, launchType: UNKNOWN }],
  ['the strategy', BODY, { ...SERVICE, launchType: 'FARGATE', capacityProviderStrategy: UNKNOWN }],
])('nothing is raised when %s is not known', async (_, body, service) => {
  expect(await findingsOf(template(body, service))).toEqual([]);
});

test('a launch type that an update only carries over from the state is no conflict', async () => {
  const update = { actions: ['update'], before: { name: 'web', task_definition: 'web', launch_type: 'FARGATE' } };
  const findings = await findingsOf(plan(BODY, { ...SERVICE, ...SPOT, launchType: 'FARGATE' }, {}, update));
  expect(rulesOf(findings)).not.toContain('launcher-invalid');
});

test('a sensitive container name of a load balancer is not shown', async () => {
  const marks = { after_sensitive: { load_balancer: [{ container_name: true }] } };
  const findings = await findingsOf(plan(BODY, balancing(SECRET, 80), {}, marks));
  expect(rulesOf(findings)).toEqual(['service-definition-mismatch']);
});

test("a launch type beside a strategy is refused in create-service's input, and not in AWS's answer", async () => {
  const input = { serviceName: 'web', taskDefinition: 'web:1', launchType: 'FARGATE', ...SPOT };
  expect(rulesOf(await findingsOf(input))).toEqual(['launcher-invalid']);
  expect(await findingsOf({ services: [{ ...input, status: 'ACTIVE' }] })).toEqual([]);
});

describe('a container override without a name', () => {
  function pipeWith(override) {
    const Properties = pipe('web');
    Properties.TargetParameters.EcsTaskParameters.Overrides.ContainerOverrides.push(override);
    return { Resources: { Jobs: { Type: 'AWS::Pipes::Pipe', Properties } } };
  }

  test.each([[{ Command: [SECRET] }], [{ Name: '', Memory: 512 }]])(
    'is refused if it sets something: %j',
    async (one) => {
      expect(await findingsOf(pipeWith(one))).toMatchObject([
        { rule: 'launcher-invalid', evidence: [expect.stringContaining('position in the list: 2')] },
      ]);
    },
  );

  test.each([[{}], [{ Command: [] }], [{ Command: UNKNOWN }], [{ Name: UNKNOWN, Command: ['run'] }]])(
    'is allowed if it is empty or not known: %j',
    async (override) => {
      expect(await findingsOf(pipeWith(override))).toEqual([]);
    },
  );
});

describe("a rule's ECS target without a role", () => {
  const target = {
    Id: 'job',
    Arn: 'arn:aws:ecs:us-east-1:111122223333:cluster/main',
    EcsParameters: { TaskDefinitionArn: 'web' },
  };
  const inTemplate = (Properties) => ({ Resources: { Rule: { Type: 'AWS::Events::Rule', Properties } } });

  test.each([
    ['a template', inTemplate({ Targets: [target] }), ['launcher-invalid']],
    ['a rule that is switched off', inTemplate({ State: 'DISABLED', Targets: [target] }), ['launcher-invalid']],
    ['the input of put-targets', { Rule: 'nightly', Targets: [target] }, ['launcher-invalid']],
    ["AWS's answer", { Targets: [target] }, []],
    ['a rule with a role of its own', inTemplate({ RoleArn: { Ref: 'Role' }, Targets: [target] }), []],
  ])('in %s', async (_, document, rules) => {
    const { findings } = await check([scratch.save('target.json', document)]);
    expect(findings).toMatchObject(rules.map((rule) => ({ rule, severity: 'critical' })));
  });
});

test.each([
  [{ Command: ['run', '$.argv[0]'] }, 1],
  [{ Environment: [{ Name: 'ID', Value: '$$.Execution.Id' }] }, 1],
  [{ Environment: [{ Name: 'ID', Value: "States.Format('{}', $.id)" }] }, 1],
  [{ Environment: [{ Name: 'ID', 'Value.$': '$.id' }], 'Command.$': '$.argv' }, 0],
  [{ Command: ['sh', '-c', 'jq $.id', '$HOME', '$', '$1.50'] }, 0],
])("a state's override %j holds %i literal paths", async (override, count) => {
  const { findings } = await check([scratch.save('machine.json', workflow({ Run: runTaskState('web', override) }))]);
  expect(findings.map(({ rule }) => rule)).toEqual(Array(count).fill('override-literal-path'));
});
