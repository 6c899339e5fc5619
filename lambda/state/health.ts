import { type Scope, scopeName } from '../../core/util/arn';
import { DEFAULTS, type WatchSettings } from '../../core/settings/settings';
import { MINUTE } from '../../core/util/time';
import { decode, SCHEMA_VERSION, SCOPES_PARTITION, type Subject } from './records';
import type { Table } from './table';

export interface ScopeHealth extends Scope {
  /** Its own row, unless it was never scanned or a newer release wrote it. */
  readonly subject?: Subject;
  /** Its last scan was complete, and recent. */
  readonly complete: boolean;
  /** It has no recent complete scan, or alerts that it could not send. */
  readonly stale: boolean;
}

export async function readHealth(
  table: Table,
  scopes: readonly Scope[],
  settings: WatchSettings,
  now: number,
): Promise<ScopeHealth[]> {
  // Two scans may fail, and the third may still be running.
  const recent = now - (2 * (settings.intervalMinutes ?? DEFAULTS.intervalMinutes) + 5) * MINUTE;
  const rows = new Map((await table.query(SCOPES_PARTITION)).map((row) => [row.key, row]));
  return scopes.map((scope) => {
    const row = rows.get(scopeName(scope));
    const subject = row && row.schemaVersion <= SCHEMA_VERSION ? decode(row) : undefined;
    const { completeAt = 0, catchingUpAt = 0, undelivered = false, lastScan } = subject?.scope ?? {};
    return {
      ...scope,
      subject,
      complete: completeAt >= recent && lastScan?.complete === true,
      stale: undelivered || Math.max(completeAt, catchingUpAt) < recent,
    };
  });
}
