// Reads a scope's open conditions, without reading every row if its index can be trusted.
import { concurrently } from '../../aws/client/timing';
import { scopeName } from '../../core/util/arn';
import { decode } from './codec';
import { isOpen, type OpenCondition } from './conditions';
import type { ScopeHealth } from './health';
import { itemKeyOf } from './keys';
import { ScopeIndex } from './scope-index';
import { openKeys } from './summary';
import type { Table, TableItem } from './table';

async function openItems(table: Table, scope: ScopeHealth): Promise<TableItem[]> {
  const { row } = scope;
  const index = new ScopeIndex(table, scope);
  const isIndexWhole =
    row !== undefined && row.lock.lockedUntil === undefined && (await index.load()) === row.lock.indexShards;
  if (!isIndexWhole) return table.query(scopeName(scope), 'open');

  const keys = openKeys(index.summaries);
  const items = new Map<string, TableItem | undefined>();
  await concurrently(keys, async (key) => items.set(key, await table.get(itemKeyOf(scope, key))));
  return keys.flatMap((key) => items.get(key) ?? []);
}

export async function readOpenConditions(table: Table, scope: ScopeHealth): Promise<OpenCondition[]> {
  const rows = [scope.row, ...(await openItems(table, scope)).map(decode)];
  return rows.flatMap((row) => row?.conditions.filter(isOpen) ?? []);
}
