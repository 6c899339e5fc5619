// Rows of schema version 1, as version 2. The result is validated like any other row.
import { asObject, asObjects, type JsonObject } from '../../core/util/json';
import { isFamilyKey } from './keys';

function migrateCondition({ finding, waiting, openedAt, told, ending }: JsonObject): JsonObject {
  if (openedAt === undefined) return { state: 'pending', finding, ...asObject(waiting) };
  return { state: ending ? 'resolving' : 'firing', finding, openedAt, lastAlert: told };
}

function migrateScope({ memory, ...scope }: JsonObject): JsonObject {
  const { listing, launcherBookmarks, familyBookmark } = asObject(memory);
  return { type: 'scope', ...scope, bookmarks: { listing, launchers: launcherBookmarks, family: familyBookmark } };
}

/** No version matches the empty one, so the revision is read again for the rules of today. */
const migrateCached = ({ against, ...known }: JsonObject): JsonObject => ({ ...known, version: '', drafts: [] });

function migrateFamily({ position, known, noop, absentSince }: JsonObject): JsonObject {
  const recurrences = noop ? [noop] : [];
  return { type: 'family', position, cached: asObjects(known).map(migrateCached), recurrences, absentSince };
}

export function migrateVersion1(key: string, body: JsonObject): JsonObject {
  const conditions = Array.isArray(body.conditions) ? asObjects(body.conditions).map(migrateCondition) : undefined;
  const alertState = { conditions, outbox: body.outbox };
  if (body.scope) return { ...migrateScope(asObject(body.scope)), ...alertState };
  // A family that was no longer watched kept nothing but its outbox.
  if (isFamilyKey(key)) return { ...migrateFamily(asObject(body.family)), ...alertState };
  return { type: 'launcher', ...asObject(body.launcher), ...alertState };
}
