// Looks at what launchers need, and keeps a row for each thing that is missing or expiring.
import { concurrently } from '../../../aws/client/timing';
import type { LookOptions } from '../../../aws/references/reference-check';
import { evaluate } from '../../../core/engine/evaluate';
import type { Use } from '../../../core/references';
import type { Sighting } from '../../../core/references/resource';
import { isAnyInProduction } from '../../../core/settings/production';
import { groupBy, unique } from '../../../core/util/collections';
import type { Tags } from '../../../core/util/tags';
import { DAY, HOUR } from '../../../core/util/time';
import { markOfKey, resourceKey } from '../../state/keys';
import { NO_ALERTS, type ResourceRow } from '../../state/rows';
import { alertStateAfter, type WatchContext } from '../shared/context';
import { isLauncherInProduction } from '../shared/owners';

/** A thing that has just gone is likeliest to come back soon. */
const RECHECK_SHARE_OF_AGE = 0.25;

const TIME_FOR_THE_REST = 5_000;

/** A look of the watch, which always has a time to stop. */
export type TimedLook = LookOptions & { readonly stopAt: number };

export interface StoredUse extends Use {
  readonly key: string;
  readonly tags?: Tags;
}

/** What the launchers with these keys need, as their rows have it. */
export async function loadUses({ state }: WatchContext, keys: readonly string[]): Promise<StoredUse[]> {
  const uses = new Map<string, StoredUse[]>();
  await concurrently(keys, async (key) => {
    const row = await state.loadAs('launcher', key);
    state.release(key);
    if (!row?.memory || !row.needs) return;
    const { memory, needs, tags } = row;
    uses.set(
      key,
      needs.all.map((needed) => ({ key, needed, tags, launcher: memory.seen, changedAt: needs.changedAt })),
    );
  });
  return keys.flatMap((key) => uses.get(key) ?? []);
}

export const launcherKeys = ({ state }: WatchContext): string[] =>
  [...state.summaries].filter(([, { launcher }]) => launcher).map(([key]) => key);

const isNews = (sighting: Sighting | undefined): boolean =>
  sighting?.loss !== undefined || (sighting?.expiry ?? 'not soon') !== 'not soon';

/** Every use of each thing. Only for one that has no row yet must all the launchers be gone through. */
async function usesOf(
  context: WatchContext,
  ids: readonly string[],
  atHand: readonly StoredUse[],
): Promise<Map<string, StoredUse[]>> {
  const rows = await Promise.all(ids.map((id) => context.state.loadAs('resource', resourceKey(id))));
  const wanted = new Set(ids);
  const marks = new Set(rows.flatMap((row) => row?.users ?? []));
  for (const { key } of atHand.filter(({ needed }) => wanted.has(needed.id))) marks.add(markOfKey(key));

  const keys = launcherKeys(context).filter((key) => rows.includes(undefined) || marks.has(markOfKey(key)));
  const uses = (await loadUses(context, keys)).filter(({ needed }) => wanted.has(needed.id));
  return groupBy(uses, ({ needed }) => needed.id);
}

/** A launcher that could not be read may have stopped needing it. */
function sightingFor({ references, failures }: WatchContext, { needed, launcher }: Use): Sighting | undefined {
  return failures.leftUnread(launcher.kind) ? undefined : references.check.sightingOf(needed);
}

/** Launchers that are no longer watched leave no row, unlike those that were deleted or changed. */
function hasLeftTheWatch(context: WatchContext, { users }: ResourceRow): boolean {
  const marks = new Set(users);
  return !launcherKeys(context).some((key) => marks.has(markOfKey(key)));
}

async function evaluateResource(context: WatchContext, id: string, stored: readonly StoredUse[]): Promise<void> {
  const { state, config, references, now } = context;
  const key = resourceKey(id);
  const row = await state.loadAs('resource', key);
  const uses = stored.map((use) => ({ ...use, sighting: sightingFor(context, use) }));

  const isMissing = uses.some(({ sighting }) => sighting?.loss);
  const isInDoubt = uses.some(({ sighting }) => !sighting);
  let missedAt = isMissing || isInDoubt ? row?.missedAt : undefined;
  if (isMissing) missedAt = Math.min(missedAt ?? now, now);

  const concerned = uses.filter(({ sighting }) => isNews(sighting));
  const inProduction = isAnyInProduction(
    concerned.map(({ launcher, tags }) => isLauncherInProduction(context, { ...launcher, tags })),
  );
  const resource = { uses, missedAt, isConfirmed: references.confirmed.has(id) };
  const evaluation = evaluate({ scope: state.scope, resource, inProduction }, config);

  // Nobody knows whether it is over for launchers that are no longer watched, so it goes without a resolution.
  const before =
    row && uses.length === 0 && hasLeftTheWatch(context, row) ? { ...row, conditions: [] } : (row ?? NO_ALERTS);
  const alerts = alertStateAfter(context, key, before, evaluation);
  if (alerts.conditions.length + alerts.outbox.length === 0) return state.remove(key);

  const wait = missedAt === undefined ? DAY : Math.min(HOUR, (now - missedAt) * RECHECK_SHARE_OF_AGE);
  const isUnread = uses.some(({ needed }) => references.check.isWorthRetrying(needed));
  const recheckAt = alerts.conditions.length === 0 || isUnread ? 0 : now + wait;
  const users = uses.length > 0 ? unique(uses.map((use) => markOfKey(use.key))) : (row?.users ?? []);
  await state.save(key, { type: 'resource', ...alerts, users, missedAt, recheckAt });
}

/**
 * Looks at what the uses need, and evaluates each thing that is wrong or has a row. `dueIds` are evaluated too, with their
 * lifecycle rules. Gives every use that it looked at.
 */
export async function checkUses(
  context: WatchContext,
  uses: readonly StoredUse[],
  dueIds: readonly string[],
  options: TimedLook,
): Promise<StoredUse[]> {
  const { state, references } = context;
  const { check } = references;
  await check.look(
    uses.map(({ needed }) => needed),
    options,
  );

  const noted = uses
    .map(({ needed }) => needed)
    .filter((needed) => isNews(check.sightingOf(needed)) || state.summaries.has(resourceKey(needed.id)));
  const ids = unique([...dueIds, ...noted.map(({ id }) => id)]);
  if (ids.length === 0) return [...uses];

  const usesById = await usesOf(context, ids, uses);
  const withExpiry = new Set([
    ...dueIds,
    ...noted.filter((needed) => check.sightingOf(needed)?.expiry).map(({ id }) => id),
  ]);
  // What is known to be wrong gets a little more time.
  const stopAt = Math.max(options.stopAt, context.aws.clock.now() + TIME_FOR_THE_REST);
  const others = [...usesById.values()].flat();
  await check.look(
    others.map(({ needed }) => needed),
    { stopAt, wantsExpiry: ({ id }) => withExpiry.has(id) },
  );
  await concurrently(ids, (id) => evaluateResource(context, id, usesById.get(id) ?? []));
  return [...uses, ...others];
}
