// Between a table's items and validated rows.
import { randomUUID } from 'node:crypto';
import { UserError } from '../../core/util/errors';
import { asObject, isObject, own, tryParse } from '../../core/util/json';
import { isOpen } from './conditions';
import { rowSchema, type StateRow } from './rows';
import type { ItemKey, TableItem } from './table';
import { migrateVersion1 } from './version-1';
import { migrateVersion2 } from './version-2';

/** A released version's rows must open for ever, so a change to them needs a new version and a migration. */
export const SCHEMA_VERSION = 3;

export function encode(address: ItemKey, row: StateRow): TableItem {
  const open = row.conditions.some(isOpen);
  return { ...address, schemaVersion: SCHEMA_VERSION, token: randomUUID(), open, data: JSON.stringify(row) };
}

/** Whether two rows, or two parts of rows, would be stored alike. It stops at the first difference. */
export function isStoredAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isStoredAlike(item ?? null, b[index] ?? null));
  }
  if (!isObject(a) || !isObject(b)) return JSON.stringify(a) === JSON.stringify(b);
  return [...Object.keys(a), ...Object.keys(b).filter((key) => !Object.hasOwn(a, key))].every((key) =>
    isStoredAlike(own(a, key), own(b, key)),
  );
}

/** Undefined for a row that is damaged, or that a newer release wrote. */
export function tryDecode({ key, schemaVersion, data }: TableItem): StateRow | undefined {
  if (schemaVersion > SCHEMA_VERSION) return undefined;
  let body = asObject(tryParse(data));
  if (schemaVersion < 2) body = migrateVersion1(key, body);
  if (schemaVersion < 3) body = migrateVersion2(key, body);
  return rowSchema.safeParse(body).data;
}

export function decode(item: TableItem): StateRow {
  const row = tryDecode(item);
  if (row) return row;
  const place = `${item.partition} ${item.key}`;
  if (item.schemaVersion > SCHEMA_VERSION) {
    throw new UserError(
      `The stored state (${place}) has schema version ${item.schemaVersion}, and this release reads up to ${SCHEMA_VERSION}. It was left as it is: deploy the newer release again.`,
    );
  }
  throw new UserError(
    `The stored item ${place} is damaged. Restore it from a point-in-time backup, or delete it to have it read afresh.`,
  );
}
