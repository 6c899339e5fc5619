import { describeGain } from '../../core/definition/analysis/privilege';
import { canonicalize } from '../../core/definition/schema/canonical';
import { toRevision } from '../../core/revision/revision';
import { compareRevisions, diffRevisions } from '../../core/revision/step';
import { makeConfig } from '../../core/settings/config';
import { definition } from '../support/builders';

const revision = (body, sensitive = []) => ({ ...toRevision(body, 'web'), sensitive: new Set(sensitive) });
const step = (before, after) => compareRevisions(before, after, [], makeConfig({ reveal: ['*'] }));
const sentences = (before, after) => step(before, after).gains.map(describeGain);

const PATH = '/srv/tenant-4711';
const mounting = (name, readOnly) =>
  definition(
    { name, mountPoints: [{ sourceVolume: 'data', containerPath: '/data', readOnly }] },
    { volumes: [{ name: 'data', host: { sourcePath: PATH } }] },
  );

test('each kind of gain has its sentence', () => {
  const before = definition({
    environment: [],
    secrets: [{ name: 'DB_PASSWORD', valueFrom: 'db' }],
    linuxParameters: { capabilities: { drop: ['NET_RAW'] } },
  });
  const after = definition(
    {
      privileged: true,
      linuxParameters: { capabilities: { add: ['SYS_ADMIN'] }, devices: [{ hostPath: '/dev/fuse' }] },
      mountPoints: [{ sourceVolume: 'etc', containerPath: '/host' }],
    },
    { networkMode: 'host', pidMode: 'host', ipcMode: 'host', volumes: [{ name: 'etc', host: { sourcePath: '/etc' } }] },
  );
  expect(sentences(revision(before), revision(after))).toEqual([
    "the task shares the host's network",
    "the task shares the host's PID namespace",
    "the task shares the host's IPC namespace",
    'a volume exposes host path /etc',
    'container app runs privileged',
    'container app has capability SYS_ADMIN',
    'container app has device /dev/fuse',
    'container app reads host path /etc',
    'container app writes host path /etc',
    'container app holds the secret DB_PASSWORD as plain text',
    'container app no longer drops capability NET_RAW',
  ]);
});

test.each(['app', 'edge-device'])('a sensitive host path is hidden in a container named %s', (name) => {
  const before = revision(definition({ name }));
  const after = revision(mounting(name, false), [PATH]);
  expect(sentences(before, after)).toEqual([
    'a volume exposes host path (hidden)',
    `container ${name} reads host path (hidden)`,
    `container ${name} writes host path (hidden)`,
  ]);
  expect(JSON.stringify(step(before, after).comparison)).not.toContain(PATH);
});

test.each([
  ['earlier', [PATH], []],
  ['later', [], [PATH]],
])('a host path that only the %s side marks as sensitive is hidden', (_, markedBefore, markedAfter) => {
  const before = revision(mounting('app', true), markedBefore);
  const after = revision(mounting('app', false), markedAfter);
  expect(step(before, after).gains).toEqual([{ kind: 'host-write', container: 'app', hostPath: '(hidden)' }]);
});

test('a move from one sensitive host path to another is still a gain', () => {
  const exposing = (path) => revision(definition({}, { volumes: [{ name: 'v', host: { sourcePath: path } }] }), [path]);
  expect(sentences(exposing('/srv/a'), exposing('/srv/b'))).toEqual(['a volume exposes host path (hidden)']);
});

test('a sensitive capability is hidden', () => {
  const before = revision(definition({ linuxParameters: { capabilities: { drop: ['NET_RAW'] } } }), ['NET_RAW']);
  expect(sentences(before, revision(definition()))).toEqual(['container app no longer drops capability (hidden)']);
});

describe("a device's sensitive host path", () => {
  const before = revision(definition({ linuxParameters: { devices: [{ hostPath: '/dev/fuse' }] } }));
  const devices = [{ hostPath: '/dev/fuse' }, { hostPath: PATH }];
  const after = revision(definition({ linuxParameters: { devices } }), [PATH]);

  test('is hidden in the path of the change too', () => {
    expect(sentences(before, after)).toEqual(['container app has device (hidden)']);
    expect(step(before, after).comparison.changes).toMatchObject([
      { path: 'containerDefinitions[app].linuxParameters.devices[(hidden)]', kind: 'added' },
    ]);
    expect(JSON.stringify(step(before, after).comparison)).not.toContain(PATH);
  });

  test('can still be named in the "ignore" setting', () => {
    const config = makeConfig({ ignore: [{ path: `*.devices[${PATH}]` }] });
    expect(compareRevisions(before, after, [], config).comparison.kind).toBe('ignored');
  });
});

test('a secret that gives way to a variable which was there all along is judged on the whole container', () => {
  const environment = [{ name: 'DB_PASSWORD', value: 'hunter2' }];
  const before = revision(definition({ environment, secrets: [{ name: 'DB_PASSWORD', valueFrom: 'db' }] }));
  const after = revision(definition({ environment }));
  expect(step(before, after).comparison.changes.map(({ path }) => path)).toEqual([
    'containerDefinitions[app].secrets[DB_PASSWORD]',
  ]);
  expect(diffRevisions(before, after, makeConfig({})).after()).toEqual(canonicalize(after.body));
});
