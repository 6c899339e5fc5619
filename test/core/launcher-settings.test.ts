import { readPipe } from '../../core/kinds/pipe/launcher';
import { readRuleTarget } from '../../core/kinds/rule/launcher';
import { readSchedule } from '../../core/kinds/schedule/launcher';
import { readService } from '../../core/kinds/service/launcher';
import { readStateMachine } from '../../core/kinds/state-machine/launcher';
import { snapshotOf } from '../../core/launcher/change';
import { diffLauncher } from '../../core/launcher/diff';
import { storedSettings } from '../../core/launcher/settings';
import { makeConfig } from '../../core/settings/config';
import { byteSize } from '../../core/util/json';
import { HOME } from '../stand-in/scope';
import { ecsTarget, pipe, SECRET, times } from '../support/builders';

const identity = { name: 'job', resource: 'arn:aws:events:us-east-1:111122223333:rule/job', scope: HOME };

const service = (settings) => readService({ taskDefinition: 'web:1', desiredCount: 2, ...settings }, identity);
const network = (settings) => service({ networkConfiguration: { awsvpcConfiguration: settings } });
const target = (settings, rule = {}) => readRuleTarget(ecsTarget('web', settings), rule, identity);
const container = (settings) =>
  target({ Input: JSON.stringify({ containerOverrides: [{ name: 'app', ...settings }] }) });
const variables = (...pairs) => container({ environment: pairs.map(([name, value]) => ({ name, value })) });
const template = (InputTemplate, InputPathsMap = {}) => target({ InputTransformer: { InputTemplate, InputPathsMap } });
const pattern = (value) => target({}, { EventPattern: JSON.stringify(value, null, Object.keys(value).length) });
const schedule = (settings) => readSchedule({ Target: ecsTarget('web'), ...settings }, identity);
const filters = (...patterns) => {
  const Filters = patterns.map((Pattern) => ({ Pattern }));
  return readPipe(pipe('web', {}, { SourceParameters: { FilterCriteria: { Filters } } }), identity);
};
const state = (Parameters) => {
  const Work = { Type: 'Task', Resource: 'arn:aws:states:::ecs:runTask', Parameters };
  return readStateMachine({}, { States: { Work } }, identity)[0];
};
const balancer = (targetGroupArn, rest = {}) => [{ targetGroupArn, containerName: 'app', containerPort: 80, ...rest }];
const blueGreen = (one, other) => balancer(one, { advancedConfiguration: { alternateTargetGroupArn: other } });
const byCodeDeploy = (group) =>
  service({ deploymentController: { type: 'CODE_DEPLOY' }, loadBalancers: balancer(group) });
const providers = (...strategy) => service({ capacityProviderStrategy: strategy });

const changesBetween = (before, after) => {
  const config = makeConfig({});
  const { changes } = diffLauncher(snapshotOf(before, config), snapshotOf(after, config), config);
  return changes;
};

test.each([
  ['the order of subnets', network({ subnets: ['a', 'b'] }), network({ subnets: ['b', 'a'], securityGroups: [] })],
  [
    'a default that is written out',
    network({ subnets: ['a'] }),
    network({ subnets: ['a'], assignPublicIp: 'DISABLED' }),
  ],
  [
    'the task count of 0 that Terraform writes for none',
    target({ EcsParameters: { TaskDefinitionArn: 'web', TaskCount: 0 } }),
    target({ EcsParameters: { TaskDefinitionArn: 'web', TaskCount: 1 } }),
  ],
  ['autoscaling', service({}), service({ desiredCount: 9, runningCount: 3, events: [{ id: '1' }] })],
  ['a forced deployment', service({}), service({ deployments: [{ id: '2', status: 'PRIMARY' }] })],
  ['LATEST resolved', service({ platformVersion: 'LATEST' }), service({ platformVersion: '1.4.0', loadBalancers: [] })],
  ['a swap by CodeDeploy', byCodeDeploy('blue'), byCodeDeploy('green')],
  ['a swap by ECS', service({ loadBalancers: blueGreen('a', 'b') }), service({ loadBalancers: blueGreen('b', 'a') })],
  [
    'the order of capacity providers',
    providers({ capacityProvider: 'a', weight: 1 }, { capacityProvider: 'b', weight: 2 }),
    providers({ capacityProvider: 'b', weight: 2, base: 0 }, { capacityProvider: 'a', weight: 1 }),
  ],
  [
    'the spacing of an input',
    container({ cpu: 1 }),
    target({ Input: '{ "ContainerOverrides": [{ "Cpu": "1", "Name": "app" }] }' }),
  ],
  ['an override that sets nothing', target({}), container({ command: [], environment: [] })],
  ['the order of variables', variables(['A', '1'], ['B', '2']), variables(['B', '2'], ['A', '1'])],
  ['the order in a pattern', pattern({ source: ['a', 'b'], id: [1] }), pattern({ id: [1], source: ['b', 'a'] })],
  ['the order of filters', filters('{"a":[1]}', '{"b":[2]}'), filters('{ "b": [2] }', '{"a":[1]}')],
  [
    'the spelling of a rate',
    schedule({ ScheduleExpression: 'rate(1 day)' }),
    schedule({ ScheduleExpression: 'rate( 1  days )' }),
  ],
  ['a description', schedule({}), schedule({ Description: 'new', ScheduleExpressionTimezone: 'UTC' })],
  [
    'a cluster by ARN',
    state({ Cluster: 'main' }),
    state({ Cluster: 'arn:aws:ecs:us-east-1:111122223333:cluster/main' }),
  ],
])('%s is no change', (_, before, after) => {
  expect(changesBetween(before, after)).toEqual([]);
});

const APP = 'overrides.containerOverrides[app]';

test.each([
  ['network.subnets', network({ subnets: ['a'] }), network({ subnets: ['a', 'b'] })],
  ['network.securityGroups', network({ securityGroups: ['a'] }), network({ securityGroups: ['b'] })],
  [
    'serviceConnect',
    service({}),
    service({
      deployments: [{ status: 'PRIMARY', serviceConnectConfiguration: { enabled: true, namespace: SECRET } }],
    }),
  ],
  ['enableExecuteCommand', service({}), service({ enableExecuteCommand: true })],
  ['platformVersion', service({}), service({ platformVersion: '1.3.0' })],
  ['launchType', service({ launchType: 'FARGATE' }), service({ launchType: 'EC2' })],
  ['loadBalancers', service({ loadBalancers: balancer('a') }), service({ loadBalancers: balancer('b') })],
  [
    'capacityProviders',
    providers({ capacityProvider: 'a', weight: 1 }),
    providers({ capacityProvider: 'a', weight: 3 }),
  ],
  ['role', target({ RoleArn: 'a' }), target({ RoleArn: 'b' })],
  ['cluster', state({ Cluster: 'main' }), state({ Cluster: 'arn:aws:ecs:us-east-1:999988887777:cluster/main' })],
  ['schedule', target({}, { ScheduleExpression: 'rate(1 day)' }), target({}, { ScheduleExpression: 'rate(1 hour)' })],
  ['schedule.timezone', schedule({}), schedule({ ScheduleExpressionTimezone: 'Asia/Tokyo' })],
  ['eventPattern', pattern({ a: [{ numeric: ['>', 1, '<', 5] }] }), pattern({ a: [{ numeric: ['<', 1, '>', 5] }] })],
  ['source.filters', filters('{"a":[1]}'), filters()],
  ['inputPaths', template('{}', { id: '$.a' }), template('{}', { id: '$.b' })],
  ['overrides.memory', template('{"memory":<small>}'), template('{"memory":<large>}')],
  ['overrides.taskRoleArn', target({}), target({ Input: '{"taskRoleArn":"admin"}' })],
  ['overrides (other settings)', target({}), target({ Input: `{"${SECRET}":1}` })],
  ['overrides', target({ Input: 'not JSON' }), target({ Input: SECRET })],
  [`${APP}.memory`, container({}), container({ memory: 0 })],
  [`${APP}.command`, container({ command: ['a', SECRET] }), container({ command: [SECRET, 'a'] })],
  [`${APP}.environment[A]`, variables(['A', '1.10']), variables(['A', '1.1'])],
  [`${APP}.environment[A]`, variables(), variables(['A', ''])],
  [`${APP}.environment[A]`, variables(['A', '1'], ['A', SECRET]), variables(['A', SECRET], ['A', '1'])],
  [`${APP}.environment[(hidden)]`, variables([`A=${SECRET}`, '']), variables([`B=${SECRET}`, ''])],
  [`${APP} (other settings)`, container({}), container({ environmentFiles: [{ type: 's3', value: SECRET }] })],
  [
    `${APP}.command`,
    state({ Overrides: { ContainerOverrides: [{ Name: 'app', 'Command.$': '$.a' }] } }),
    state({ Overrides: { ContainerOverrides: [{ Name: 'app', 'Command.$': `States.Array('${SECRET}')` }] } }),
  ],
])('a change to %s is found, and no secret is kept', (path, before, after) => {
  const changes = changesBetween(before, after);
  expect(changes.map((change) => change.path)).toEqual([path]);
  expect(JSON.stringify([changes, storedSettings(before), storedSettings(after)])).not.toContain(SECRET);
});

test('a change shows the default that was left out', () => {
  expect(changesBetween(network({}), network({ assignPublicIp: 'ENABLED' }))).toEqual([
    { path: 'network.assignPublicIp', kind: 'modified', before: 'DISABLED', after: 'ENABLED' },
  ]);
});

test('the same value has another hash in another launcher', () => {
  const input = ecsTarget('web', { Input: JSON.stringify({ containerOverrides: [{ name: 'app', command: ['a'] }] }) });
  const [one, other] = ['one', 'other'].map((resource) => readRuleTarget(input, {}, { ...identity, resource }));
  expect(storedSettings(one)[`${APP}.command`]).not.toEqual(storedSettings(other)[`${APP}.command`]);
});

test('an absurd override is stored within bounds, and a change at its end is still found', () => {
  const many = times(5000, (index) => [`NAME_${index}`, 'value']);
  const [before, after] = [variables(...many, ['Z', '1']), variables(...many, ['Z', '2'])];
  expect(byteSize(storedSettings(before))).toBeLessThan(31_000);
  expect(changesBetween(before, after)).toHaveLength(1);
});
