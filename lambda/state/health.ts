import { DEFAULTS, type WatchSettings } from '../../core/settings/settings';
import { type Scope, scopeName } from '../../core/util/arn';
import { MINUTE } from '../../core/util/time';
import { decode, SCHEMA_VERSION } from './codec';
import { SCOPES_PARTITION } from './keys';
import type { ScopeRow } from './rows';
import type { Row, Table } from './table';

export interface ScopeHealth extends Scope {
  /** Its own row, unless it was never scanned or a newer release wrote it. */
  readonly row?: ScopeRow;
  /** Its last scan was complete, and recent. */
  readonly complete: boolean;
  /** It has no recent complete scan, or alerts that it could not send. */
  readonly stale: boolean;
}

function scopeRowOf(item: Row | undefined): ScopeRow | undefined {
  if (!item || item.schemaVersion > SCHEMA_VERSION) return undefined;
  const row = decode(item);
  return row.type === 'scope' ? row : undefined;
}

export async function readHealth(
  table: Table,
  scopes: readonly Scope[],
  settings: WatchSettings,
  now: number,
): Promise<ScopeHealth[]> {
  // Two scans may fail, and the third may still be running.
  const recent = now - (2 * (settings.intervalMinutes ?? DEFAULTS.intervalMinutes) + 5) * MINUTE;
  const items = new Map((await table.query(SCOPES_PARTITION)).map((item) => [item.key, item]));
  return scopes.map((scope) => {
    const row = scopeRowOf(items.get(scopeName(scope)));
    const { completeAt = 0, catchingUpAt = 0, undelivered = false, lastScan } = row ?? {};
    return {
      ...scope,
      row,
      complete: completeAt >= recent && lastScan?.complete === true,
      stale: undelivered || Math.max(completeAt, catchingUpAt) < recent,
    };
  });
}
