// What the account holds at a place that a state marks as sensitive.
import { Cloud } from '../stand-in/cloud';
import { definition } from '../support/builders';
import { useScratch } from '../support/checking';
import { arn, fill, revisionArn } from './account';
import {
  pulumiClassic,
  pulumiNative,
  shownState,
  stackExport,
  storedState,
  terraformClassic,
  terraformNative,
} from './states';

const scratch = useScratch();
let cloud, scope;
beforeEach(async () => {
  cloud = await new Cloud().start();
  scope = cloud.scope();
  fill(scope);
});
afterEach(() => cloud.stop());

const service = () => scope.services.get(arn('ecs', 'service/main/web'));
const HUSH = /hush|54321|SYS_PTRACE/;

const CONTAINER = {
  image: 'hush/app:1',
  user: 'hush',
  portMappings: [{ containerPort: 54321 }],
  mountPoints: [{ sourceVolume: 'data', containerPath: '/hush/mount' }],
  extraHosts: [{ hostname: 'hush.internal', ipAddress: '10.0.0.1' }],
  linuxParameters: {
    capabilities: { add: ['SYS_PTRACE'] },
    devices: [{ hostPath: '/dev/hush' }],
    tmpfs: [{ containerPath: '/hush/tmp', size: 54321 }],
  },
};
const TASK = {
  taskRoleArn: 'arn:aws:iam::111122223333:role/hush',
  volumes: [{ name: 'data', host: { sourcePath: '/mnt/hush' } }],
};

function deploy(container, task) {
  service().taskDefinition = revisionArn('web', scope.register('web', definition(container, task), { keep: true }));
}

/** Marks attributes, whichever way the provider spells them. The native ones hold null for what is not set. */
function marked(declared, pattern) {
  return declared.map((one) => {
    const isNativeDefinition = /awscc_ecs_task|native:ecs:Task/.test(one.type);
    const role = one.type.startsWith('awscc') ? 'task_role_arn' : 'taskRoleArn';
    const values = isNativeDefinition ? { volumes: null, [role]: null, ...one.values } : one.values;
    return { ...one, values, sensitive: Object.keys(values).filter((key) => pattern.test(key)) };
  });
}

const STATES = [
  ['a raw state', (pattern) => storedState(marked(terraformClassic(), pattern))],
  ['a shown state', (pattern) => shownState(marked(terraformClassic(), pattern))],
  ['an awscc state', (pattern) => storedState(marked(terraformNative(), pattern))],
  ['a Pulumi export', (pattern) => stackExport(marked(pulumiClassic(), pattern))],
  ['an aws-native export', (pattern) => stackExport(marked(pulumiNative(), pattern))],
];

async function drift(state, format = 'json') {
  const args = ['drift', scratch.save('state.json', state), '--format', format, '--reveal', '*'];
  const { status, out, err } = await scratch.command(args, { endpoint: cloud.url });
  expect({ status, err }).toEqual({ status: 1, err: '' });
  return out;
}

test.each(STATES)('%s hides every live value at a marked place, and no other', async (_, stateWith) => {
  deploy(CONTAINER, { ...TASK, memory: '8192' });
  service().loadBalancers = [{ targetGroupArn: 'hush', containerName: 'app', containerPort: 54321 }];
  Object.assign(scope.pipes.get('jobs').TargetParameters.EcsTaskParameters, {
    PlatformVersion: 'hush',
    TaskCount: 54321,
  });

  const out = await drift(stateWith(/^(container_?def|volume|task_?role|load_?bal|target_?param)/i));
  expect(out).not.toMatch(HUSH);
  expect(out).toContain('a volume exposes host path (hidden)');
  expect(out).toContain('platformVersion');
  expect(out).toContain('8192');
});

test.each(['text', 'markdown', 'html', 'github'])('a host path stays hidden as %s', async (format) => {
  deploy({}, { volumes: TASK.volumes });
  expect(await drift(storedState(marked(terraformClassic(), /^volume/)), format)).not.toMatch(HUSH);
});

test('a marked mode that has become "host" is not put into words', async () => {
  deploy({}, { ipcMode: 'host' });
  const out = await drift(storedState(marked(terraformClassic(), /^ipc_mode/)));
  expect(out).toContain('ipcMode');
  expect(out).not.toContain('host');
});

test('an encrypted Pulumi secret hides its live side', async () => {
  deploy({}, { volumes: TASK.volumes, memory: '8192' });
  expect(await drift(stackExport(marked(pulumiClassic(), /^volume/), false))).not.toMatch(HUSH);
});

test("a mark on one entry's field holds for the entries that were added", async () => {
  const declared = terraformClassic();
  declared[0].values.volume = [{ name: 'old', host_path: '/mnt/old' }];
  const state = storedState(declared);
  state.resources[0].instances[0].sensitive_attributes = [
    [
      { type: 'get_attr', value: 'volume' },
      { type: 'index', value: { value: 0, type: 'number' } },
      { type: 'get_attr', value: 'host_path' },
    ],
  ];
  deploy({}, { volumes: [{ name: 'first' }, ...TASK.volumes] });
  const out = await drift(state);
  expect(out).not.toMatch(HUSH);
  expect(out).toContain('volumes[data]');
});

test("a launcher's setting that is marked while it is empty hides what it has become", async () => {
  service().placementStrategy = [{ type: 'spread', field: 'attribute:hush' }];
  const out = await drift(storedState(marked(terraformClassic(), /^ordered_placement/)));
  expect(JSON.parse(out).findings).toMatchObject([{ changes: [{ path: 'placementStrategy', hidden: true }] }]);
});

test.each(['diff', 'check'])('%s hides it in a saved revision too', async (command) => {
  const state = scratch.save('state.json', storedState(marked(terraformClassic().slice(0, 1), /^volume/)));
  const saved = definition({}, { family: 'web', taskDefinitionArn: revisionArn('web', 2), volumes: TASK.volumes });
  const { out } = await scratch.command([command, state, scratch.save('live.json', saved)]);
  expect(out).toContain('volumes[data]');
  expect(out).not.toMatch(HUSH);
});
