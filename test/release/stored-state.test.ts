import { readChanges } from '../../lambda/on-demand/changes';
import { loadAccountList } from '../../lambda/state/account-list';
import { decode } from '../../lambda/state/codec';
import { dynamoTable } from '../../lambda/state/dynamo-table';
import { Inbox } from '../../lambda/state/hints';
import { loadMutes } from '../../lambda/state/mute-rows';
import items from '../fixtures/state-v1.json';
import itemsOfVersion2 from '../fixtures/state-v2.json';
import { Cloud } from '../stand-in/cloud';
import { HOME } from '../stand-in/scope';
import { memoryTable } from '../stand-in/table';
import { definition, pipe, SIZES } from '../support/builders';
import { Timeline } from '../support/timeline';
import { addService, playAccount, SETTINGS_OF_VERSION_2 } from './stored-account';

/** A watch whose table holds these DynamoDB items, at the moment that they were written. */
async function watchOver(Items, settings = {}) {
  const cloud = await new Cloud().start();
  cloud.others = () => ({ Items });
  process.env.AWS_ENDPOINT_URL = cloud.url;
  const rows = await dynamoTable('state')
    .query('any')
    .finally(() => cloud.stop());
  const watch = new Timeline(settings, new Map(rows.map((row) => [`${row.partition} ${row.key}`, row])));
  await playAccount(watch, async () => watch.clock.advance(5 * 60_000 + 1));
  return watch;
}

test('state of version 1 opens whole, and repeats no alert', async () => {
  const watch = await watchOver(items);
  expect((await watch.status()).scopes[0]).toMatchObject({ openCount: 4, undelivered: true });
  expect(await watch.tick()).toMatchObject([
    {
      title: 'web:2 changed',
      id: JSON.parse(items.find(({ sk }) => sk.S === 'family#web').body.S).outbox[0].finding.id,
    },
  ]);

  watch.scope.register('api', definition());
  watch.scope.putPipe('jobs', pipe('worker', SIZES));
  expect(await watch.sentRules()).toEqual([
    'override-zero-cpu resolved',
    'override-zero-memory resolved',
    'target-missing-revision',
  ]);
  expect(JSON.stringify(await watch.status())).toContain('2 such revisions');
});

test('a row is rewritten as version 3, with its conditions in named states', async () => {
  const watch = await watchOver(items);
  const states = [...watch.rows.values()].flatMap((item) => decode(item).conditions.map(({ state }) => state));
  expect(states.sort()).toEqual(['firing', 'firing', 'firing', 'firing', 'pending']);
  await watch.tick();
  expect(watch.rows.get('111122223333/us-east-1 family#web').schemaVersion).toBe(3);
});

test.each([
  ['of a newer version', { schemaVersion: { N: '999' } }, /schema version 999.*deploy the newer release again/],
  ['that is damaged', { body: { S: '{"cond' } }, /is damaged/],
  ['whose JSON has the wrong shape', { body: { S: '{"conditions":[{}],"outbox":[],"scope":{}}' } }, /is damaged/],
])('state %s is refused, and left as it is', async (_, change, message) => {
  const watch = await watchOver([{ ...items[0], ...change }, ...items.slice(1)]);
  const before = JSON.stringify([...watch.rows]);
  await expect(watch.tick()).rejects.toThrow(message);
  expect([JSON.stringify([...watch.rows]), watch.alerts]).toEqual([before, []]);
});

describe('state of version 2', () => {
  let watch, table;
  beforeEach(async () => {
    watch = await watchOver(itemsOfVersion2, SETTINGS_OF_VERSION_2);
    addService(watch);
    table = memoryTable(watch.rows);
  });

  test('opens whole, sends its unsent alert to its owner, and repeats no other', async () => {
    expect((await watch.status()).scopes[0]).toMatchObject({ openCount: 4, undelivered: true });
    const stored = JSON.parse(itemsOfVersion2.find(({ sk }) => sk.S === 'family#web').body.S);
    expect(await watch.tick()).toMatchObject([{ id: stored.outbox[0].finding.id, tags: { team: ['shop'] } }]);
  });

  test("still knows each launcher's settings, and each open condition", async () => {
    await watch.tick();
    addService(watch, { enableExecuteCommand: true });
    watch.scope.putPipe('jobs', pipe('worker', SIZES));
    expect(await watch.sentRules()).toEqual([
      'launcher-changed',
      'override-zero-cpu resolved',
      'override-zero-memory resolved',
      'target-missing-revision',
    ]);
  });

  test('keeps its journal, hints, mutes and accounts', async () => {
    const { clock, settings } = watch;
    const { entries } = await readChanges(
      { since: '1h' },
      { table, scopes: [HOME], settings, clock, deadline: Infinity },
    );
    expect(entries.map(({ title }) => title)).toEqual(
      expect.arrayContaining(['api:2 changes nothing', 'web:2 changed']),
    );
    expect((await Inbox.load(table, HOME, clock.now())).hints).toMatchObject([{ subject: { family: 'api' } }]);
    expect(await loadMutes(table, true)).toMatchObject([{ resource: 'legacy-*', reason: 'retired in January' }]);
    expect((await loadAccountList(table)).list.listing.accounts).toMatchObject([{ name: 'production' }]);
  });
});
