import { diffDefinitions } from '../../core';
import cases from '../cases/equivalence.json';
import { definition, NOISE, SECRET } from '../support/builders';

describe.each(cases)('$id', ({ before, after, expect: verdict, fields = [], why }) => {
  test(`is ${verdict} in both directions: ${why}`, () => {
    for (const diff of [diffDefinitions(before, after), diffDefinitions(after, before)]) {
      expect(diff.verdict).toBe(verdict);
      expect(fields.filter((field) => !diff.changes.some(({ path }) => path.includes(field)))).toEqual([]);
    }
  });
});

test('a real change is given by keyed path, and each difference set aside with its reason', () => {
  const diff = diffDefinitions(definition(), definition({ ...NOISE, memory: 512 }));
  expect(diff.changes).toEqual([
    { path: 'containerDefinitions[app].memory', kind: 'modified', before: 2048, after: 512 },
  ]);
  expect(diff.ignored).toContainEqual(
    expect.objectContaining({
      path: 'containerDefinitions[app].portMappings[80/tcp].hostPort',
      reason: expect.stringContaining('container port'),
    }),
  );
});

describe('a variable', () => {
  const changed = definition({
    environment: [
      { name: 'DB_PASSWORD', value: `${SECRET}2` },
      { name: 'LOG_LEVEL', value: 'debug' },
    ],
  });
  const path = (name) => `containerDefinitions[app].environment[${name}]`;

  test('is named with its value hidden, unless it is revealed', () => {
    expect(diffDefinitions(definition(), changed, { reveal: ['LOG_*'] }).changes).toEqual([
      { path: path('DB_PASSWORD'), kind: 'modified', hidden: true },
      { path: path('LOG_LEVEL'), kind: 'modified', before: 'info', after: 'debug' },
    ]);
  });

  test('that the settings ignore is listed as ignored, still hidden', () => {
    const diff = diffDefinitions(definition(), changed, {
      ignore: ['containerDefinitions[*].environment[DB_PASSWORD]'],
    });
    expect(diff.changes.map((change) => change.path)).toEqual([path('LOG_LEVEL')]);
    expect(diff.ignored).toEqual([
      expect.objectContaining({ path: path('DB_PASSWORD'), cause: 'setting', hidden: true }),
    ]);
  });
});

test.each(['__proto__', 'constructor', 'revision'])('a label named %s counts like any other', (name) => {
  const labelled = (value) => definition({ dockerLabels: JSON.parse(`{"${name}":"${value}"}`) });
  expect(diffDefinitions(labelled('a'), labelled('b')).changes).toEqual([
    { path: `containerDefinitions[app].dockerLabels[${name}]`, kind: 'modified', hidden: true },
  ]);
});
