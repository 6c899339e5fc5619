// One suite on the table in memory and on DynamoDB in moto, so that what passes on the first holds for the second.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { dynamoTable } from '../../lambda/state/dynamo-table';
import { memoryTable } from '../stand-in/table';
import { startMoto } from '../support/moto';

let moto, proxy;
let tableCount = 0;
/** While set, the proxy lets moto do the next call, runs this, and drops the connection in place of the answer. */
let onLostAnswer;

async function forwardToMoto(request, response) {
  const { authorization, 'content-type': contentType, 'x-amz-target': target } = request.headers;
  const headers = { authorization, 'content-type': contentType, 'x-amz-target': target };
  const answer = await fetch(moto.url, { method: 'POST', headers, body: await text(request) });
  const body = await answer.text();
  if (!onLostAnswer) return response.writeHead(answer.status).end(body);
  const meanwhile = onLostAnswer;
  onLostAnswer = undefined;
  await meanwhile();
  response.destroy();
}

beforeAll(async () => {
  moto = await startMoto();
  proxy = createServer(forwardToMoto).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${proxy.address().port}`;
}, 900_000);

afterAll(() => {
  proxy?.close().closeAllConnections();
  moto?.stop();
});

const inMemory = {
  create: () => memoryTable(),
  /** Sends the write twice, as the SDK would. */
  async loseAnswer(write, meanwhile) {
    await write();
    await meanwhile();
    return write();
  },
};

const inMoto = {
  async create() {
    const TableName = `state-${tableCount++}`;
    const command = new CreateTableCommand({
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: [
        { AttributeName: 'pk', KeyType: 'HASH' },
        { AttributeName: 'sk', KeyType: 'RANGE' },
      ],
    });
    await new DynamoDBClient({ endpoint: moto.url }).send(command);
    return dynamoTable(TableName);
  },
  loseAnswer(write, meanwhile) {
    onLostAnswer = meanwhile;
    return write();
  },
};

const ADDRESS = { partition: 'scope', key: 'family#web' };
const row = (token, rest) => ({ ...ADDRESS, schemaVersion: 1, token, open: false, data: '{}', ...rest });
const keysOf = (rows) => rows.map(({ key }) => key);

describe.each([
  ['the table in memory', inMemory],
  ['DynamoDB', inMoto],
])('%s', (_, { create, loseAnswer }) => {
  let table;
  beforeEach(async () => {
    table = await create();
  });

  const storedToken = async () => (await table.get(ADDRESS))?.token;
  async function insert(...rows) {
    for (const each of rows) expect(await table.put(each, undefined)).toBe(true);
  }

  test('gives back a row as it was written, and nothing for another address', async () => {
    const written = row('a', { schemaVersion: 2, open: true, data: '{"name":"é😀\\n"}' });
    await insert(written);
    expect(await table.get(ADDRESS)).toEqual(written);
    expect(await table.get({ ...ADDRESS, key: 'family#we' })).toBeUndefined();
    expect(await table.get({ ...ADDRESS, partition: 'other' })).toBeUndefined();
  });

  test('replaces a row only for the writer that read its token', async () => {
    await insert(row('a'));
    expect(await table.put(row('b'), 'a')).toBe(true);
    expect(await table.put(row('c'), 'a')).toBe(false);
    expect(await table.put(row('d'), undefined)).toBe(false);
    expect(await storedToken()).toBe('b');
  });

  test('lets exactly one of several writers win', async () => {
    await insert(row('first'));
    const tokens = ['a', 'b', 'c', 'd'];
    const results = await Promise.all(tokens.map((token) => table.put(row(token), 'first')));
    expect(tokens.filter((_token, index) => results[index])).toEqual([await storedToken()]);
  });

  test('removes a row only for its token, and does not let a late writer bring it back', async () => {
    await insert(row('a'));
    expect(await table.remove(ADDRESS, 'other')).toBe(false);
    expect(await storedToken()).toBe('a');
    expect(await table.remove(ADDRESS, 'a')).toBe(true);
    expect(await table.put(row('b'), 'a')).toBe(false);
    expect(await storedToken()).toBeUndefined();
  });

  describe('when the answer to a write is lost', () => {
    test.each([
      ['insert', [], () => table.put(row('b'), undefined), 'b'],
      ['update', [row('a')], () => table.put(row('b'), 'a'), 'b'],
      ['removal', [row('a')], () => table.remove(ADDRESS, 'a'), undefined],
    ])('the retried %s succeeds', async (_name, existing, write, token) => {
      await insert(...existing);
      const meanwhile = jest.fn();
      expect(await loseAnswer(write, meanwhile)).toBe(true);
      expect(meanwhile).toHaveBeenCalledTimes(1);
      expect(await storedToken()).toBe(token);
    });

    test.each([
      ['update', () => table.put(row('b'), 'a'), 'b'],
      ['removal', () => table.remove(ADDRESS, 'a'), undefined],
    ])("the retried %s leaves a later writer's row alone", async (_name, write, token) => {
      await insert(row('a'));
      expect(await loseAnswer(write, () => table.put(row('later'), token))).toBe(false);
      expect(await storedToken()).toBe('later');
    });
  });

  test("lists one partition in the order of its keys' UTF-8 bytes", async () => {
    const ordered = ['B', 'a', 'a#10', 'a#2', 'é', 'ｚ', '😀'];
    await insert(...ordered.toReversed().map((key) => row('a', { key })), row('a', { partition: 'scope2' }));
    expect(keysOf(await table.query('scope'))).toEqual(ordered);
    expect(await table.query('empty')).toEqual([]);
  });

  test('lists every row, or every open one, past a page of 1 MB', async () => {
    const keys = ['1', '2', '3', '4', '5', '6', '7'];
    await insert(...keys.map((key) => row('a', { key, open: key === '7', data: 'x'.repeat(300_000) })));
    expect(keysOf(await table.query('scope'))).toEqual(keys);
    expect(keysOf(await table.query('scope', 'open'))).toEqual(['7']);
  });

  test('lists a range of keys backwards, with both ends and their expiry, past a page of 1 MB', async () => {
    const keys = ['1', '2', '3', '4', '5', '6', '7', '8'];
    await insert(...keys.map((key) => row('a', { key, expiresAt: 1000, data: 'x'.repeat(300_000) })));
    const found = [];
    for await (const page of table.queryBackwards('scope', { from: '2', to: '7' })) found.push(...page);
    expect(keysOf(found)).toEqual(['7', '6', '5', '4', '3', '2']);
    expect(found[0].expiresAt).toBe(1000);
  });

  test('takes an item just under 400 KB', async () => {
    await insert(row('a', { data: 'x'.repeat(400_000) }));
    expect((await table.get(ADDRESS)).data).toHaveLength(400_000);
  });

  test.each([
    ['an item over 400 KB', { data: 'x'.repeat(409_600) }],
    ['an item over 400 KB in bytes, though not in characters', { data: 'é'.repeat(204_800) }],
    ['a sort key over 1,024 bytes', { key: 'x'.repeat(1025) }],
    ['a partition key over 2,048 bytes', { partition: 'x'.repeat(2049) }],
    ['an empty key', { key: '' }],
  ])('refuses %s', async (_name, rest) => {
    await expect(table.put(row('a', rest), undefined)).rejects.toThrow(
      'dynamodb:PutItem failed with ValidationException',
    );
    expect(await table.query('scope')).toEqual([]);
  });
});
