// Folders as people keep them.
import { join } from 'node:path';
import { parseJson } from '../../iac/text/json';
import { definition, NOISE, pipe, SIZES, times } from '../support/builders';
import { check, useScratch } from '../support/checking';
import { rulesOf } from '../support/scanning';

const scratch = useScratch();
let folderCount = 0;

/** Saves the files in a folder of their own. */
function folderOf(files) {
  const name = `folder-${folderCount++}`;
  const paths = Object.entries(files).map(([file, content]) => scratch.save(join(name, file), content));
  return { folder: join(scratch.path, name), paths };
}

const checkFolder = (files, settings) => check([folderOf(files).folder], settings);
const web = (container, task) => definition(container, { family: 'web', ...task });
const roleIn = (account) => ({ executionRoleArn: `arn:aws:iam::${account}:role/execution` });
const registered = (revision, container) =>
  web(container, { revision, taskDefinitionArn: `arn:aws:ecs:us-east-1:111122223333:task-definition/web:${revision}` });
const zeroed = (rest) => pipe('web', { ...SIZES, Memory: 0 }, { Name: 'jobs', ...rest });

describe("one family's files in a folder", () => {
  test.each([
    ['task-definition.prod.json', 'task-definition.staging.json'],
    ['prod/task-definition.json', 'staging/task-definition.json'],
    ['web.us-east-1.json', 'web.us-east-2.json'],
    ['web-dev1.json', 'web-dev2.json'],
    ['cell-1/web.json', 'cell-2/web.json'],
  ])('%s and %s are no history, and a note says so', async (first, second) => {
    const report = await checkFolder({ [first]: web(), [second]: web({ privileged: true }) });
    expect([report.findings, report.comparisons]).toEqual([[], []]);
    expect(report.notes.join()).toContain('were checked separately');
  });

  test('are each judged by the rules on a definition', async () => {
    const broken = web({ command: ['[object Object]'] });
    const { findings } = await checkFolder({ 'a.json': broken, 'b.json': web(), 'c.json': broken });
    expect(findings.map(({ file }) => file.slice(-6))).toEqual(['a.json', 'c.json']);
  });

  test('are no history when their revision numbers belong to different accounts', async () => {
    const prod = web({ memory: 512 }, { revision: 7, ...roleIn('111111111111') });
    const staging = web({}, { revision: 31, ...roleIn('222222222222') });
    expect((await checkFolder({ 'prod.json': prod, 'staging.json': staging })).comparisons).toEqual([]);
  });

  test.each([
    ['numbered', { 'web-9.json': web(), 'web-10.json': web({ memory: 512 }) }],
    ['dated', { '2026-01-31.json': web(), '2026-02-01.json': web({ memory: 512 }) }],
    ['registered', { 'old.json': registered(7), 'new.json': registered(8, { memory: 512 }) }],
  ])('are a history when %s', async (_, files) => {
    expect((await checkFolder(files)).findings).toMatchObject([{ changes: [{ before: 2048, after: 512 }] }]);
  });

  describe('where one is an export of a revision', () => {
    test.each([
      ['the same', {}, 'noop'],
      ['out of date', { memory: 512 }, 'change'],
    ])('are compared, and raise nothing when it is %s', async (_, container, kind) => {
      const report = await checkFolder({ 'export.json': registered(7), 'deploy/web.json': web(container) });
      expect(report).toMatchObject({ findings: [], comparisons: [{ from: 7, to: null, kind }] });
    });

    test('still raise a gain of privilege', async () => {
      const { findings } = await checkFolder({ 'export.json': registered(7), 'web.json': web({ privileged: true }) });
      expect(findings).toMatchObject([{ rule: 'revision-changed', severity: 'critical' }]);
    });

    test('still raise a no-op that was registered', async () => {
      const { findings } = await checkFolder({ 'a.json': registered(7), 'b.json': registered(8), 'web.json': web() });
      expect(rulesOf(findings)).toEqual(['revision-noop']);
    });

    test('still raise a no-op when the user names them', async () => {
      const { paths } = folderOf({ 'export.json': registered(7), 'web.json': web() });
      expect(rulesOf((await check(paths)).findings)).toEqual(['revision-noop']);
    });
  });

  test('are a history when the user names them in order', async () => {
    const { paths } = folderOf({ 'prod.json': web(), 'staging.json': web({ memory: 512 }) });
    expect((await check(paths.toReversed())).findings).toMatchObject([{ changes: [{ before: 512, after: 2048 }] }]);
  });

  test("give each environment's launcher the definition beside it", async () => {
    const files = {
      'a/web.json': web(),
      'a/pipe.json': pipe('web', SIZES, { Name: 'jobs' }),
      'b/web.json': web({ name: 'other' }),
    };
    expect((await checkFolder(files)).findings).toEqual([]);
  });
});

describe('two copies of one revision', () => {
  test('are compared when the second was edited', async () => {
    const { findings } = await checkFolder({
      'current.json': registered(7),
      'new.json': registered(7, { privileged: true }),
    });
    expect(findings).toMatchObject([{ severity: 'critical', file: expect.stringMatching(/new.json$/) }]);
  });

  test('are one when they mean the same', async () => {
    const report = await checkFolder({ 'a.json': registered(7), 'b.json': registered(7, NOISE) });
    expect([report.findings, report.comparisons]).toEqual([[], []]);
  });
});

describe('a launcher that was saved twice', () => {
  const Arn = 'arn:aws:pipes:us-east-1:111122223333:pipe/jobs';
  const healthy = (rest) => pipe('web', SIZES, { Name: 'jobs', Arn, ...rest });

  test.each([
    ['with its ARN', zeroed({ Arn }), zeroed({ Arn }), 1],
    ['without', zeroed(), zeroed(), 1],
    ['and fixed in between', healthy({ LastModifiedTime: 2 }), zeroed({ Arn, LastModifiedTime: 1 }), 0],
    ['differently, with no date', zeroed({ Arn }), healthy(), 1],
    ['under two names', zeroed(), zeroed({ Name: 'mail' }), 2],
  ])('%s', async (_, first, second, count) => {
    const { findings } = await checkFolder({ 'a.json': first, 'b.json': second, 'web.json': web() });
    expect(rulesOf(findings)).toEqual(times(count, () => 'override-zero-memory'));
  });
});

test.each([
  ['test-report.json', '{ "passed": ', true],
  ['tsconfig.json', '{ "a": nonsense }', true],
  ['image.json', Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0, 0, 0, 1, 2, 3]), true],
  ['saved.json', '{ "family": "web", "containerDefinitions": [', false],
  ['task-definition.json', '{ "family": "we', false],
  ['plan.json', '{ "format_ver', false],
  ['ecs-service-def.json', '{ "desiredCo', false],
])('with a broken %s, a folder is complete: %#', async (name, content, complete) => {
  expect((await checkFolder({ 'web.json': web(), [name]: content })).complete).toBe(complete);
});

test.each([
  '${MEMORY}',
  '{{ memory }}',
  '<MEMORY>',
  '$MEMORY',
  '%MEMORY%',
  '__MEMORY__',
  '#{Memory}',
  '@MEMORY@',
  '<%= memory %>',
])('a bare %s is called a placeholder', (placeholder) => {
  for (const gap of ['', ' ']) {
    expect(() => parseJson(`{"memory":${gap}${placeholder}}`, 'f')).toThrow(/^f:1:1\d: a template placeholder/);
  }
});

test('comments and trailing commas are taken out wherever they stand, and never from a string', () => {
  const text = '/* a */ { "a": [1, /* , */ 2, // x\n ], "b": ",]/* c */", "c": { "__proto__": 1, /* d */ }, } // end';
  expect(JSON.stringify(parseJson(text, 'f'))).toBe('[{"a":[1,2],"b":",]/* c */","c":{"__proto__":1}}]');
});

test('JSON with more values than fit in memory is refused before it is parsed', () => {
  expect(() => parseJson(`[${'{},'.repeat(10_000_001)}{}]`, 'f')).toThrow('limit of 20 million JSON values');
});

describe('a mute', () => {
  const files = { 'pipe.json': zeroed(), 'web-1.json': web(), 'web-2.json': web({ memory: 512 }) };
  const mutedBy = async (resource) => {
    const { findings, notes } = await checkFolder(files, { mute: [{ resource }] });
    return [rulesOf(findings.filter(({ muted }) => muted)), notes.filter((note) => note.includes('mute'))];
  };

  test("matches a launcher's bare name", async () =>
    expect(await mutedBy('jobs')).toEqual([['override-zero-memory'], []]));

  test("matches a family's, without muting what runs it", async () =>
    expect(await mutedBy('web')).toEqual([['revision-changed'], []]));

  test('that matches nothing gets a note', async () =>
    expect(await mutedBy('job')).toEqual([[], ['The mute of resource "job" matches no finding.']]));
});

test('with many launchers, each revision names only its own', async () => {
  const revisions = times(3, (index) => registered(index + 1, { memory: 512 + index }));
  const pipes = times(60, (index) => pipe(`web:${1 + (index % 3)}`, SIZES, { Name: `pipe-${index}` }));
  const { findings } = await checkFolder({ 'all.json': [...revisions, ...pipes] });
  const changes = findings.filter(({ rule }) => rule === 'revision-changed');
  expect(changes.map(({ affected }) => [affected.length, affected[0].revision])).toEqual([
    [20, 2],
    [20, 3],
  ]);
});
