// What a service runs, wherever it names it.
import { readService } from '../../core/kinds/service/launcher';
import { hasNetworkSettings } from '../../core/launcher/settings';

const networkConfiguration = { awsvpcConfiguration: { subnets: ['subnet-1'] } };
const run = (status, revision, rest = {}) => ({ status, taskDefinition: `web:${revision}`, ...rest });
const external = (taskSets, rest = {}) => ({ deploymentController: { type: 'EXTERNAL' }, taskSets, ...rest });
const express = (deployments, rest = {}) => ({ resourceManagementType: 'ECS', deployments, ...rest });
const read = (service) => readService(service, { name: 'web', resource: 'web' });

test.each([
  ['a rolling deploy', { taskDefinition: 'web:2', deployments: [run('PRIMARY', 2), run('ACTIVE', 1)] }, 2, [1]],
  ['a replaced deployment', { taskDefinition: 'web:2', deployments: [run('PRIMARY', 2), run('INACTIVE', 1)] }, 2, []],
  ['Express Mode', express([run('ACTIVE', 1), run('PRIMARY', 2)]), 2, [1]],
  ['task sets', external([run('DRAINING', 1), run('ACTIVE', 3), run('PRIMARY', 2)]), 2, [3, 1]],
  ['an old definition beside task sets', external([run('PRIMARY', 5)], { taskDefinition: 'web:1' }), 5, []],
  ['no PRIMARY', external([run('ACTIVE', 1, { createdAt: 10 }), run('ACTIVE', 2, { createdAt: 20 })]), 2, [1]],
  ['only a DRAINING task set', external([run('DRAINING', 4)]), 4, []],
  ['no task set yet', external([]), undefined, []],
])('%s', (_, service, revision, others) => {
  const { reference, alsoRuns } = read(service);
  expect(reference?.revision).toBe(revision);
  expect(alsoRuns.map((other) => other.revision)).toEqual(others);
});

test.each([
  ['an ordinary service without one', { taskDefinition: 'web:1', deployments: [run('PRIMARY', 1)] }, false],
  ['Express Mode', express([run('PRIMARY', 1)]), undefined],
  ['Express Mode with a definition of its own', express([], { taskDefinition: 'web:1' }), undefined],
  ['a deployment with one', express([run('PRIMARY', 1, { networkConfiguration })]), true],
  ['a task set with one', external([run('PRIMARY', 1, { networkConfiguration })]), true],
  ['an old one beside a task set', external([run('PRIMARY', 1)], { networkConfiguration }), undefined],
])('the network of %s', (_, service, hasNetwork) => {
  expect(hasNetworkSettings(read(service))).toBe(hasNetwork);
});
