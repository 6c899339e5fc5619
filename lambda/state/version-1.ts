// Rows of schema version 1, as version 2. The result is validated like any other row.
import { asObject, asObjects, type Json, type JsonObject } from '../../core/util/json';
import { isFamilyKey } from './keys';

/** A `dueAt` of 0 has the next scan look at the condition. */
function migrateCondition({ finding, waiting, openedAt, told, ending }: JsonObject): JsonObject {
  if (openedAt === undefined) return { state: 'pending', finding, ...asObject(waiting), dueAt: 0 };
  return { state: ending ? 'resolving' : 'firing', finding, openedAt, lastAlert: told, dueAt: 0 };
}

function migrateFilter({ now, before, changedAt }: JsonObject, firstScanAt: Json | undefined): JsonObject[] {
  if (changedAt === undefined) return [{ from: firstScanAt, families: now }];
  return [
    { from: firstScanAt, families: before },
    { from: changedAt, families: now },
  ];
}

function migrateScope(scope: JsonObject): JsonObject {
  const { firstScanAt, baseline, filter, memory, lastScan, completeAt, catchingUpAt, undelivered } = scope;
  return {
    type: 'scope',
    firstScanAt,
    baseline,
    periods: migrateFilter(asObject(filter), firstScanAt),
    bookmarks: { listing: { plan: asObject(memory).listing } },
    caughtUpAt: completeAt === undefined ? {} : { definitions: completeAt },
    lastScan,
    completeAt,
    healthyAt: catchingUpAt ?? completeAt,
    undelivered,
  };
}

/** No version matches the empty one, so the revision is read again for the rules of today. */
const migrateCached = (known: JsonObject): JsonObject => ({ ...known, version: '' });

function migrateFamily({ position, known, noop, absentSince }: JsonObject): JsonObject {
  return {
    type: 'family',
    position: position && { state: 'following', ...asObject(position), retries: [] },
    cached: asObjects(known).map(migrateCached),
    recurrences: noop ? [noop] : [],
    absentSince,
    highestSeen: asObject(position).cursor,
  };
}

export function migrateVersion1(key: string, body: JsonObject): JsonObject {
  const conditions = Array.isArray(body.conditions) ? asObjects(body.conditions).map(migrateCondition) : undefined;
  const alertState = { conditions, outbox: body.outbox };
  if (body.scope) return { ...migrateScope(asObject(body.scope)), ...alertState };
  // A family that was no longer watched kept nothing but its outbox.
  if (isFamilyKey(key)) return { ...migrateFamily(asObject(body.family)), ...alertState };
  const { kind, resource } = asObject(body.launcher);
  return { type: 'launcher', kind, address: resource, ...alertState };
}
