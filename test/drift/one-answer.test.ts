// One edit of a launcher gets one answer: from the watch, from `check` on a plan, and from `drift` on a state.
import { Timeline } from '../support/timeline';
import { Cloud } from '../stand-in/cloud';
import { SECRET } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { plan, resourceChange } from '../support/plans';
import { arn, fill, SUBNETS } from './account';
import { storedState, terraformClassic } from './states';

const scratch = useScratch();
const APP = 'overrides.containerOverrides[app]';
const SERVICE_TYPE = 'aws_ecs_service';
const PIPE_TYPE = 'aws_pipes_pipe';

const liveService = (scope) => scope.services.get(arn('ecs', 'service/main/web'));
const liveOverride = (scope) =>
  scope.pipes.get('jobs').TargetParameters.EcsTaskParameters.Overrides.ContainerOverrides[0];
const declaredOverride = (pipe) => pipe.target_parameters[0].ecs_task_parameters[0].overrides[0].container_override[0];

/** An edit, as AWS and as Terraform write it. */
const ofService = (live, declared) => ({
  type: SERVICE_TYPE,
  live: (scope) => Object.assign(liveService(scope), live),
  declared: (values) => Object.assign(values, declared),
});
const ofOverride = (live, declared) => ({
  type: PIPE_TYPE,
  live: (scope) => Object.assign(liveOverride(scope), live),
  declared: (values) => Object.assign(declaredOverride(values), declared),
});
const subnets = (...names) =>
  ofService(
    { networkConfiguration: { awsvpcConfiguration: { subnets: names, securityGroups: ['sg-1'] } } },
    { network_configuration: [{ subnets: names, security_groups: ['sg-1'], assign_public_ip: false }] },
  );
const variable = ofOverride(
  { Environment: [{ name: 'KEY', value: 'new' }] },
  { environment: [{ name: 'KEY', value: 'new' }] },
);
const modified = (path, before, after) => [{ path, kind: 'modified', before, after }];
const hidden = (path) => [{ path, kind: 'modified', hidden: true }];

const changesIn = (found) => JSON.parse(JSON.stringify(found.flatMap(({ changes = [] }) => changes)));

async function fromWatch(edit, settings) {
  const watch = new Timeline(settings);
  fill(watch.scope);
  await watch.tick();
  edit.live(watch.scope);
  return changesIn(await watch.tick());
}

function planFor({ type, declared }, marks = {}) {
  const { name, values } = terraformClassic().find((one) => one.type === type);
  const after = structuredClone(values);
  declared(after);
  return scratch.save('plan.json', plan([resourceChange(`${type}.${name}`, ['update'], values, after, marks)]));
}

async function fromDrift(edit, settings, declared = terraformClassic()) {
  const cloud = await new Cloud().start();
  fill(cloud.scope());
  edit.live(cloud.scope());
  const flags = ['--format', 'json', '--config', scratch.save('settings.json', settings)];
  const args = ['drift', scratch.save('state.json', storedState(declared)), ...flags];
  const { out } = await scratch.command(args, { endpoint: cloud.url }).finally(() => cloud.stop());
  return changesIn(JSON.parse(out).findings);
}

test.each([
  ['another subnet', subnets('subnet-3'), {}, modified('network.subnets', SUBNETS, ['subnet-3'])],
  ['an ignored subnet', subnets('subnet-3'), { ignore: [{ path: 'network' }] }, []],
  [
    'a subnet that is ignored in another family',
    subnets('subnet-3'),
    { ignore: [{ family: 'jobs', path: 'network' }] },
    modified('network.subnets', SUBNETS, ['subnet-3']),
  ],
  [
    'the circuit breaker',
    ofService(
      { deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: false } } },
      { deployment_circuit_breaker: [{ enable: true, rollback: false }] },
    ),
    {},
    modified('deploymentConfiguration.deploymentCircuitBreaker.enable', false, true),
  ],
  [
    'a percentage and the strategy',
    ofService(
      { deploymentConfiguration: { maximumPercent: 150, strategy: 'CANARY' } },
      { deployment_maximum_percent: 150, deployment_configuration: [{ strategy: 'CANARY' }] },
    ),
    {},
    [
      ...modified('deploymentConfiguration.maximumPercent', 200, 150),
      ...modified('deploymentConfiguration.strategy', 'ROLLING', 'CANARY'),
    ],
  ],
  [
    'defaults that are written out',
    ofService(
      {
        deploymentConfiguration: { minimumHealthyPercent: 100 },
        healthCheckGracePeriodSeconds: 0,
        propagateTags: 'NONE',
      },
      { deployment_minimum_healthy_percent: 100, health_check_grace_period_seconds: 0, propagate_tags: 'NONE' },
    ),
    {},
    [],
  ],
  ['a variable', variable, { reveal: ['OTHER'] }, hidden(`${APP}.environment[KEY]`)],
  ['a revealed variable', variable, { reveal: ['KEY'] }, modified(`${APP}.environment[KEY]`, SECRET, 'new')],
  [
    'a revealed command',
    ofOverride({ Command: ['rest'] }, { command: ['rest'] }),
    { reveal: ['command'] },
    modified(`${APP}.command`, ['work'], ['rest']),
  ],
])('%s gets one answer', async (_, edit, settings, expected) => {
  expect({
    watch: await fromWatch(edit, settings),
    check: changesIn((await check([planFor(edit)], settings)).planned),
    drift: await fromDrift(edit, settings),
  }).toEqual({ watch: expected, check: expected, drift: expected });
});

describe('reveal', () => {
  const settings = { reveal: ['*'] };

  test('shows nothing that a plan or a state marks as sensitive', async () => {
    const { planned } = await check([planFor(variable, { after_sensitive: { target_parameters: true } })], settings);
    expect(changesIn(planned)).toEqual(hidden(`${APP}.environment[KEY]`));
    const marked = terraformClassic().map((one) =>
      one.type === PIPE_TYPE ? { ...one, sensitive: ['target_parameters'] } : one,
    );
    expect(await fromDrift(variable, settings, marked)).toEqual(hidden(`${APP}.environment[KEY]`));
  });

  test('changes no launcher, and what it stored goes with it', async () => {
    const watch = new Timeline({ minSeverity: 'info' });
    const launcherRows = () => JSON.stringify([...watch.rows.values()].filter(({ data }) => data.includes('"seen"')));
    fill(watch.scope);
    await watch.tick();
    expect(launcherRows()).not.toContain(SECRET);

    watch.settings = { minSeverity: 'info', reveal: ['KEY'] };
    expect(await watch.tick()).toEqual([]);
    expect(launcherRows()).toContain(SECRET);
    liveOverride(watch.scope).Environment[0].value = `${SECRET}-2`;
    expect(await watch.tick()).toHaveLength(1);

    watch.settings = { minSeverity: 'info' };
    expect(await watch.tick()).toEqual([]);
    expect(launcherRows()).not.toContain(SECRET);
  });
});

test('the watch obeys an ignored switch', async () => {
  const watch = new Timeline({ ignore: [{ path: 'enabled' }] });
  fill(watch.scope);
  await watch.tick();
  Object.assign(liveService(watch.scope), { desiredCount: 0, propagateTags: 'SERVICE' });
  expect(await watch.tick()).toMatchObject([{ title: 'Service web changed' }]);
});
