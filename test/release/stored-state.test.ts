import { groupFindings } from '../../core/findings/group';
import { exactResourceOf } from '../../core/settings/mute';
import { entriesOf } from '../../core/wording/entry';
import { readChanges } from '../../lambda/on-demand/changes';
import { Ledger } from '../../lambda/paging/ledger';
import { loadAccountList } from '../../lambda/state/account-list';
import { decode } from '../../lambda/state/codec';
import { dynamoTable } from '../../lambda/state/dynamo-table';
import { Inbox } from '../../lambda/state/hints';
import { loadMutes } from '../../lambda/state/mute-rows';
import items from '../fixtures/state-v1.json';
import itemsOfVersion2 from '../fixtures/state-v2.json';
import itemsOfVersion3 from '../fixtures/state-v3.json';
import { Cloud } from '../stand-in/cloud';
import { HOME } from '../stand-in/scope';
import { memoryTable } from '../stand-in/table';
import { definition, pipe, SIZES } from '../support/builders';
import { denied, Timeline } from '../support/timeline';
import {
  addService,
  playAccount,
  playAccountOfVersion3,
  SETTINGS_OF_VERSION_2,
  SETTINGS_OF_VERSION_3,
} from './stored-account';

/** A watch whose table holds these DynamoDB items. */
async function watchWith(Items, settings) {
  const cloud = await new Cloud().start();
  cloud.others = () => ({ Items });
  process.env.AWS_ENDPOINT_URL = cloud.url;
  const rows = await dynamoTable('state')
    .query('any')
    .finally(() => cloud.stop());
  return new Timeline(settings, new Map(rows.map((row) => [`${row.partition} ${row.key}`, row])));
}

const skipScan = (watch) => async () => watch.clock.advance(5 * 60_000 + 1);

/** The same, at the moment that they were written. */
async function watchOver(Items, settings = {}) {
  const watch = await watchWith(Items, settings);
  await playAccount(watch, skipScan(watch));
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

describe('state of version 3', () => {
  let watch, account;
  beforeEach(async () => {
    watch = await watchWith(itemsOfVersion3, SETTINGS_OF_VERSION_3);
    account = await playAccountOfVersion3(watch, skipScan(watch));
  });

  test('opens whole, sends its unsent alert, and repeats no other', async () => {
    const { findings, undelivered } = (await watch.status()).scopes[0];
    expect(findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['revision-failing', 'reference-missing']));
    expect(undelivered).toBe(true);
    const stored = JSON.parse(itemsOfVersion3.find(({ sk }) => sk.S === 'family#web').body.S);
    expect(await watch.tick()).toMatchObject([{ id: stored.outbox[0].finding.id }]);
  });

  test('resolves its outage and its missing secret when they end', async () => {
    await watch.tick();
    account.orders.finish();
    account.secret.deletedAt = undefined;
    expect(await watch.sentOver(14)).toEqual(
      expect.arrayContaining(['revision-failing resolved', 'reference-missing resolved']),
    );
  });

  test('keeps its journal, hints, mutes, accounts and incidents', async () => {
    const { clock, settings } = watch;
    const table = memoryTable(watch.rows);
    const { entries } = await readChanges(
      { since: '1h' },
      { table, scopes: [HOME], settings, clock, deadline: Infinity },
    );
    expect(entries.map(({ title }) => title)).toEqual(
      expect.arrayContaining(['api:2 changes nothing', 'web:2 changed']),
    );
    expect((await Inbox.load(table, HOME, clock.now())).hints).toMatchObject([{ subject: { family: 'api' } }]);
    expect(await loadMutes(table, true)).toMatchObject([{ resource: 'legacy-*', maxSeverity: 'warning' }]);
    expect((await loadAccountList(table)).list.listing.accounts).toMatchObject([{ name: 'production' }]);
    const ledger = new Ledger(table, 'on-call', clock);
    await ledger.load();
    expect(ledger.incidents).toMatchObject([{ kind: 'condition' }]);
  });
});

describe.each([
  [1, items, {}],
  [2, itemsOfVersion2, SETTINGS_OF_VERSION_2],
])('findings of version %d', (_, Items, settings) => {
  const openFindings = async (watch) => (await watch.status()).scopes[0].findings;

  test('have their subject, and are one entry only if they were before', async () => {
    const entries = entriesOf(await openFindings(await watchOver(Items, settings)));
    expect(entries.map(({ title, subject }) => [title, subject])).toEqual([
      [
        'Pipe jobs starts container "app" with 0 MiB of memory and 0 CPU units',
        { type: 'launcher', kind: 'pipe', name: 'jobs' },
      ],
      ['api:2 was registered with its definition unchanged', { type: 'revision', name: 'api', revision: 2 }],
      ['Pipe pinned runs worker:1, while worker:2 differs', { type: 'launcher', kind: 'pipe', name: 'pinned' }],
    ]);
  });

  test("are muted by their launcher's name", async () => {
    const findings = await openFindings(await watchOver(Items, { ...settings, mute: [{ resource: 'pinned' }] }));
    expect(findings.filter(({ muted }) => muted)).toMatchObject([{ rule: 'target-stale-revision' }]);
  });
});

describe('a stored condition on a launcher', () => {
  const stored = itemsOfVersion2.find(({ sk }) => sk.S.endsWith('pipe/pinned'));
  const ARN = 'arn:aws:pipes:us-east-1:111122223333:pipe/pinned';

  function migrated(kind, id, title) {
    const row = JSON.parse(stored.body.S.replaceAll(ARN, id));
    Object.assign(row.conditions[0].finding, { title, resource: id.split('#')[0], group: undefined });
    const item = { key: `launcher#${id}`, schemaVersion: 2, data: JSON.stringify({ ...row, kind, memory: undefined }) };
    return decode(item).conditions[0].finding;
  }

  test.each([
    ['service', 'arn:aws:ecs:us-east-1:111122223333:service/web#blue', { name: 'web', cluster: 'blue' }],
    ['rule', 'arn:aws:events:us-east-1:111122223333:rule/bus/purge#task', { name: 'purge', targetId: 'task' }],
    [
      'state-machine',
      'arn:aws:states:us-east-1:111122223333:stateMachine:etl#(job #1)',
      { name: 'etl', targetId: '(job #1)' },
    ],
  ])('keeps what tells its %s apart', (kind, id, names) => {
    const finding = migrated(kind, id, 'any');
    expect(finding.subject).toEqual({ type: 'launcher', kind, ...names });
    expect(exactResourceOf(finding)).toBe(id);
  });

  test.each(['firing', 'resolved'])('is grouped, when %s, only with those that said the same', (status) => {
    const runs = (name, family) => migrated('pipe', ARN.replace('pinned', name), `Pipe ${name} runs ${family}:1`);
    const findings = [runs('a', 'web'), runs('b', 'web'), runs('c', 'api')].map((one) => ({ ...one, status }));
    expect(groupFindings(findings).map(({ length }) => length)).toEqual([1, 2]);
  });
});

test('a denied read that version 2 had sent is not sent again, and resolves under its key', async () => {
  const key = '111122223333/us-east-1/scan-incomplete/pipe/pipes:ListPipes';
  const finding = {
    key,
    rule: 'scan-incomplete',
    severity: 'warning',
    resource: '111122223333/us-east-1',
    ...HOME,
    title: 'Could not read all Pipes',
    evidence: [],
    fix: 'allow it',
  };
  const condition = { state: 'firing', finding, openedAt: 1, lastAlert: { at: 1, severity: 'warning' } };
  const withCondition = (item) => ({
    ...item,
    body: { S: JSON.stringify({ ...JSON.parse(item.body.S), conditions: [condition] }) },
  });
  const stored = itemsOfVersion2.map((item) => (item.pk.S === 'scopes' ? withCondition(item) : item));
  const watch = await watchOver(stored, SETTINGS_OF_VERSION_2);
  addService(watch);

  watch.fault = (action) => action === 'pipes:ListPipes' && denied(action);
  expect(await watch.sentOver(2)).not.toContain('scan-incomplete');
  watch.fault = () => false;
  expect(await watch.tick()).toContainEqual(expect.objectContaining({ key, status: 'resolved' }));
});
