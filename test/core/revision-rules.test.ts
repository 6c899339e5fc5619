import { toRevision } from '../../core/revision/revision';
import { compareSeries } from '../../core/revision/step';
import { makeConfig } from '../../core/settings/config';
import { definition, NOISE } from '../support/builders';
import { found } from '../support/findings';

function findings(...bodies) {
  const config = makeConfig({});
  const revisions = bodies.map((body, index) =>
    toRevision({ ...body, family: 'web', revision: index + 1 }, `web:${index + 1}`),
  );
  return found({ steps: compareSeries(revisions, config) }, config);
}

const variables = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const tagged = (tag, environment = {}, more = {}) =>
  definition({ image: `example/app:${tag}`, environment: variables(environment), ...more });

describe('revision-changed', () => {
  test.each([
    ['a new image', tagged('1.0.0'), tagged('1.0.1'), 'info'],
    [
      'a variable that follows the tag',
      tagged('3f9c2ab', { GIT_SHA: '3f9c2ab' }),
      tagged('77d01e4', { GIT_SHA: '77d01e4' }),
      'info',
    ],
    [
      'a number that moves with the tag by chance',
      tagged('1', { WORKERS: '1' }),
      tagged('2', { WORKERS: '2' }),
      'warning',
    ],
    ['a new image and less memory', tagged('1.0.0'), tagged('1.0.1', {}, { memory: 512 }), 'warning'],
    ['privileged mode', definition(), definition({ privileged: true }), 'critical'],
    ['the end of privileged mode', definition({ privileged: true }), definition(), 'warning'],
    [
      'an added capability',
      definition(),
      definition({ linuxParameters: { capabilities: { add: ['SYS_ADMIN'] } } }),
      'critical',
    ],
    [
      'a dropped capability',
      definition(),
      definition({ linuxParameters: { capabilities: { drop: ['ALL'] } } }),
      'warning',
    ],
    ['a device', definition(), definition({ linuxParameters: { devices: [{ hostPath: '/dev/fuse' }] } }), 'critical'],
    [
      'a host path',
      definition(),
      definition({}, { volumes: [{ name: 'v', host: { sourcePath: '/etc' } }] }),
      'critical',
    ],
    ['a scratch volume', definition(), definition({}, { volumes: [{ name: 'v', host: {} }] }), 'warning'],
    ["the host's processes", definition(), definition({}, { pidMode: 'host' }), 'critical'],
    [
      'a secret turned into plain text',
      tagged('1', {}, { secrets: [{ name: 'KEY', valueFrom: 'key' }] }),
      tagged('1', { KEY: 'x' }),
      'critical',
    ],
    [
      'plain text turned into a secret',
      tagged('1', { KEY: 'x' }),
      tagged('1', {}, { secrets: [{ name: 'KEY', valueFrom: 'key' }] }),
      'warning',
    ],
  ])('rates %s', (_, before, after, severity) => {
    expect(findings(before, after)).toMatchObject([{ rule: 'revision-changed', severity }]);
  });
});

test('a run of no-ops is one finding, with its count and the line that mutes it', () => {
  expect(findings(definition(), definition(NOISE), definition(), definition())).toMatchObject([
    {
      rule: 'revision-noop',
      title: expect.stringMatching(/definition unchanged \(3 /),
      fix: expect.stringContaining('"rule":"revision-noop"'),
    },
  ]);
});

describe('going back to an earlier image', () => {
  const by = (role, tag, run = 1) => ({
    ...tagged(tag),
    registeredBy: `arn:aws:sts::111122223333:assumed-role/${role}/run-${run}`,
  });

  test('is a revert when another role undoes the deploy', () => {
    expect(findings(by('terraform', '1.0'), by('ci', '2.0'), by('terraform', '1.0'))[1]).toMatchObject({
      rule: 'revision-reverted',
      severity: 'warning',
      title: expect.stringContaining('web:1'),
    });
  });

  test('is a plain rollback when the same role does it in another run', () => {
    expect(findings(by('ci', '1.0'), by('ci', '2.0', 2), by('ci', '1.0', 3))[1]).toMatchObject({
      rule: 'revision-changed',
      severity: 'info',
    });
  });
});

test.each([
  ['Calling [toString] on an [Output<T>] is not supported.', 1],
  ['${Token[TOKEN.241]}', 1],
  ['https://[object Object]/jobs', 1],
  ['${HOME}/Token', 0],
  ['Output<T> is a Pulumi type', 0],
])('definition-unresolved-value on %s', (value, count) => {
  const body = tagged('1', { URL: value });
  expect(found({ definition: toRevision(body, 'web') })).toHaveLength(count);
});
