// The journal, as scans write it and the `changes` payload reads it.
import { MINUTE } from '../../core/util/time';
import { readChanges } from '../../lambda/on-demand/changes';
import { encodeEntry } from '../../lambda/state/journal-rows';
import { HOME } from '../stand-in/scope';
import { memoryTable } from '../stand-in/table';
import { definition, NOISE, SECRET } from '../support/builders';
import { denied, Timeline } from '../support/timeline';

const DAY_IN_MINUTES = 24 * 60;
const OTHER = { account: '444455556666', region: 'eu-west-1' };

let watch, scope;
beforeEach(async () => {
  watch = new Timeline();
  scope = watch.scope;
  scope.register('web', definition({ memory: 256 }));
  scope.register('web', definition());
  await watch.tick();
  await watch.tick(120);
});

function changes(payload, source) {
  const { rows, settings, clock } = watch;
  const defaults = { table: memoryTable(rows), scopes: [HOME], settings, clock, deadline: Infinity };
  return readChanges({ action: 'changes', since: '1h', ...payload }, { ...defaults, ...source });
}
const titles = async (payload) => (await changes(payload)).entries.map(({ title }) => title);
const journalRows = () => [...watch.rows.values()].filter(({ partition }) => partition.startsWith('journal#'));

function register(family, container) {
  watch.clock.advance(1000);
  scope.register(family, definition(container));
}

function store(id, minutesAgo, rest) {
  const at = new Date(watch.clock.now() - minutesAgo * MINUTE).toISOString();
  const entry = { id, at, ...HOME, kind: 'launcher', resource: id, title: id, changes: [], ...rest };
  return memoryTable(watch.rows).put(encodeEntry(entry, 90), undefined);
}

test('it holds every revision, whatever alerts, and none from before the watch', async () => {
  watch.settings = { rules: { 'revision-noop': 'off' }, mute: [{ resource: '*' }] };
  register('web', NOISE);
  register('web', { image: `${definition().containerDefinitions[0].image}-next` });
  register('jobs');
  register('jobs', { memory: 512, command: [`${SECRET}2`] });
  expect(await watch.tick()).toEqual([]);

  const { complete, entries } = await changes();
  expect(complete).toBe(true);
  expect(entries.map(({ kind, family }) => `${family} ${kind}`)).toEqual([
    'jobs change',
    'jobs first',
    'web deploy',
    'web noop',
  ]);
  expect(entries[0]).toMatchObject({
    ...HOME,
    resource: scope.revisionArn('jobs', 2),
    by: expect.stringContaining('deployer'),
  });
  expect(entries[0].changes).toContainEqual(expect.objectContaining({ before: 2048, after: 512 }));
  expect(await titles({ since: '30d' })).toHaveLength(4);
  expect(JSON.stringify(journalRows())).not.toContain(SECRET);
});

test.each([0, 1, 2, 3, 4, 5])('a crash after %i writes loses no entry and repeats none', async (writes) => {
  register('web', { memory: 512 });
  register('web', { memory: 1024 });
  watch.fault = (action) =>
    action.startsWith('dynamodb') && watch.count('dynamodb:PutItem') > writes && new Error('died');
  await expect(watch.tick()).rejects.toThrow('died');
  watch.fault = () => false;
  await watch.tick();
  expect(await titles()).toEqual(['web:4 changed', 'web:3 changed']);
});

test('a change recorded again at a later time is listed once, at its first', async () => {
  await store('moved', 10);
  await store('moved', 5);
  const { entries } = await changes();
  expect(entries.map(({ at }) => watch.clock.now() - Date.parse(at))).toEqual([10 * MINUTE]);
});

test('a revision after one that could not be read is not called a no-op', async () => {
  register('web', { memory: 512 });
  register('web');
  scope.delete('web', 3);
  await watch.tick();
  expect(await titles()).toEqual(['web:4 may have changed (compared with web:2)']);
});

test('a huge change is cut, and says how much is left out', async () => {
  const environment = Array.from({ length: 400 }, (_, n) => ({ name: `VARIABLE_${n}`, value: 'x' }));
  register('web', { environment: [...definition().containerDefinitions[0].environment, ...environment] });
  await watch.tick();
  const [entry] = (await changes()).entries;
  expect(entry.changes.length + entry.omitted).toBe(400);
  expect(journalRows()[0].data.length).toBeLessThan(10_000);
});

test('one answer covers all scopes, and takes a window, a family and a scope', async () => {
  await store('a', 50, { family: 'web' });
  await store('b', 30, { family: 'web-eu', ...OTHER });
  await store('c', 10);
  await store('d', 61);
  expect(await titles()).toEqual(['c', 'b', 'a']);
  expect(await titles({ since: '50m', until: '30m' })).toEqual(['b', 'a']);
  expect(await titles({ family: 'web*' })).toEqual(['b', 'a']);
  expect(await titles({ account: OTHER.account })).toEqual(['b']);
});

test('an answer that is cut says where to go on, and going on reaches every entry', async () => {
  for (let n = 0; n < 200; n++) await store(`entry-${n}`, n / 4);
  const seen = new Set();
  let until;
  let answers = 0;
  do {
    const { complete, entries, notes } = await changes({ until }, { maxBytes: 3000 });
    for (const { id } of entries) seen.add(id);
    until = /ask again until (\S+),/.exec(notes.join())?.[1];
    expect(complete).toBe(until === undefined);
    expect(JSON.stringify(entries).length).toBeLessThanOrEqual(3000);
  } while (until && ++answers < 50);
  expect(answers).toBeGreaterThan(5);
  expect(seen.size).toBe(200);
});

describe('the answer is incomplete', () => {
  const incomplete = (note) => ({ complete: false, notes: expect.arrayContaining([expect.stringMatching(note)]) });

  test('for a scope that was never scanned', async () => {
    expect(await changes({}, { scopes: [HOME, OTHER] })).toMatchObject(
      incomplete(/^444455556666.eu-west-1: Not scanned/),
    );
  });

  test('after the scans stopped, unless the window ends before that', async () => {
    watch.clock.advance(30 * MINUTE);
    expect(await changes()).toMatchObject(incomplete(/last complete scan/));
    expect((await changes({ until: '40m' })).complete).toBe(true);
  });

  test('while a read is denied', async () => {
    watch.fault = (action) => action === 'ecs:ListClusters' && denied(action);
    await watch.tick();
    expect(await changes()).toMatchObject(incomplete(/last complete scan/));
  });

  test('before the watch began', async () => {
    expect(await changes({ since: '3h' })).toMatchObject(incomplete(/journal starts at/));
  });

  test('before an upgraded watch began its journal', async () => {
    const row = [...watch.rows.values()].find(({ partition }) => partition === 'scopes');
    const stored = JSON.parse(row.data);
    row.data = JSON.stringify({ ...stored, history: { ...stored.history, journal: undefined } });
    expect(await changes()).toMatchObject(incomplete(/keeps a journal/));
    await watch.tick();
    expect(await changes()).toMatchObject(incomplete(/journal starts at/));
  });

  test('for a family that is not watched, and across a change of the filter', async () => {
    watch.settings = { families: { exclude: ['ci-*'] } };
    await watch.tick();
    expect(await changes()).toMatchObject(incomplete(/"families" setting changed/));
    await watch.tick(120);
    expect(await changes({ family: 'ci-7' })).toMatchObject(incomplete(/ci-7 is not watched/));
    expect((await changes({ family: 'web' })).complete).toBe(true);
  });

  test('past the retention, also once that is raised, though DynamoDB still has the row', async () => {
    watch.settings = { journalDays: 2 };
    register('web', { memory: 512 });
    await watch.tick();
    await watch.tick(DAY_IN_MINUTES);
    expect(await titles({ since: '2d' })).toEqual(['web:3 changed']);
    await watch.tick(2 * DAY_IN_MINUTES);
    expect(await changes({ since: '73h' })).toMatchObject({ ...incomplete(/no longer kept/), entries: [] });
    watch.settings = { journalDays: 30 };
    await watch.tick();
    expect(await changes({ since: '73h' })).toMatchObject({ ...incomplete(/journal starts at/), entries: [] });
    expect(journalRows()).toHaveLength(1);
  });

  test('with a damaged entry, or no time left to read', async () => {
    await store('a', 5);
    expect(await changes({}, { deadline: 0 })).toMatchObject(incomplete(/was cut/));
    journalRows()[0].data = '{';
    expect(await changes()).toMatchObject(incomplete(/1 entry is left out/));
  });
});
