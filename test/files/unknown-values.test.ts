// An unknown value raises nothing, wherever it stands, and hides no fault beside it.
import fc from 'fast-check';
import { reportOnFiles } from '../../commands/check/files';
import { privilegeGains } from '../../core/definition/analysis/privilege';
import { canonicalize } from '../../core/definition/schema/canonical';
import { LAUNCHER_DESCRIPTORS } from '../../core/kinds';
import { readDeclared } from '../../core/launcher/descriptor';
import { toRevision } from '../../core/revision/revision';
import { makeConfig } from '../../core/settings/config';
import { joinTexts, UNKNOWN, unknownFrom } from '../../core/util/unknown';
import { toApiShape } from '../../iac/model/api-shape';
import { joinContents } from '../../iac/model/contents';
import { runTaskState, workflow } from '../support/builders';
import { ROLE, SECRET_ARN } from '../support/refusals';
import { rulesOf } from '../support/scanning';

const CLUSTER = 'arn:aws:ecs:us-east-1:111122223333:cluster/main';

const APP = {
  name: 'app',
  image: 'example/app:1',
  cpu: 512,
  memory: 2048,
  memoryReservation: 1024,
  privileged: true,
  environment: [{ name: 'LEVEL', value: 'info' }],
  secrets: [{ name: 'TOKEN', valueFrom: `${SECRET_ARN}:key::` }],
  portMappings: [{ containerPort: 80, name: 'http' }, { containerPortRange: '9000-9010' }],
  mountPoints: [
    { sourceVolume: 'data', containerPath: '/data' },
    { sourceVolume: 'host', containerPath: '/host', readOnly: true },
  ],
  dependsOn: [
    { containerName: 'init', condition: 'SUCCESS' },
    { containerName: 'router', condition: 'HEALTHY' },
  ],
  linuxParameters: {
    capabilities: { add: ['SYS_PTRACE'], drop: ['NET_RAW', 'MKNOD'] },
    devices: [{ hostPath: '/dev/fuse' }],
  },
  logConfiguration: { logDriver: 'awsfirelens', secretOptions: [{ name: 'key', valueFrom: SECRET_ARN }] },
};
const INIT = { name: 'init', image: 'init:1', essential: false, memory: 128 };
const ROUTER = {
  name: 'router',
  image: 'router:1',
  memoryReservation: 64,
  firelensConfiguration: { type: 'fluentbit' },
  healthCheck: { command: ['CMD-SHELL', 'curl -f localhost'] },
  logConfiguration: { logDriver: 'awslogs', options: { 'awslogs-create-group': 'true' } },
};
const TASK = {
  family: 'web',
  networkMode: 'awsvpc',
  executionRoleArn: ROLE,
  volumes: [
    { name: 'data', configuredAtLaunch: true },
    { name: 'host', host: { sourcePath: '/var/run' } },
  ],
  containerDefinitions: [APP, INIT, ROUTER],
};
const FARGATE = { ...TASK, requiresCompatibilities: ['FARGATE'], cpu: '1024', memory: '4096' };
const UNSIZED = { ...TASK, networkMode: 'bridge', pidMode: 'host' };
// Windows ignores the task's size, so its containers may be larger.
const WINDOWS = { ...TASK, memory: '512', runtimePlatform: { operatingSystemFamily: 'WINDOWS_SERVER_2022_CORE' } };

/** A launcher of each kind, as its properties. */
function launchersOf({ networkMode, requiresCompatibilities: [launchType] = ['EC2'] }) {
  const network = networkMode === 'awsvpc' ? { networkConfiguration: { awsvpcConfiguration: { subnets: ['a'] } } } : {};
  // The task is made too small for the container as it is defined, and the container smaller still.
  const override = {
    cpu: '256',
    memory: '1024',
    containerOverrides: [
      { name: 'app', cpu: 256, memory: 512, memoryReservation: 256 },
      { name: 'init', command: ['migrate'] },
    ],
  };
  const ecsParameters = { taskDefinitionArn: 'web', launchType, ...network };
  const state = runTaskState('web', { 'Command.$': '$.argv', Memory: 1024 }, { LaunchType: launchType });
  if (networkMode !== 'awsvpc') delete state.Parameters.NetworkConfiguration;
  return {
    service: {
      taskDefinition: 'web',
      capacityProviderStrategy: [{ capacityProvider: launchType, weight: 1 }],
      loadBalancers: [
        { containerName: 'app', containerPort: 80 },
        { containerName: 'app', containerPort: 9005 },
      ],
      serviceConnectConfiguration: { enabled: true, services: [{ portName: 'http' }] },
      volumeConfigurations: [{ name: 'data' }],
      ...network,
    },
    pipe: { target: CLUSTER, targetParameters: { ecsTaskParameters: { ...ecsParameters, overrides: override } } },
    rule: { targets: [{ id: 'job', arn: CLUSTER, roleArn: ROLE, ecsParameters, input: override }] },
    schedule: { target: { arn: CLUSTER, roleArn: ROLE, ecsParameters, input: override } },
    'state-machine': { definition: workflow({ Run: state }) },
  };
}

/** Every value that differs from this one in one place: a subtree, the end of a text, or a run of items is unknown. */
function* withOneHole(value, unknown) {
  if (Array.isArray(value)) {
    for (let from = 0; from <= value.length; from++) {
      for (let to = from; to <= value.length; to++) yield value.toSpliced(from, to - from, unknown);
    }
  }
  if (typeof value !== 'object') return;
  for (const [key, inner] of Object.entries(value)) {
    const holes = [unknown, ...withOneHole(inner, unknown)];
    if (typeof inner === 'string' && !inner.startsWith(UNKNOWN)) {
      holes.push(joinTexts([inner.slice(0, -1), unknown]), joinTexts([unknown, inner.slice(1)]));
    }
    for (const hole of holes) yield Array.isArray(value) ? value.with(Number(key), hole) : { ...value, [key]: hole };
  }
}

/** Each number picks one more hole. A plan's unknown values are all alike, and those of source are told apart. */
function withHoles(value, picks, side = '') {
  return picks.reduce((current, pick, index) => {
    const all = [...withOneHole(current, pick % 2 ? UNKNOWN : unknownFrom(`${side}${index}`))];
    return all[(pick >> 1) % all.length];
  }, value);
}

const config = makeConfig({});

function raised(body, properties, provider = 'native') {
  const definition = { ...toRevision(body, 'web'), family: 'web', file: 'file', declared: true };
  const launchers = LAUNCHER_DESCRIPTORS.flatMap((descriptor) => {
    const written = properties[descriptor.kind];
    if (typeof written !== 'object') return [];
    const identity = { name: descriptor.kind, resource: descriptor.kind, file: 'file' };
    const declared = readDeclared(descriptor, toApiShape(written), { identity, provider, pending: true });
    return declared.map(({ launcher }) => ({ launcher, definition }));
  });
  const contents = joinContents([{ definitions: [definition], launchers }]);
  const read = {
    contents,
    errors: [],
    foundFiles: new Set(),
    plansOf: new Map(),
    unreadFiles: [],
    filesRead: 1,
    filesSkipped: 0,
  };
  return reportOnFiles(read, config, 0).findings;
}

const titles = (findings) => findings.map(({ title }) => title);
const gains = (before, after) => privilegeGains(canonicalize(before), canonicalize(after));
const picks = fc.array(fc.noBias(fc.nat()), { maxLength: 4 });
const SEEDED = { seed: 26, numRuns: 100 };

describe.each([
  ['Fargate', FARGATE],
  ['unsized', UNSIZED],
  ['Windows', WINDOWS],
])('a healthy %s definition and its launchers', (_, body) => {
  const launchers = launchersOf(body);

  test('raise nothing with any one hole', () => {
    expect(titles(raised(body, launchers))).toEqual([]);
    for (const holed of withOneHole(body, UNKNOWN)) {
      const found = [...titles(raised(holed, launchers)), ...gains(holed, body), ...gains(body, holed)];
      expect({ holed, found }).toEqual({ holed, found: [] });
    }
    for (const [kind, properties] of Object.entries(launchers)) {
      for (const holed of withOneHole(properties, UNKNOWN)) {
        expect({ holed, found: titles(raised(body, { [kind]: holed })) }).toEqual({ holed, found: [] });
      }
    }
  });

  test('raise nothing with several', () => {
    const law = fc.property(picks, picks, (ofBody, ofLaunchers) => {
      expect(titles(raised(withHoles(body, ofBody), withHoles(launchers, ofLaunchers, 'launcher')))).toEqual([]);
      expect(gains(withHoles(body, ofBody), withHoles(body, ofLaunchers, 'after'))).toEqual([]);
    });
    fc.assert(law, SEEDED);
  });
});

test.each([
  ['definition-invalid-image', { image: 'app:' }],
  ['definition-invalid-size', { memory: 8192 }],
  ['definition-invalid-health-check', { healthCheck: { command: ['curl -f localhost', UNKNOWN] } }],
  ['definition-invalid-secret', { environment: [UNKNOWN, { name: 'TOKEN', value: 'a' }] }],
  ['definition-invalid-dependency', { dependsOn: [UNKNOWN, { containerName: 'init', condition: 'HEALTHY' }] }],
  ['definition-missing-volume', { mountPoints: [UNKNOWN, { sourceVolume: 'other' }] }],
  ['service-definition-mismatch', { portMappings: [{ containerPort: 80, name: UNKNOWN }] }],
])('%s is found beside an unknown container', (rule, fault) => {
  const body = { ...FARGATE, containerDefinitions: [UNKNOWN, { ...APP, ...fault }, INIT] };
  expect(rulesOf(raised(body, { service: launchersOf(body).service }))).toEqual([rule]);
});

test('a gain of privilege is found beside unknown values', () => {
  const withInit = (init) => ({
    containerDefinitions: [
      { ...APP, privileged: UNKNOWN },
      { ...init, image: UNKNOWN },
    ],
  });
  expect(gains(withInit(INIT), withInit({ ...INIT, privileged: true }))).toEqual([
    { kind: 'privileged', container: 'init' },
  ]);
});
