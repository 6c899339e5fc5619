// Between a table's items and validated rows.
import { randomUUID } from 'node:crypto';
import { UserError } from '../../core/util/errors';
import { asObject, tryParse } from '../../core/util/json';
import { isFiring, rowSchema, type StateRow } from './rows';
import type { Address, Row } from './table';
import { migrateVersion1 } from './version-1';

/** A released version's rows must open for ever, so a change to them needs a new version and a migration. */
export const SCHEMA_VERSION = 2;

export function encode(address: Address, row: StateRow): Row {
  const open = row.conditions.some(isFiring);
  return { ...address, schemaVersion: SCHEMA_VERSION, token: randomUUID(), open, data: JSON.stringify(row) };
}

export function decode({ partition, key, schemaVersion, data }: Row): StateRow {
  const place = `${partition} ${key}`;
  if (schemaVersion > SCHEMA_VERSION) {
    throw new UserError(
      `The stored state (${place}) has schema version ${schemaVersion}, and this release reads up to ${SCHEMA_VERSION}. It was left as it is: deploy the newer release again.`,
    );
  }
  const body = asObject(tryParse(data));
  const parsed = rowSchema.safeParse(schemaVersion === 1 ? migrateVersion1(key, body) : body);
  if (parsed.success) return parsed.data;
  throw new UserError(
    `The stored item ${place} is damaged. Restore it from a point-in-time backup, or delete it to have it read afresh.`,
  );
}
