// AWS's answers may be empty, stale or at odds with each other. None of that is an all-clear, or hides a change.
import { API } from '../stand-in/api';
import { AwsError } from '../stand-in/errors';
import { definition, ecsTarget, memoryInput, pipe, SIZES } from '../support/builders';
import { failed, Timeline } from '../support/timeline';

let watch, scope;
beforeEach(async () => {
  watch = new Timeline();
  ({ scope } = watch);
  scope.register('web', definition());
  await watch.tick();
});

const notFound = () => new AwsError('ClientException', 'Unable to describe task definition.');
const hide = (name, error = notFound) =>
  (watch.fault = (action, input) => input.taskDefinition === name && error(action));
const titles = async () => (await watch.tick()).map(({ title }) => title);

describe.each([
  ['pipes:ListPipes', { Pipes: [] }],
  ['pipes:ListPipes', {}],
  ['pipes:DescribePipe', {}],
  ['events:ListEventBuses', { EventBuses: [] }],
  ['events:ListRules', { Rules: [] }],
  ['events:ListTargetsByRule', {}],
  ['scheduler:ListSchedules', { Schedules: [] }],
  ['scheduler:GetSchedule', {}],
  ['ecs:ListClusters', { clusterArns: [] }],
  ['ecs:ListServices', { serviceArns: [] }],
  ['ecs:DescribeServices', { services: [], failures: [] }],
  ['ecs:ListTaskDefinitions', { taskDefinitionArns: [] }],
  ['ecs:DescribeTaskDefinition', {}],
])('%s answering %j', (spoiled, answer) => {
  test('resolves nothing', async () => {
    scope.register('web', definition({ command: ['[object Object]'] }));
    scope.putPipe('jobs', pipe('web', { ...SIZES, Cpu: 0 }));
    scope.putRule('purge', [ecsTarget('web', { Input: memoryInput(0) })]);
    scope.putSchedule('backup', ecsTarget('web', { Input: memoryInput(0) }));
    scope.putService('shop', 'web', { networkConfiguration: null });
    expect(await watch.tick()).toHaveLength(6);
    watch.tamper = (action, real) => (action === spoiled ? answer : real);
    const sent = await watch.sentOver(4);
    expect(sent.filter((rule) => rule !== 'scan-incomplete')).toEqual([]);
  });
});

test('a listing that lacks the newest revision does not resolve what that raised, and a real fix does', async () => {
  scope.register('web', definition({ command: ['[object Object]'] }), { keep: true });
  expect(await watch.sentRules()).toContain('definition-unresolved-value');
  const stale = { taskDefinitionArns: [scope.revisionArn('web', 1)] };
  watch.tamper = (action, real) => (action === 'ecs:ListTaskDefinitions' ? stale : real);
  expect(await watch.sentOver(4)).toEqual([]);
  scope.deregister('web', 2);
  expect(await watch.sentOver(4)).toEqual(['definition-unresolved-value resolved']);
});

const listOnly = (...numbers) => {
  const listing = { taskDefinitionArns: numbers.map((number) => scope.revisionArn('web', number)) };
  watch.tamper = (action, real) => (action === 'ecs:ListTaskDefinitions' ? listing : real);
};

test('a listing that lacks a new revision with the same fault as the one it replaced resolves nothing', async () => {
  scope.register('web', definition({ command: ['[object Object]'] }), { keep: true });
  await watch.tick();
  scope.register('web', definition({ command: ['[object Object]'], memory: 512 }));
  listOnly(1);
  expect(await watch.sentOver(4)).toEqual(['revision-changed']);
});

test('a listing that still shows a deregistered revision raises nothing about it, and delays no launcher', async () => {
  scope.register('web', definition({ command: ['[object Object]'] }), { keep: true });
  scope.deregister('web', 2);
  scope.putPipe('jobs', pipe('web', { ...SIZES, Cpu: 0 }));
  listOnly(1, 2);
  expect(await watch.sentRules()).toEqual(['override-zero-cpu', 'revision-changed']);
});

test('a condition that was found despite a stale listing is not resolved by empty ones', async () => {
  scope.register('web', definition({ memory: 512 }));
  scope.register('web', definition({ command: ['[object Object]'] }));
  listOnly(2);
  expect(await watch.sentRules()).toContain('definition-unresolved-value');
  listOnly();
  expect(await watch.sentOver(5)).not.toContain('definition-unresolved-value resolved');
});

test("a new family's second revision is compared, although its deregistered first one shows up late", async () => {
  scope.register('api', definition(), { at: 0 });
  scope.register('api', definition({ memory: 512 }));
  watch.fault = (_, { taskDefinition }) => taskDefinition === 'api:1' && notFound();
  expect(await watch.sentRules()).toEqual([]);
  watch.fault = () => false;
  expect(await watch.sentOver(3)).toEqual(['revision-changed']);
});

test('an empty listing resolves nothing for a family that had no ACTIVE revision for a moment', async () => {
  const broken = definition({ command: ['[object Object]'] });
  scope.register('web', broken);
  await watch.tick();
  scope.deregister('web', 2);
  await watch.tick();
  scope.register('web', broken);
  listOnly();
  expect(await watch.sentOver(5)).not.toContain('definition-unresolved-value resolved');
});

test("a stale listing resolves nothing after a scan that died between a launcher's row and its family's", async () => {
  scope.putPipe('jobs', pipe('web', SIZES));
  await watch.tick();
  scope.register('web', definition({ name: 'renamed' }), { keep: true });
  const isRowWritten = () => [...watch.rows.values()].some(({ data }) => data.includes('override-unknown-container'));
  watch.fault = (action) => action.startsWith('dynamodb') && isRowWritten() && new Error('died');
  await expect(watch.tick()).rejects.toThrow('died');
  watch.fault = () => false;
  listOnly(1);
  expect(await watch.sentRules()).toEqual(['override-unknown-container', 'revision-changed']);
});

test.each([
  ['web', 'override-unknown-container'],
  ['web:2', 'target-inactive-revision'],
])(
  'a stale listing does not bring back a revision for a Pipe on %s, after a scan that died',
  async (reference, rule) => {
    scope.register('web', definition({ name: 'renamed' }), { keep: true });
    scope.putPipe('jobs', pipe(reference, { ...SIZES, Name: 'renamed' }));
    await watch.tick();
    scope.deregister('web', 2);
    const isRowWritten = () => [...watch.rows.values()].some(({ data }) => data.includes(rule));
    watch.fault = (action) => action.startsWith('dynamodb') && isRowWritten() && new Error('died');
    await expect(watch.tick(15)).rejects.toThrow('died');
    watch.fault = () => false;
    listOnly(1, 2);
    expect(await watch.sentRules()).toEqual([rule]);
  },
);

test('a stale listing resolves nothing after a scan that judged a launcher without any listing', async () => {
  scope.register('web', definition({ name: 'renamed' }), { keep: true });
  scope.putPipe('jobs', pipe('web', SIZES));
  watch.fault = (action) => action.startsWith('ecs:ListTaskDefinition') && failed(action);
  expect(await watch.sentRules()).toContain('override-unknown-container');
  watch.fault = () => false;
  listOnly(1);
  expect(await watch.sentRules()).toEqual(['revision-changed']);
});

test('a revision is not called a no-op when its predecessor was deleted during a break in the watch', async () => {
  scope.register('web', definition({ memory: 512 }), { keep: true });
  await watch.tick();
  scope.delete('web', 2);
  watch.settings = { families: { exclude: ['web'] } };
  await watch.tick();
  watch.settings = {};
  await watch.tick();
  scope.register('web', definition());
  expect(await watch.sentOver(8)).toEqual([]);
  const stored = [...watch.rows.values()].map(({ data }) => data).join();
  expect(stored).toContain('web:3 may have changed (compared with web:1)');
});

test('a newest revision that ECS does not know by its number yet does not resolve a stale pin', async () => {
  scope.putPipe('jobs', pipe('web:1', SIZES));
  scope.register('web', definition({ memory: 512 }), { keep: true });
  expect(await watch.sentRules(31)).toContain('target-stale-revision');
  scope.register('web', definition({ memory: 640 }), { keep: true });
  scope.putPipe('jobs', pipe('web:1', { ...SIZES, Memory: 1024 }));
  watch.fault = (action, { taskDefinition }) =>
    action.startsWith('ecs:ListTaskDefinition') ? failed(action) : taskDefinition === 'web:3' && notFound();
  expect(await watch.sentRules()).not.toContain('target-stale-revision resolved');
});

test('an empty listing does not make a launcher that follows its family look broken', async () => {
  scope.register('api', definition());
  scope.putPipe('jobs', pipe('api', SIZES));
  listOnly();
  expect(await watch.sentOver(5)).toEqual([]);
  scope.deregister('api', 1);
  expect(await watch.sentOver(5)).toEqual(['target-missing-revision']);
});

test('no scan is complete while the launchers and the definitions can only be read by turns', async () => {
  const { lastCompleteScan } = (await watch.status()).scopes[0];
  scope.putPipe('jobs', pipe('web', { ...SIZES, Cpu: 0 }));
  scope.register('web', definition({ memory: 512 }));
  for (const broken of [/TaskDefinition/, /^pipes/]) {
    watch.fault = (action) => broken.test(action) && failed(action);
    expect(await watch.sentRules()).not.toContain('override-zero-cpu');
  }
  expect((await watch.status()).scopes[0].lastCompleteScan).toBe(lastCompleteScan);
});

describe('a revision that cannot be described', () => {
  test('makes the scan incomplete, even if it is listed after a short first page', async () => {
    watch.tamper = (action, real, input) =>
      action === 'ecs:ListTaskDefinitions' ? API.ListTaskDefinitions(scope, { ...input, maxResults: 1 }) : real;
    for (const memory of [512, 640, 768, 896]) scope.register('web', definition({ memory }), { keep: true });
    hide('web:4');
    await watch.tick();
    expect((await watch.status()).complete).toBe(false);
  });

  test('does not resolve a stale pin', async () => {
    scope.putPipe('jobs', pipe('web:1', SIZES));
    scope.register('web', definition({ memory: 512 }), { keep: true });
    expect(await watch.sentRules(31)).toContain('target-stale-revision');
    scope.register('web', definition({ memory: 640 }), { keep: true });
    hide('web:3');
    expect(await watch.sentRules()).toEqual([]);
  });

  test('does not have a later no-op counted again in each scan', async () => {
    for (let count = 0; count < 3; count++) scope.register('web', definition());
    scope.delete('web', 2);
    await watch.sentOver(3);
    const [{ findings }] = (await watch.status()).scopes;
    expect(findings).toMatchObject([{ title: 'web:4 was registered with its definition unchanged' }]);
  });

  test('for one scan is judged in the next, and so is its revert', async () => {
    scope.register('web', definition({ privileged: true }));
    scope.register('web', definition());
    hide('web:2');
    expect(await titles()).toEqual([]);
    watch.fault = () => false;
    expect(await titles()).toEqual(['web:2 gained privilege', 'web:3 changed']);
    expect(await watch.sentOver(10)).toEqual([]);
  });

  test('in two scans that are hours apart is not taken for deleted yet', async () => {
    scope.register('web', definition({ privileged: true }));
    scope.register('web', definition());
    hide('web:2');
    await watch.tick();
    await watch.tick(120);
    watch.fault = () => false;
    expect(await titles()).toEqual(['web:2 gained privilege', 'web:3 changed']);
  });

  test('for good never makes the next one a no-op, and is given up after half an hour', async () => {
    scope.register('web', definition({ privileged: true }));
    scope.register('web', definition());
    scope.delete('web', 2);
    expect(await watch.sentOver(9)).toEqual([]);
    expect([watch.count('ecs:DescribeTaskDefinition'), (await watch.status()).complete]).toEqual([0, true]);
  });

  test.each([
    ['is not found', notFound],
    ['gives an error', failed],
  ])('although it is listed, and %s, is reported and blocks no later one', async (_, error) => {
    scope.register('web', definition({ memory: 512 }), { keep: true });
    scope.register('web', definition({ memory: 512, privileged: true }), { keep: true });
    hide('web:2', error);
    expect((await watch.sentOver(12)).sort()).toEqual(['revision-changed', 'scan-incomplete']);
    watch.fault = () => false;
    expect(await watch.tick()).toMatchObject([{ title: 'web:2 changed' }, { status: 'resolved' }]);
  });

  test('is not skipped when every describe fails', async () => {
    for (let memory = 100; memory < 160; memory++) scope.register('web', definition({ memory }));
    watch.fault = (action) => action === 'ecs:DescribeTaskDefinition' && failed(action);
    await watch.sentOver(40);
    watch.fault = () => false;
    expect((await watch.sentOver(2)).filter((rule) => rule === 'revision-changed')).toHaveLength(60);
  });
});

describe('services from before 2021, whose ARN lacks the cluster,', () => {
  const putOld = (cluster, taskDefinition) => {
    const service = scope.services.get(scope.putService('legacy', taskDefinition, {}, cluster));
    service.serviceArn = scope.arn('ecs', 'service/legacy');
  };

  test('are told apart, and keep their keys as twins come and go', async () => {
    putOld('main', 'web:9');
    await watch.sentOver(2);
    const [first] = await watch.tick();
    expect(first.key).toMatch(/:service\/legacy$/);

    putOld('a-first', 'web:1');
    putOld('other', 'web:8');
    await watch.sentOver(2);
    expect(await titles()).toEqual(['Service legacy (cluster other) runs web:8, which does not exist']);
    scope.services.delete(scope.arn('ecs', 'service/main/legacy'));
    expect(await watch.tick()).toMatchObject([{ rule: 'launcher-changed' }, { key: first.key, status: 'resolved' }]);
    expect(await watch.sentOver(20)).toEqual([]);
  });
});

test('a newest revision that cannot be described does not resolve a pin that moves and is still stale', async () => {
  scope.putSchedule('backup', ecsTarget('web:1'));
  scope.register('web', definition({ memory: 1024 }), { keep: true });
  scope.register('web', definition({ memory: 512 }), { keep: true });
  expect(await watch.sentOver(8)).toContain('target-stale-revision');
  hide('web:3');
  scope.putSchedule('backup', ecsTarget('web:2'));
  expect(await watch.sentOver(1)).not.toContain('target-stale-revision resolved');
  watch.fault = () => undefined;
  expect(await watch.sentOver(2)).toEqual([]);
});
