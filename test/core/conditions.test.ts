// Values that mean nothing under a condition, each beside the look-alikes that are real changes.
import { canonicalize, diffDefinitions } from '../../core';
import { fingerprint } from '../../core/definition/schema/canonical';
import { UNKNOWN } from '../../core/util/unknown';
import cases from '../cases/equivalence.json';
import { definition } from '../support/builders';

function expectVerdict(verdict, before, after) {
  expect(diffDefinitions(before, after).verdict).toBe(verdict);
  expect(diffDefinitions(after, before).verdict).toBe(verdict);
  const haveOneFingerprint = fingerprint(canonicalize(before)) === fingerprint(canonicalize(after));
  expect(haveOneFingerprint).toBe(verdict === 'equivalent');
}

describe('a host port', () => {
  const mapped = (networkMode, hostPort) =>
    definition({ portMappings: [{ containerPort: 80, hostPort }] }, { networkMode });

  test.each([
    ['awsvpc', 0, 80, 'equivalent'],
    ['awsvpc', '0', 80, 'equivalent'],
    ['awsvpc', 0, undefined, 'equivalent'],
    ['host', 0, 80, 'equivalent'],
    ['host', 0, undefined, 'equivalent'],
    ['host', 0, 8080, 'changed'],
    ['bridge', 0, undefined, 'equivalent'],
    ['bridge', 0, 80, 'changed'],
    [undefined, 0, 80, 'changed'],
    [UNKNOWN, 0, 80, 'changed'],
  ])('in mode %j, %j against %j is %s', (networkMode, before, after, verdict) => {
    expectVerdict(verdict, mapped(networkMode, before), mapped(networkMode, after));
  });

  test('of 0 is explained by what ECS stores', () => {
    expect(diffDefinitions(mapped('awsvpc', 80), mapped('awsvpc', 0)).ignored).toMatchObject([
      { before: 80, after: 0, reason: expect.stringContaining('stores 0 as the container port') },
    ]);
  });
});

describe('swappiness', () => {
  const swapping = (linuxParameters) => definition({ linuxParameters });

  test.each([
    [{ swappiness: 10 }, undefined, 'equivalent'],
    [{ swappiness: 0 }, { swappiness: 100 }, 'equivalent'],
    [{ swappiness: 0, maxSwap: null }, {}, 'equivalent'],
    [{ swappiness: 60, maxSwap: 512 }, { maxSwap: 512 }, 'equivalent'],
    [{ swappiness: 0, maxSwap: 512 }, { maxSwap: 512 }, 'changed'],
    [{ swappiness: 10, maxSwap: 0 }, { swappiness: 20, maxSwap: 0 }, 'changed'],
    [{ maxSwap: 0 }, undefined, 'changed'],
  ])('%j against %j is %s', (before, after, verdict) => {
    expectVerdict(verdict, swapping(before), swapping(after));
  });

  test('is shown as added when maxSwap gives it an effect', () => {
    const { changes } = diffDefinitions(swapping({ swappiness: 10 }), swapping({ swappiness: 10, maxSwap: 512 }));
    expect(changes).toEqual([
      { path: 'containerDefinitions[app].linuxParameters.swappiness', kind: 'added', after: 10 },
      { path: 'containerDefinitions[app].linuxParameters.maxSwap', kind: 'added', after: 512 },
    ]);
  });
});

describe('a blank', () => {
  test.each([
    ['pidMode', 'task', (pidMode) => definition({}, { pidMode })],
    ['ipcMode', 'none', (ipcMode) => definition({}, { ipcMode })],
    ['networkMode', 'none', (networkMode) => definition({}, { networkMode })],
    ['cpuArchitecture', 'ARM64', (cpuArchitecture) => definition({}, { runtimePlatform: { cpuArchitecture } })],
    ['appProtocol', 'http', (appProtocol) => definition({ portMappings: [{ containerPort: 80, appProtocol }] })],
    ['versionConsistency', 'disabled', (versionConsistency) => definition({ versionConsistency })],
  ])('in %s, which has fixed values, equals absent but not %s', (_, value, build) => {
    expectVerdict('equivalent', build(''), build(undefined));
    expectVerdict('changed', build(''), build(value));
  });

  test.each(['user', 'hostname', 'workingDirectory'])('in %s is a value', (name) => {
    expectVerdict('changed', definition({ [name]: '' }), definition());
  });
});

test.each([
  [{ type: 'fluentbit' }, 'equivalent'],
  [{ type: null, options: null }, 'changed'],
])('user "0" beside the FireLens configuration %j is %s', (firelensConfiguration, verdict) => {
  expectVerdict(verdict, definition({ firelensConfiguration, user: '0' }), definition({ firelensConfiguration }));
});

test('the fingerprints that release 1.0.0 stored still stand for the same definitions', () => {
  const canonicalForms = cases.flatMap(({ before, after }) => [canonicalize(before), canonicalize(after)]);
  // Both values come from that release's build. If one changes, read about FORM_VERSION.
  expect(fingerprint(canonicalize(definition()))).toBe('1:J0nD5O4WQL-yhC6o2zQI1O');
  expect(fingerprint({ canonicalForms })).toBe('1:RDTM0idGngpivJ-_negiCo');
});
