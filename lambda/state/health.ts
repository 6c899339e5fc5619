// Reads how each scope is doing: whether its scans are recent and complete, and which conditions are open.
import { concurrently } from '../../aws/client/timing';
import type { WatchSettings } from '../../core/settings/settings';
import { DEFAULTS } from '../../core/settings/values';
import { type Scope, scopeName } from '../../core/util/arn';
import { MINUTE } from '../../core/util/time';
import { decode, tryDecode } from './codec';
import { isOpen, type OpenCondition } from './conditions';
import { itemKeyOf, SCOPES_PARTITION } from './keys';
import type { ScopeRow } from './rows';
import { ScopeIndex } from './scope-index';
import { openKeys } from './summary';
import type { Table, TableItem } from './table';

export interface ScopeHealth extends Scope {
  /** Its own row, unless it was never scanned or cannot be read. */
  readonly row?: ScopeRow;
  /** Its last scan was complete, and recent. */
  readonly complete: boolean;
  /** It has no recent healthy scan, or alerts that it could not send. */
  readonly stale: boolean;
}

function scopeRowOf(item: TableItem): ScopeRow | undefined {
  const row = tryDecode(item);
  return row?.type === 'scope' ? row : undefined;
}

/** Each scope's own row, by the scope's name. One that cannot be read is undefined. */
export type ScopeRows = ReadonlyMap<string, ScopeRow | undefined>;

export async function readScopeRows(table: Table): Promise<ScopeRows> {
  const items = await table.query(SCOPES_PARTITION);
  return new Map(items.map((item) => [item.key, scopeRowOf(item)]));
}

/** Two scans may fail, and the third may still be running. A time in the future proves nothing. */
export function isFresh(time: number | undefined, settings: WatchSettings, now: number): boolean {
  const window = (2 * (settings.intervalMinutes ?? DEFAULTS.intervalMinutes) + 5) * MINUTE;
  return time !== undefined && Math.abs(now - time) <= window;
}

export function healthOf(
  rows: ScopeRows,
  scopes: readonly Scope[],
  settings: WatchSettings,
  now: number,
): ScopeHealth[] {
  return scopes.map((scope) => {
    const row = rows.get(scopeName(scope));
    const complete = row?.health.lastScan?.complete === true && isFresh(row.health.lastScan.at, settings, now);
    return {
      ...scope,
      row,
      complete,
      stale: row?.health.undelivered === true || !isFresh(row?.health.healthyAt, settings, now),
    };
  });
}

export async function readHealth(
  table: Table,
  scopes: readonly Scope[],
  settings: WatchSettings,
  now: number,
): Promise<ScopeHealth[]> {
  return healthOf(await readScopeRows(table), scopes, settings, now);
}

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
