import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import plans from '../cases/plans/index.json';
import { SECRET } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
const casePath = (file) => join(__dirname, '../cases/plans', file);
const checked = (document, settings) => check([scratch.save('plan.json', document)], settings);

function edited(file, edit) {
  const plan = JSON.parse(readFileSync(casePath(file), 'utf8'));
  edit(plan.resource_changes[0].change, plan);
  return plan;
}

test.each(plans)('$file: $why', async ({ file, expect: expected, forbid }) => {
  const report = await check([casePath(file)]);
  const raised = rulesOf(report.findings);
  expect(report.complete).toBe(true);
  expect(raised).toEqual(expect.arrayContaining(expected));
  expect(raised.filter((rule) => forbid.includes(rule))).toEqual([]);
  expect(JSON.stringify(report)).not.toContain('canary');
});

test('plan-noop gives the lines for the fields that cause the replacement, and for no others', async () => {
  expect((await check([casePath('noop-replace-b.json')])).findings.map(({ fix }) => fix)).toEqual([
    'write cpu = "256"\nwrite memory = "512"',
    'in containerDefinitions[log-router], write user = "0"',
    'list containerDefinitions[app].portMappings in the order ["8080/tcp","9090/tcp"]',
  ]);
});

test('a replacement that was asked for blames no field', async () => {
  const plan = edited('noop-replace-a.json', (change, { resource_changes: [resource] }) => {
    delete change.replace_paths;
    resource.action_reason = 'replace_by_request';
  });
  expect((await checked(plan)).findings).toMatchObject([
    { evidence: ['The plan was made with -replace.'], fix: 'plan without -replace, unless that was meant' },
  ]);
});

test('a real change is shown alone', async () => {
  expect((await check([casePath('real-change-a.json')])).comparisons[0].changes).toEqual([
    { path: 'containerDefinitions[gateway].memory', kind: 'modified', before: 2048, after: 512 },
  ]);
});

test('a value known only after apply is "cannot tell", by name', async () => {
  expect((await check([casePath('unknown-definitions-a.json')])).comparisons).toMatchObject([
    { kind: 'unknown', verdict: 'changed', unknown: ['containerDefinitions'] },
  ]);
});

test.each([
  [
    'a role that is not known yet',
    'noop-replace-a.json',
    (change) => (change.after_unknown.task_role_arn = true),
    'unknown',
  ],
  [
    'a dynamic block that is not known yet',
    'noop-replace-a.json',
    (change) => (change.after_unknown.volume = true),
    'unknown',
  ],
  ['another region', 'noop-replace-a.json', (change) => (change.after.region = 'eu-west-1'), 'change'],
  [
    'a new host volume',
    'noop-replace-a.json',
    (change) => (change.after.volume = [{ name: 'v', host_path: '/etc' }]),
    'change',
  ],
  [
    'an attribute that this release does not know',
    'noop-replace-a.json',
    (change) => (change.after.next_year = 'on'),
    'change',
  ],
  [
    'an awscc limit that the configuration no longer sets',
    'awscc-noop-a.json',
    (change) => (change.before.container_definitions[0].memory = 256),
    'change',
  ],
  [
    'awscc containers built from a local',
    'awscc-noop-a.json',
    (_, plan) =>
      (plan.configuration.root_module.resources[0].expressions.container_definitions = {
        references: ['local.containers'],
      }),
    'unknown',
  ],
  ['an awscc plan without its configuration', 'awscc-noop-a.json', (_, plan) => delete plan.configuration, 'unknown'],
])('%s is never a no-op', async (_, file, edit, kind) => {
  const { comparisons, findings } = await checked(edited(file, edit));
  expect(comparisons[0].kind).toBe(kind);
  expect(rulesOf(findings)).not.toContain('plan-noop');
});

test('a plan that gains privilege is critical', async () => {
  const plan = edited('noop-replace-a.json', (change) => (change.after.pid_mode = 'host'));
  expect((await checked(plan)).findings).toMatchObject([{ rule: 'revision-changed', severity: 'critical' }]);
});

test.each([
  ['its subnets in another order', () => undefined, 2],
  [
    'another subnet',
    (change) => (change.after.network_configuration.awsvpc_configuration.subnets[0] = 'subnet-new'),
    1,
  ],
  ['a revision that CI deployed since', (change) => (change.before.task_definition = 'carts-store:31'), 1],
  ['another count', (change) => (change.after.desired_count = 0), 1],
  ['a definition that really changes', (_, plan) => (plan.resource_changes[1].change.after.cpu = '512'), 1],
])('of two services, one with %s', async (_, edit, noops) => {
  expect(
    (await checked(edited('awscc-noop-b.json', edit))).findings.filter(({ resource }) =>
      resource.includes('ecs_service'),
    ),
  ).toHaveLength(noops);
});

test('what Terraform marks sensitive stays hidden under reveal', async () => {
  const plan = (sensitive) =>
    edited('noop-replace-a.json', (change) => {
      change.after.container_definitions = change.after.container_definitions.replace('"info"', `"${SECRET}"`);
      change.before_sensitive.container_definitions = sensitive;
    });
  expect(JSON.stringify(await checked(plan(false), { reveal: ['*'] }))).toContain(SECRET);
  expect(JSON.stringify(await checked(plan(true), { reveal: ['*'] }))).not.toMatch(new RegExp(`${SECRET}|canary`));
});

test('so does a sensitive host path, in the evidence of a gain of privilege', async () => {
  const plan = edited('noop-replace-a.json', (change) => {
    change.after.volume = [{ name: 'v', host_path: `/${SECRET}` }];
    change.after_sensitive.volume = [{ host_path: true }];
  });
  const report = await checked(plan);
  expect(report.findings[0].evidence[0]).toBe('Now a volume exposes host path (hidden).');
  expect(JSON.stringify(report)).not.toContain(SECRET);
});

test('so does what a raw state marks', async () => {
  const state = (revision) => {
    const attributes = {
      family: 'web',
      arn: `arn:aws:ecs:us-east-1:111122223333:task-definition/web:${revision}`,
      container_definitions: JSON.stringify([{ name: 'app', command: [SECRET + revision] }]),
    };
    const instances = [{ attributes, sensitive_attributes: [[{ type: 'get_attr', value: 'container_definitions' }]] }];
    return scratch.save(`${revision}.tfstate`, {
      version: 4,
      terraform_version: '1.9.0',
      resources: [{ mode: 'managed', type: 'aws_ecs_task_definition', name: 'web', instances }],
    });
  };
  expect((await check([state(1), state(2)], { reveal: ['*'] })).comparisons[0].changes).toEqual([
    { path: 'containerDefinitions[app].command', kind: 'modified', hidden: true },
  ]);
});

test('a plan that stopped on an error is incomplete', async () => {
  expect((await checked(edited('noop-replace-a.json', (_, plan) => (plan.errored = true)))).complete).toBe(false);
});

describe('a new Pipe that omits its sizes', () => {
  const created = (module_address, type, index, after, after_unknown) => ({
    ...{ module_address, type, index, name: 'this', mode: 'managed' },
    address: `${module_address ? `${module_address}.` : ''}${type}.this${index ? `["${index}"]` : ''}`,
    change: { actions: ['create'], before: null, after, after_unknown },
  });
  const task = (module, index, memory) =>
    created(
      module,
      'aws_ecs_task_definition',
      index,
      { family: `f${memory}`, container_definitions: JSON.stringify([{ name: 'app', memory }]) },
      { arn: true },
    );
  const parameters = (inner) => ({ target_parameters: [{ ecs_task_parameters: [inner] }] });
  const trigger = (module, index, type = 'aws_pipes_pipe') =>
    created(
      module,
      type,
      index,
      parameters({ overrides: [{ container_override: [{ name: 'app', memory: null }] }] }),
      parameters({ task_definition_arn: true }),
    );
  const triggerBlock = (references, more) => ({
    address: 'aws_pipes_pipe.this',
    expressions: parameters({ task_definition_arn: { references } }),
    ...more,
  });
  const memoryToRestate = async (resource_changes, root_module) =>
    (await checked({ resource_changes, configuration: { root_module } })).findings.map(
      ({ fix }) => /memory = (\d+)/.exec(fix)?.[1],
    );
  const pair = [task(undefined, 'a', 111), task(undefined, 'b', 222), trigger(undefined, 'b')];

  test.each([
    ['each.key', ['aws_ecs_task_definition.this', 'each.key'], '222'],
    [
      'a literal key',
      ['aws_ecs_task_definition.this["a"].arn', 'aws_ecs_task_definition.this["a"]', 'aws_ecs_task_definition.this'],
      '111',
    ],
    ['each.value', ['each.value.arn', 'each.value'], '222'],
    ['a key that cannot be followed', ['aws_ecs_task_definition.this', 'local.which'], undefined],
  ])('is tied to its definition, or to none, through %s', async (_, references, memory) => {
    expect(
      await memoryToRestate(pair, {
        resources: [
          triggerBlock(references, { for_each_expression: { references: ['aws_ecs_task_definition.this'] } }),
        ],
      }),
    ).toEqual([memory]);
  });

  test("is tied through one module's output and another's variable", async () => {
    const changes = [
      task('module.task["a"]', undefined, 111),
      task('module.task["b"]', undefined, 222),
      trigger('module.trigger["a"]'),
      trigger('module.trigger["b"]'),
    ];
    const module_calls = {
      task: {
        module: {
          outputs: {
            arn: { expression: { references: ['aws_ecs_task_definition.this.arn', 'aws_ecs_task_definition.this'] } },
          },
        },
      },
      trigger: {
        expressions: { definition: { references: ['module.task', 'each.key'] } },
        module: { resources: [triggerBlock(['var.definition'])] },
      },
    };
    expect(await memoryToRestate(changes, { module_calls })).toEqual(['111', '222']);
  });

  test.each([
    ['a local', triggerBlock(['local.arn'])],
    ['a dynamic block', { address: 'aws_pipes_pipe.this', expressions: {} }],
  ])('is tied behind %s only if the plan has one new definition', async (_, block) => {
    expect(await memoryToRestate(pair.slice(1), { resources: [block] })).toEqual(['222']);
    expect(await memoryToRestate(pair, { resources: [block] })).toEqual([undefined]);
  });

  test('sends no zeros through awscc', async () => {
    expect(await memoryToRestate([trigger(undefined, undefined, 'awscc_pipes_pipe')], {})).toEqual([]);
  });
});

test('rule targets and schedules in a state are judged, and a disabled rule makes its findings info', async () => {
  const input = JSON.stringify({ containerOverrides: [{ name: 'ap' }] });
  const ecs = [{ task_definition_arn: 'web', network_configuration: [] }];
  const resources = Object.entries({
    aws_ecs_task_definition: { family: 'web', container_definitions: '[{"name":"app"}]' },
    aws_cloudwatch_event_rule: { name: 'nightly', state: 'DISABLED' },
    aws_cloudwatch_event_target: { rule: 'nightly', target_id: 'task', input, ecs_target: ecs },
    aws_scheduler_schedule: { name: 'hourly', target: [{ input, ecs_parameters: ecs }] },
  }).map(([type, values]) => ({ address: `${type}.a`, mode: 'managed', type, values }));
  expect(
    (await checked({ format_version: '1.0', values: { root_module: { child_modules: [{ resources }] } } })).findings,
  ).toMatchObject([
    { rule: 'override-unknown-container', severity: 'critical', resource: 'aws_scheduler_schedule.a' },
    { rule: 'override-unknown-container', severity: 'info', resource: 'aws_cloudwatch_event_target.a' },
  ]);
});

test.each([
  [2048, ['override-masks-change']],
  [512, []],
])("a plan that cuts memory from 2048 to 512, beside a Pipe's override of %d", async (memory, rules) => {
  const plan = edited('real-change-a.json', ({ after: { family } }, { resource_changes }) => {
    const container_override = [{ name: 'gateway', cpu: 64, memory, memory_reservation: 64 }];
    const ecs_task_parameters = [{ task_definition_arn: family, overrides: [{ container_override }] }];
    const after = { name: 'jobs', target_parameters: [{ ecs_task_parameters }] };
    const change = { actions: ['no-op'], before: after, after };
    resource_changes.push({ address: 'aws_pipes_pipe.jobs', mode: 'managed', type: 'aws_pipes_pipe', change });
  });
  const raised = rulesOf((await checked(plan)).findings);
  expect(raised.filter((rule) => rule === 'override-masks-change')).toEqual(rules);
});
