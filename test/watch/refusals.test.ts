// What ECS registers and never starts, or refuses at launch, as `scan` and the watch see it in an account.
import { RULES } from '../../core/rules';
import { Cloud } from '../stand-in/cloud';
import { definition, ecsTarget, pipe, runTaskState, SECRET, workflow, ZEROS } from '../support/builders';
import { SECRET_ARN, withSecret } from '../support/refusals';
import { rulesOf, scanCloud } from '../support/scanning';
import { denied, Timeline } from '../support/timeline';

const balancing = (containerPort) => ({ loadBalancers: [{ containerName: 'app', containerPort }] });

function putRule(scope, override) {
  const Input = JSON.stringify({ containerOverrides: [override] });
  const rule = { Name: 'nightly', Arn: scope.arn('events', 'rule/nightly'), EventBusName: 'default' };
  scope.rules.splice(0, 1, { rule, targets: [ecsTarget('web', { Input })] });
}

function putConnected(scope, portName) {
  const serviceConnectConfiguration = { enabled: true, services: [{ portName }] };
  scope.putService('web', 'web:1', { deployments: [{ status: 'PRIMARY', serviceConnectConfiguration }] });
}

const WEB = definition({ portMappings: [{ containerPort: 80, name: 'http' }] });

/** Each is a rule, the fault, a step that causes it and a step that fixes it. */
const FAULTS = [
  [
    'definition-invalid-secret',
    'a JSON key without its colons',
    (scope) => scope.register('api', definition(withSecret(`${SECRET_ARN}:key`))),
    (scope) => scope.register('api', definition(withSecret(`${SECRET_ARN}:key::`))),
  ],
  [
    'definition-invalid-image',
    'an empty tag',
    (scope) => scope.register('api', definition({ image: `user:${SECRET}@registry.example/app:` })),
    (scope) => scope.register('api', definition({ image: `user:${SECRET}@registry.example/app:2` })),
  ],
  [
    'service-definition-mismatch',
    "a load balancer's port",
    (scope) => scope.putService('web', 'web:1', balancing(8080)),
    (scope) => scope.putService('web', 'web:1', balancing(80)),
  ],
  [
    'service-definition-mismatch',
    "Service Connect's port name",
    (scope) => putConnected(scope, 'grpc'),
    (scope) => putConnected(scope, 'http'),
  ],
  [
    'launcher-invalid',
    'an override without a name',
    (scope) => putRule(scope, { command: [SECRET] }),
    (scope) => putRule(scope, { name: 'app', command: [SECRET] }),
  ],
];

describe('scan', () => {
  let cloud, scope;
  beforeEach(async () => {
    cloud = await new Cloud().start();
    scope = cloud.scope();
    scope.register('web', WEB);
  });
  afterEach(() => cloud.stop());

  test.each(FAULTS)('reports %s for %s, until it is fixed', async (rule, _, cause, fix) => {
    cause(scope);
    const report = await scanCloud(cloud);
    expect(report.findings).toMatchObject([{ rule, severity: 'critical' }]);
    expect(JSON.stringify(report)).not.toContain(SECRET);
    fix(scope);
    expect(rulesOf((await scanCloud(cloud)).findings)).not.toContain(rule);
  });

  test('does not doubt what ECS has accepted, such as a new size or a new field', async () => {
    scope.register('api', definition({ warmPool: { size: 2 } }, { cpu: '65536', memory: '524288' }));
    scope.putService('web', 'web:1', { capacityProviderStrategy: [{ capacityProvider: 'FARGATE_SPOT' }] });
    expect(await scanCloud(cloud)).toMatchObject({ complete: true, findings: [] });
  });
});

describe('the watch', () => {
  let watch, scope;
  beforeEach(() => {
    watch = new Timeline();
    ({ scope } = watch);
    scope.register('web', WEB);
  });

  test.each(FAULTS)('sends %s for %s once, and resolves it', async (rule, _, cause, fix) => {
    await watch.tick();
    cause(scope);
    expect((await watch.sentOver(4)).filter((sent) => sent.startsWith(rule))).toEqual([rule]);
    fix(scope);
    expect((await watch.sentOver(3)).filter((sent) => sent.startsWith(rule))).toEqual([`${rule} resolved`]);
    expect(JSON.stringify([watch.alerts, [...watch.rows]])).not.toContain(SECRET);
  });

  test('holds a service against cached ports, with no read of its definition', async () => {
    scope.putService('web', 'web:1', balancing(80));
    await watch.tick();
    scope.putService('web', 'web:1', balancing(8080));
    expect(await watch.sentRules()).toContain('service-definition-mismatch');
    expect(watch.count('ecs:DescribeTaskDefinition')).toBe(0);
  });

  describe('after an upgrade from a release without these rules', () => {
    const ADDED = FAULTS.map(([rule]) => rule);

    beforeEach(async () => {
      watch.rules = RULES.filter(({ id }) => !ADDED.includes(id));
      scope.register('api', definition({ image: 'example/app:' }));
      scope.putService('web', 'web:1', balancing(8080));
      scope.putPipe('jobs', pipe('web', ZEROS));
      expect(await watch.sentOver(2)).toEqual(['override-zero-cpu', 'override-zero-memory']);
      watch.rules = RULES;
    });

    test('reads cached revisions again, and sends only what is new', async () => {
      expect(await watch.sentOver(3)).toEqual(['definition-invalid-image', 'service-definition-mismatch']);
    });

    test('resolves nothing while the revisions cannot be read again', async () => {
      watch.fault = (action) => action === 'ecs:DescribeTaskDefinition' && denied(action);
      expect(new Set(await watch.sentOver(3))).toEqual(new Set(['scan-incomplete']));
    });
  });
});

test('the watch does not report a literal path, which a machine may have had for years', async () => {
  const watch = new Timeline();
  watch.scope.register('job', definition());
  watch.scope.putStateMachine('load', workflow({ Run: runTaskState('job', { Command: ['$.argv'] }) }));
  expect(await watch.sentRules()).toEqual([]);
});

describe('in the watch, a health check without CMD', () => {
  const rule = 'definition-invalid-health-check';
  function put(scope, isFaulty, user) {
    const command = isFaulty ? ['curl -f localhost'] : ['CMD', 'check'];
    scope.register('web', definition({ healthCheck: { command }, user }));
  }

  async function watching(isFaulty) {
    const watch = new Timeline();
    put(watch.scope, isFaulty, 'a');
    watch.rules = RULES.filter(({ id }) => id !== rule);
    await watch.tick();
    watch.rules = RULES;
    return watch;
  }

  test('is sent once, when a change brings the fault in', async () => {
    const watch = await watching(false);
    put(watch.scope, true, 'a');
    expect(await watch.sentRules()).toContain(rule);
    expect(await watch.sentRules()).toEqual([]);
  });

  test('is not sent for what was there before an upgrade, nor for a change beside it', async () => {
    const watch = await watching(true);
    expect(await watch.sentRules()).toEqual([]);
    put(watch.scope, true, 'b');
    expect(await watch.sentRules()).not.toContain(rule);
  });
});
