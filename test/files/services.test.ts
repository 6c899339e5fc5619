// When the update of a service is a no-op, and `diff` on two services.
import { diffSides, pickFromFile } from '../../commands/diff';
import { makeConfig } from '../../core/settings/config';
import { definition } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';
import { keptDefinition, plan, revisionArn, updatedService } from '../support/plans';

const scratch = useScratch();

describe('an update', () => {
  const strategy = (...names) => ({
    capacity_provider_strategy: names.map((name) => ({ capacity_provider: name, weight: 1 })),
  });
  const placement = (...types) => ({ ordered_placement_strategy: types.map((type) => ({ type, field: 'cpu' })) });
  const balancers = (...groups) => ({
    load_balancer: groups.map((group, port) => ({ target_group_arn: group, container_port: port + 1 })),
  });
  const byCodeDeploy = { deployment_controller: [{ type: 'CODE_DEPLOY' }] };

  async function isNoop(before, after, settings) {
    const file = scratch.save('plan.json', plan([keptDefinition(), updatedService(before, after)]));
    return rulesOf((await check([file], settings)).findings).includes('plan-noop');
  }

  test.each([
    ['reorders capacity providers', strategy('a', 'b'), strategy('b', 'a')],
    ['drops a default', { propagate_tags: 'NONE' }, { propagate_tags: null }],
    ['writes out the breaker as off', {}, { deployment_circuit_breaker: [{ enable: false, rollback: false }] }],
    ['writes null as empty', { tags: null }, { tags: {} }],
    ['names the same revision', {}, { task_definition: 'web:7' }],
  ])('is a no-op if it only %s', async (_, before, after) => {
    expect(await isNoop(before, after)).toBe(true);
  });

  test.each([
    ['a tag', { tags: { team: 'a' } }, { tags: { team: 'b' } }],
    ['an alarm', {}, { alarms: [{ enable: false, rollback: false }] }],
    ['the bake time', {}, { deployment_configuration: [{ strategy: 'ROLLING', bake_time_in_minutes: 5 }] }],
    ['the order of placement', placement('spread', 'binpack'), placement('binpack', 'spread')],
    [
      'a target group under CodeDeploy',
      { ...byCodeDeploy, ...balancers('a', 'b') },
      { ...byCodeDeploy, ...balancers('c', 'b') },
    ],
    ['the count', {}, { desired_count: 3 }],
  ])('is none if it also changes %s', async (_, before, after) => {
    expect(await isNoop({ ...strategy('a', 'b'), ...before }, { ...strategy('b', 'a'), ...after })).toBe(false);
  });

  test('is none if its change is only ignored, and the report says so', async () => {
    const file = scratch.save('plan.json', plan([keptDefinition(), updatedService(strategy('a'), strategy('b'))]));
    const report = await check([file], { ignore: [{ path: 'capacityProviders' }] });
    expect(report).toMatchObject({ findings: [], planned: [] });
    expect(report.notes).toContain('aws_ecs_service.web has changes that the settings ignore: capacityProviders.');
  });
});

describe('diff', () => {
  const network = (...subnets) => ({ networkConfiguration: { awsvpcConfiguration: { subnets } } });
  const described = (rest = {}, serviceName = 'web') => ({
    serviceName,
    serviceArn: `arn:aws:ecs:us-east-1:111122223333:service/main/${serviceName}`,
    taskDefinition: revisionArn('web:7'),
    roleArn: 'arn:aws:iam::111122223333:role/aws-service-role/ecs',
    desiredCount: 5,
    launchType: 'FARGATE',
    deploymentConfiguration: { maximumPercent: 200, minimumHealthyPercent: 100, strategy: 'ROLLING' },
    propagateTags: 'NONE',
    ...network('a', 'b'),
    ...rest,
  });

  async function diff(before, after, name = '') {
    const first = await pickFromFile(scratch.save('before.json', before) + name);
    return diffSides(first, await pickFromFile(scratch.save('after.json', after)), makeConfig({}));
  }

  test("knows ECS's defaults for a service file with no name and no definition", async () => {
    const result = await diff({ services: [described()] }, { desiredCount: 2, ...network('b', 'a') });
    expect(result).toMatchObject({ verdict: 'equivalent', changes: [] });
    expect(result.ignored).toContainEqual(expect.objectContaining({ path: 'network.subnets', cause: 'order' }));
  });

  test.each([
    [{ maximumPercent: 100, minimumHealthyPercent: 0 }, []],
    [{ maximumPercent: 100, minimumHealthyPercent: 50 }, [{ before: 50, after: 0 }]],
  ])('knows those of a daemon with %j', async (deploymentConfiguration, changes) => {
    const daemon = { schedulingStrategy: 'DAEMON', ...network('a', 'b') };
    expect(await diff(described({ ...daemon, deploymentConfiguration }), daemon)).toMatchObject({ changes });
  });

  test('cannot tell what a deploy tool fills in', async () => {
    const result = await diff(described(), network('{{ must_env `SUBNET` }}', 'b'));
    expect(result).toMatchObject({ verdict: 'changed', changes: [], unknown: ['network.subnets'] });
  });

  test('compares two described services, of which a file may hold several', async () => {
    const both = { services: [described({}, 'api'), described({ propagateTags: 'SERVICE' })] };
    expect((await diff(both, described({ desiredCount: 9 }), '#web')).changes).toEqual([
      { path: 'propagateTags', kind: 'modified', before: 'SERVICE', after: 'NONE' },
    ]);
    await expect(diff(both, described())).rejects.toThrow('holds several services. Pick one of api, web');
  });

  test('refuses a service against a definition', async () => {
    await expect(diff(described(), definition())).rejects.toThrow(
      'the first is a service and the second a task definition',
    );
  });
});
