// What is a plain deploy, and what a trusted deployer may change without an alert.
import { diffDefinitions } from '../../core/definition/diff/diff';
import { findingsIn } from '../../core/engine/evaluate';
import { toRevision } from '../../core/revision/revision';
import { compareSeries } from '../../core/revision/step';
import { makeConfig } from '../../core/settings/config';
import { definition, SECRET } from '../support/builders';

function lastFinding(bodies, settings = {}) {
  const config = makeConfig(settings);
  const revisions = bodies.map((body, index) => toRevision({ ...body, family: 'web', revision: index + 1 }, 'web'));
  return findingsIn([{ steps: compareSeries(revisions, config) }], config, 0).at(-1);
}

const variables = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const build = (tag, values = {}) => definition({ image: `example/app:${tag}`, environment: variables(values) });
const moving = (from, to) => lastFinding([definition({ image: from }), definition({ image: to })]);
const DIGEST = `sha256:${'ab'.repeat(32)}`;

describe('an image', () => {
  test.each([
    ['nginx', 'docker.io/library/nginx:1.27'],
    ['library/nginx:1', 'index.docker.io/nginx:2'],
    ['example/app:1', 'registry-1.docker.io/example/app:2'],
    ['example.com:5000/app', 'example.com:5000/app:2'],
    ['Example.com:443/app:1', 'example.com/app:2'],
    ['localhost/app:1', `localhost/app@${DIGEST}`],
    [`example.com:5000/a/b:1@${DIGEST}`, 'example.com:5000/a/b:2'],
  ])('keeps its source from %s to %s', (from, to) => {
    expect(moving(from, to)).toMatchObject({ severity: 'info', evidence: [], changes: [{ stamp: true }] });
  });

  test.each([
    ['example.com/app:1', 'example.org/app:1', 'registry: example.org, not example.com'],
    ['example.com:5000/app', 'example.com:5001/app', 'registry: example.com:5001, not example.com:5000'],
    ['example.com/app:1', 'example.com/app-debug:2', 'repository: app-debug, not app'],
    ['nginx:1', 'someone/nginx:1', 'repository: someone/nginx, not library/nginx'],
    ['nginx:1', 'docker.io.example.com/library/nginx:1', 'registry: docker.io.example.com, not docker.io'],
    [`me:${SECRET}@example.com/app:1`, `me:${SECRET}@example.org/app:1`, 'registry: example.org, not example.com'],
  ])('moves from %s to %s', (from, to, difference) => {
    const finding = moving(from, to);
    expect(finding).toMatchObject({ severity: 'warning', evidence: [expect.stringContaining(difference)] });
    expect(finding.changes[0].stamp).toBeUndefined();
    expect(JSON.stringify(finding)).not.toContain(SECRET);
  });
});

describe('a build stamp', () => {
  const STAMPS = `GIT_SHA GIT_COMMIT COMMIT_SHA GITHUB_SHA GITHUB_RUN_ID CI_COMMIT_SHORT_SHA BUILD_NUMBER BUILD_ID buildId
    CODEBUILD_BUILD_NUMBER RELEASE SENTRY_RELEASE VERSION APP_VERSION DD_VERSION DD_GIT_COMMIT_SHA DEPLOYED_AT BUILD_TIME
    GIT_COMMIT_SHORT CI_JOB_ID DEPLOY_TS CODE_VERSION`;
  const SETTINGS = `DB_VERSION API_VERSION SCHEMA_VERSION NODE_VERSION TLS_MIN_VERSION AUTO_COMMIT RELEASE_CHANNEL
    BUILD_MODE DEPLOY_ENV SHARD_ID APP_DB_VERSION APP_ID PIPELINE_LABEL`;

  test.each(STAMPS.split(/\s+/))('%s may change, come or go with an image, but not alone', (name) => {
    const severities = [
      [build('a', { [name]: '1' }), build('b', { [name]: '2' })],
      [build('a'), build('b', { [name]: '2' })],
      [build('a', { [name]: '1' }), build('b')],
      [build('a', { [name]: '1' }), build('a', { [name]: '2' })],
    ].map((pair) => lastFinding(pair).severity);
    expect(severities).toEqual(['info', 'info', 'info', 'warning']);
  });

  test.each(SETTINGS.split(/\s+/))('%s is none', (name) => {
    expect(lastFinding([build('a', { [name]: '1' }), build('b', { [name]: '2' })]).severity).toBe('warning');
  });

  test.each(['DB_VERSION', 'API_VERSION', 'SCHEMA_VERSION'])('%s is none when it counts along with the tag', (name) => {
    expect(lastFinding([build('14', { [name]: '14' }), build('15', { [name]: '15' })]).severity).toBe('warning');
    const follows = (...tags) => lastFinding(tags.map((tag) => build(tag, { [name]: tag }))).severity;
    expect([follows('1.2.3', '1.2.4'), follows('3f9a2c1', 'b71e04d')]).toEqual(['warning', 'info']);
  });

  test('may be named in deployStamps', () => {
    const pair = [build('a', { PIPELINE_LABEL: '1' }), build('b', { PIPELINE_LABEL: '2' })];
    expect(lastFinding(pair, { deployStamps: ['PIPELINE_*'] }).severity).toBe('info');
  });

  test('may be a label, and is never a secret', () => {
    const stamped = (image, value) =>
      definition({
        image,
        dockerLabels: { 'org.opencontainers.image.revision': value },
        secrets: [{ name: 'GIT_SHA', valueFrom: value }],
      });
    const { changes } = diffDefinitions(stamped('app:a', 'x'), stamped('app:b', 'y'));
    expect(changes.filter(({ stamp }) => !stamp)).toMatchObject([{ path: expect.stringContaining('secrets') }]);
    expect(changes).toHaveLength(3);
  });
});

describe('a trusted deployer', () => {
  const TRUST = { trustedDeployers: ['*/ci/*'] };
  const by = (role, body) => ({ ...body, registeredBy: `arn:aws:sts::111122223333:assumed-role/${role}` });
  const withContainer = (image) => {
    const [app] = definition().containerDefinitions;
    return definition({}, { containerDefinitions: [app, { name: 'extra', image }] });
  };

  test.each([
    ['memory', definition({ memory: 512 }), 'info'],
    ['a container from a source in use', withContainer('example/app:2'), 'info'],
    ['a container from a new source', withContainer('someone/else:2'), 'warning'],
    ["an image's source", definition({ image: 'someone/app:1.0.0' }), 'warning'],
    ['the task role', definition({}, { taskRoleArn: 'admin' }), 'warning'],
    ['the execution role', definition({}, { executionRoleArn: 'admin' }), 'warning'],
    ['privilege', definition({ privileged: true }), 'critical'],
  ])('changes %s', (_, body, severity) => {
    expect(lastFinding([definition(), by('ci/run', body)], TRUST).severity).toBe(severity);
  });

  test.each(['person/ci', 'ci-test/run'])('is not %s', (role) => {
    expect(lastFinding([definition(), by(role, definition({ memory: 512 }))], TRUST).severity).toBe('warning');
  });

  test.each([
    ['*deploy*', 'assumed-role/github-deploy/run', 'info'],
    ['*deploy*', 'assumed-role/person/deploy', 'warning'],
    ['*/deploy', 'assumed-role/person/deploy', 'warning'],
    ['*/deploy', 'federated-user/deploy', 'warning'],
    ['*/deploy', 'user/deploy', 'info'],
  ])('is never known by a name that the caller chose: %s and %s', (glob, caller, severity) => {
    const body = { ...definition({ memory: 512 }), registeredBy: `arn:aws:sts::111122223333:${caller}` };
    expect(lastFinding([definition(), body], { trustedDeployers: [glob] }).severity).toBe(severity);
  });

  test.each([
    [{}, 'revision-reverted'],
    [{ 'revision-reverted': 'off' }, 'revision-changed'],
  ])('reverts loudly, with the rules %j', (rules, rule) => {
    const series = [by('ci/1', build('a')), by('person/me', build('b')), by('ci/2', build('a', { BUILD_ID: '7' }))];
    expect(lastFinding(series, { ...TRUST, rules })).toMatchObject({ rule, severity: 'warning' });
  });
});
