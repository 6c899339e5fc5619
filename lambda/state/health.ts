import { DEFAULTS, type WatchSettings } from '../../core/settings/settings';
import { type Scope, scopeName } from '../../core/util/arn';
import { MINUTE } from '../../core/util/time';
import { tryDecode } from './codec';
import { SCOPES_PARTITION } from './keys';
import type { ScopeRow } from './rows';
import type { Row, Table } from './table';

export interface ScopeHealth extends Scope {
  /** Its own row, unless it was never scanned or cannot be read. */
  readonly row?: ScopeRow;
  /** Its last scan was complete, and recent. */
  readonly complete: boolean;
  /** It has no recent healthy scan, or alerts that it could not send. */
  readonly stale: boolean;
}

function scopeRowOf(item: Row): ScopeRow | undefined {
  const row = tryDecode(item);
  return row?.type === 'scope' ? row : undefined;
}

export interface FleetHealth {
  readonly watched: readonly ScopeHealth[];
  /** Scopes that have left the settings, and whose row does not say so yet. */
  readonly removed: readonly Scope[];
}

function scopeOfKey(key: string): Scope {
  const [account = '', region = ''] = key.split('/');
  return { account, region };
}

export async function readHealth(
  table: Table,
  scopes: readonly Scope[],
  settings: WatchSettings,
  now: number,
): Promise<FleetHealth> {
  // Two scans may fail, and the third may still be running. A time in the future proves nothing.
  const window = (2 * (settings.intervalMinutes ?? DEFAULTS.intervalMinutes) + 5) * MINUTE;
  const isRecent = (time = -Infinity): boolean => Math.abs(now - time) <= window;
  const items = await table.query(SCOPES_PARTITION);
  const rows = new Map(items.map((item) => [item.key, scopeRowOf(item)]));

  const watched = scopes.map((scope): ScopeHealth => {
    const row = rows.get(scopeName(scope));
    const complete = row?.lastScan?.complete === true && isRecent(row.lastScan.at);
    return { ...scope, row, complete, stale: row?.undelivered === true || !isRecent(row?.healthyAt) };
  });
  const names = new Set(scopes.map(scopeName));
  const removed = [...rows].filter(([key, row]) => !names.has(key) && row !== undefined && row.periods.length > 0);
  return { watched, removed: removed.map(([key]) => scopeOfKey(key)) };
}
