import { definition, SECRET } from '../support/builders';
import { Timeline } from '../support/timeline';

const PRIVILEGED = definition({ privileged: true });
const adding = (...add) => definition({ linuxParameters: { capabilities: { add, drop: ['ALL'] } } });
const volume = (sourcePath) => ({ volumes: [{ name: 'v', host: { sourcePath } }] });
const mounting = (path, readOnly) =>
  definition({ mountPoints: [{ sourceVolume: 'v', containerPath: '/mnt', readOnly }] }, volume(path));

let watch;
beforeEach(() => (watch = new Timeline({ minSeverity: 'info' })));

test.each([
  ['nothing special', definition(), 'info'],
  ['privileged: false', definition({ privileged: false }), 'info'],
  ['a default capability after dropping all', adding('NET_BIND_SERVICE', 'CHOWN'), 'info'],
  ['a scratch volume', mounting(undefined, false), 'info'],
  ['a host volume that nothing mounts', definition({}, volume('/')), 'info'],
  ["the host's time zone", mounting('/etc/localtime', true), 'info'],
  ['privileged mode', PRIVILEGED, 'critical'],
  ['SYS_ADMIN', adding('CHOWN', 'SYS_ADMIN'), 'critical'],
  ["the host's processes", definition({}, { pidMode: 'host' }), 'critical'],
  ["Docker's socket, read-only", mounting('/var/run/docker.sock', true), 'critical'],
  ["the host's certificates, writable", mounting('/etc/ssl/certs', false), 'critical'],
  ["the host's private keys", mounting('/etc/ssl/certs/../private', true), 'critical'],
])('a family that starts with %s is sent once', async (_, body, severity) => {
  await watch.tick();
  watch.scope.register('tool', body);
  expect(await watch.tick()).toMatchObject([{ rule: 'family-created', severity, family: 'tool' }]);
  expect(await watch.tick()).toEqual([]);
  expect(JSON.stringify(watch.alerts)).not.toContain(SECRET);
});

test('a first revision counts although a second has replaced it', async () => {
  await watch.tick();
  watch.scope.register('tool', PRIVILEGED);
  watch.scope.register('tool', definition({ privileged: true, image: 'example/app:2' }));
  expect(await watch.sentRules()).toEqual(['family-created', 'revision-changed']);
});

test('two new families read alike apart from their names', async () => {
  await watch.tick();
  for (const family of ['ci-1', 'ci-2']) watch.scope.register(family, PRIVILEGED);
  const [one, other] = (await watch.tick()).map(({ title, evidence, fix, family }) =>
    JSON.stringify([title.replace(family, ''), evidence, fix]),
  );
  expect(one).toContain('privileged');
  expect(other).toBe(one);
});

describe('a family is not new', () => {
  test('when the first scan finds it', async () => {
    watch.scope.register('tool', PRIVILEGED);
    expect(await watch.sentOver(2)).toEqual([]);
  });

  test('when the settings come to include it', async () => {
    watch.settings = { families: { exclude: ['tool'] } };
    await watch.tick();
    watch.scope.register('tool', PRIVILEGED);
    await watch.tick();
    watch.settings = {};
    expect(await watch.sentOver(2)).toEqual([]);
  });

  test.each(['deregister', 'delete'])('when it returns after a %s', async (removal) => {
    watch.scope.register('tool', PRIVILEGED);
    watch.scope[removal]('tool', 1);
    await watch.tick();
    watch.scope.register('tool', PRIVILEGED);
    expect(await watch.sentOver(2)).not.toContain('family-created');
  });
});
