// The state table in memory. test/watch/table-contract.test.ts holds it to what DynamoDB does.
import { chunks, sum } from '../../core/util/collections';
import { UserError } from '../../core/util/errors';
import type { ItemKey, KeyRange, Table, TableItem } from '../../lambda/state/table';
import type { Gate } from './memory';

export type Rows = Map<string, TableItem>;

const ROWS_PER_PAGE = 1000;
const MAX_ITEM_BYTES = 400 * 1024;
const MAX_PARTITION_KEY_BYTES = 2048;
const MAX_SORT_KEY_BYTES = 1024;
/** The attributes' names count too. A small number takes 2 bytes, and a boolean 1. */
const ITEM_OVERHEAD_BYTES = ['pk', 'sk', 'schemaVersion', 'writeToken', 'hasOpen', 'body'].join('').length + 3;

const NO_FAULTS: Gate = (_, work) => Promise.resolve().then(work);

const idOf = ({ partition, key }: ItemKey): string => `${partition} ${key}`;
const bytesOf = (text: string): number => Buffer.byteLength(text);

/** DynamoDB orders strings by their UTF-8 bytes. */
const compareKeys = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
const byKey = (a: TableItem, b: TableItem): number => compareKeys(a.key, b.key);

function isStorable({ partition, key, token, data }: TableItem): boolean {
  if (partition === '' || bytesOf(partition) > MAX_PARTITION_KEY_BYTES) return false;
  if (key === '' || bytesOf(key) > MAX_SORT_KEY_BYTES) return false;
  return ITEM_OVERHEAD_BYTES + sum([partition, key, token, data].map(bytesOf)) <= MAX_ITEM_BYTES;
}

export function memoryTable(rows: Rows = new Map(), gate = NO_FAULTS): Table {
  function query(partition: string, only?: 'open'): TableItem[] {
    const found = [...rows.values()].filter((row) => row.partition === partition).sort(byKey);
    return only === 'open' ? found.filter((row) => row.open) : found;
  }

  function queryRange(partition: string, { from, to }: KeyRange): TableItem[] {
    if (compareKeys(from, to) > 0) throw new UserError('dynamodb:Query failed with ValidationException');
    return query(partition).filter(({ key }) => compareKeys(from, key) <= 0 && compareKeys(key, to) <= 0);
  }

  function put(row: TableItem, expected: string | undefined): boolean {
    if (!isStorable(row)) throw new UserError('dynamodb:PutItem failed with ValidationException');
    const storedToken = rows.get(idOf(row))?.token;
    const isRetry = storedToken === row.token;
    if (storedToken !== expected && !isRetry) return false;
    rows.set(idOf(row), { ...row });
    return true;
  }

  function remove(address: ItemKey, expected: string): boolean {
    const stored = rows.get(idOf(address));
    if (stored && stored.token !== expected) return false;
    rows.delete(idOf(address));
    return true;
  }

  return {
    get: (address) => gate('dynamodb:GetItem', () => rows.get(idOf(address))),
    query: (partition, only) => gate('dynamodb:Query', () => query(partition, only)),
    async *queryPages(partition) {
      for (const page of chunks(query(partition), ROWS_PER_PAGE)) yield await gate('dynamodb:Query', () => page);
    },
    async *queryBackwards(partition, range) {
      const found = await gate('dynamodb:Query', () => queryRange(partition, range));
      yield* chunks(found.reverse(), ROWS_PER_PAGE);
    },
    put: (row, expected) => gate('dynamodb:PutItem', () => put(row, expected)),
    remove: (address, expected) => gate('dynamodb:DeleteItem', () => remove(address, expected)),
  };
}
