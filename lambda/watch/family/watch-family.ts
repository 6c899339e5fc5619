// One family's part of a scheduled scan: its launchers, its new revisions and its newest definition.
import { outOfTime } from '../../../aws/client/failures';
import { concurrently } from '../../../aws/client/timing';
import { FamilyReader } from '../../../aws/revisions/family-reader';
import { readNewest } from '../../../aws/revisions/read-snapshot';
import { RevisionCache } from '../../../aws/revisions/revision-cache';
import { evaluate } from '../../../core/engine/evaluate';
import type { Snapshot } from '../../../core/engine/snapshot';
import { withUsage } from '../../../core/launcher/usage';
import { DAY, HOUR, MINUTE } from '../../../core/util/time';
import { familyKey, launcherKey } from '../../state/keys';
import { isCaughtUp, tracesOf } from '../../state/position';
import type { FamilyRow } from '../../state/rows';
import type { InFamily } from '../launcher/launcher-health';
import { watchLauncher } from '../launcher/watch-launcher';
import { roomForEvents } from '../lifecycle/lifecycle';
import type { FamilyTask } from '../plan/plan';
import { lastRevision } from '../plan/unlisted-revisions';
import { listingMark } from '../shared/checked';
import { alertStateAfter, type WatchContext } from '../shared/context';
import { historyStartOf } from '../shared/history-start';
import { recordRevisions } from '../shared/journal';
import { definitionTags, isFamilyInProduction } from '../shared/owners';
import { deployedIn, stepsAsDeployed } from './deployed-steps';
import {
  absenceOf,
  familyRecheckAt,
  loadFamily,
  openRecurrences,
  passedAfter,
  retirementOf,
  withRecurrences,
} from './family-row';
import { type NewRevisions, readNewRevisions } from './new-revisions';

/** A launcher may have been judged without its family: by a scan that died, or whose listing failed. */
function highestSeenByLaunchers({ state }: WatchContext, { launchers, family }: FamilyTask): number {
  const summaries = launchers.map((launcher) => state.summaries.get(launcherKey(launcher)));
  const ofFamily = summaries.filter((summary) => summary?.launcher?.family === family);
  return Math.max(0, ...ofFamily.map((summary) => summary?.highestSeen ?? 0));
}

/** Asks ECS itself when the newest revision seems to have gone, and a condition or a launcher depends on it. */
async function openReader(context: WatchContext, task: FamilyTask, row: FamilyRow): Promise<FamilyReader> {
  const { aws, failures } = context;
  const { family, active, pins } = task;
  const reader = new FamilyReader(aws, family, active);
  const matters = row.conditions.length > 0 || pins.size > 0;
  const listedNewest = active?.[0] ?? 0;
  const seemsGone = listedNewest < Math.max(row.highestSeen ?? 0, highestSeenByLaunchers(context, task));
  if (!active || !matters || !seemsGone) return reader;

  const newest = await failures.attempt('definitions', async () => (await reader.actualNewest()) ?? 0);
  if (newest === undefined) return new FamilyReader(aws, family);
  return newest > listedNewest ? new FamilyReader(aws, family, [newest, ...active]) : reader;
}

/**
 * A scan that died may have stored a launcher, and not that a revision was deregistered. A stale listing would then agree
 * with the family's cache. So where another listing could resolve a launcher's condition, its revisions are read again.
 */
function trustedCache({ state }: WatchContext, { due, active }: FamilyTask, row: FamilyRow): FamilyRow['cached'] {
  const couldResolve = due.some(({ launcher }) => {
    const summary = state.summaries.get(launcherKey(launcher));
    return summary?.open && summary.checked?.listing !== listingMark(active, launcher.reference?.revision);
  });
  return couldResolve && active ? [] : row.cached;
}

/** A family with more gets further turns, once every other has had its own. */
const MAX_REVISIONS_PER_TURN = 20;
/** Terraform leaves a family without an ACTIVE revision for a moment, and a listing may lag behind. */
const ABSENCE_GRACE = 10 * MINUTE;
const YOUNG_AGE = DAY;

/** `behind`: it has more new revisions, and another turn would get further. */
export type FamilyOutcome = 'done' | 'behind' | 'stuck';

async function watchLaunchers(
  context: WatchContext,
  task: FamilyTask,
  row: FamilyRow,
  known: Pick<InFamily, 'cache' | 'definitionTags'>,
): Promise<void> {
  const { aws, failures, state } = context;
  const inFamily = {
    ...known,
    launchers: task.launchers,
    traces: tracesOf(row.position),
    sentAsFailing: row.sentAsFailing,
  };
  const services = task.launchers.filter(
    ({ kind, reference }) => kind === 'service' && reference?.family === task.family,
  );
  // Services go first, so that nothing else is advised to run what they were rolled back from.
  for (const isService of [true, false]) {
    const abandoned = services.flatMap((service) => state.summaries.get(launcherKey(service))?.abandoned ?? []);
    const due = task.due.filter(({ launcher }) => (launcher.kind === 'service') === isService);
    await concurrently(due, async (read) => {
      if (aws.clock.now() < aws.deadline) {
        await watchLauncher(context, read, { ...inFamily, abandoned });
      } else failures.add(read.launcher.kind, outOfTime());
    });
  }
}

/** `newest` is the revision to walk up to. */
async function walk(
  context: WatchContext,
  reader: FamilyReader,
  { position, outbox }: FamilyRow,
  newest: number,
  isFirstTurn: boolean,
): Promise<NewRevisions> {
  const { state, now } = context;
  if (newest === 0 && !position) return { steps: [], compared: [], failed: false };
  return readNewRevisions(context, reader, {
    position,
    newest,
    now,
    ...historyStartOf(state.own.row, reader.family, now),
    limit: Math.min(MAX_REVISIONS_PER_TURN, roomForEvents(outbox)),
    isFirstTurn,
  });
}

export async function watchFamily(
  context: WatchContext,
  task: FamilyTask,
  isFirstTurn: boolean,
): Promise<FamilyOutcome> {
  const { aws, failures, state, config, version, now } = context;
  if (aws.clock.now() >= task.giveWayAt) {
    failures.add('definitions', outOfTime());
    return 'stuck';
  }

  const key = familyKey(task.family);
  const row = await loadFamily(state, key);
  const reader = await openReader(context, task, row);
  const cache = new RevisionCache(reader, trustedCache(context, task, row), config);
  const tags = await definitionTags(context, reader, row.tags);
  const atHand = { launchers: task.launchers, definitionTags: tags };
  const deployedBefore = deployedIn(context, task);
  if (isFirstTurn) await watchLaunchers(context, task, row, { cache, definitionTags: tags });
  const { listed } = reader;
  if (!listed) return 'stuck';

  const newest = listed[0] ?? 0;
  const last = await failures.attempt('definitions', () => lastRevision(aws, reader, task, row));
  // An event may name a family that does not exist.
  if (!last && newest === 0 && task.due.length === 0 && !state.summaries.has(key)) return 'done';

  const { position, steps, compared, first, failed } = await walk(context, reader, row, last ?? newest, isFirstTurn);
  await recordRevisions(context, compared);
  const caughtUp = last !== undefined && isCaughtUp(position, last);
  const { affected } = task.usage;
  const past = { reader, traces: tracesOf(position), before: deployedBefore, after: deployedIn(context, task) };
  const explained = withUsage(await stepsAsDeployed(context, steps, past), {
    ...task.usage,
    newest: reader.highestSeen,
  });
  const earlier = openRecurrences(row, caughtUp, now);
  const passed = row.passed?.version === config.analysisVersion ? row.passed.revision : undefined;
  const ofNewest = await readNewest(context, cache, passed);
  const absentSince = absenceOf(row, position, newest, now);
  const mayReturn = absentSince !== undefined && now < absentSince + ABSENCE_GRACE;
  const createdAt = first ? now : row.createdAt;
  const snapshot: Snapshot = {
    ...ofNewest,
    isDefinitionInDoubt: mayReturn || ofNewest.isDefinitionInDoubt,
    // Unless it is number 1, the earlier ones were deleted.
    firstRevision: first?.number === 1 ? first : undefined,
    steps: explained,
    earlierCounts: new Map(earlier.map(({ finding, count }) => [finding.rule, count])),
    affected,
    inProduction: isFamilyInProduction(context, task.family, atHand),
  };
  const { events, conditions, undecided } = evaluate(snapshot, config);
  const ofDefinition = conditions.filter(({ count }) => count === undefined);
  const recurrences = withRecurrences(earlier, conditions, now);
  const alerts = alertStateAfter(context, key, row, {
    events,
    conditions: [...recurrences, ...ofDefinition],
    undecided,
    isYoung: createdAt !== undefined && now < createdAt + YOUNG_AGE,
  });

  const cached = cache.toStore(task.pins);
  const checked = { version, listing: listingMark(listed) };
  const highestSeen = Math.max(row.highestSeen ?? 0, reader.highestSeen);
  const history = { position, cached, recurrences, createdAt, absentSince, highestSeen };

  const hasPassed = ofDefinition.length === 0;
  const next: FamilyRow = {
    type: 'family',
    passed: passedAfter(row, ofNewest.definition, hasPassed, config),
    ...alerts,
    ...history,
    tags,
    checked,
  };
  const isListingBehind = reader.highestSeen > newest;
  const isUnsettled =
    !caughtUp ||
    isListingBehind ||
    ofNewest.isDefinitionInDoubt === true ||
    (mayReturn && alerts.conditions.length > 0);
  const retirement = newest === 0 && task.pins.size === 0 ? retirementOf(next, state.own.row, now) : 'not due';
  const recheckAt = retirement === 'needed' ? now + HOUR : familyRecheckAt(next, newest, now);
  if (retirement === 'due') await state.remove(key);
  else await state.save(key, { ...next, recheckAt: isUnsettled ? 0 : recheckAt });
  state.release(key);

  if (caughtUp) return 'done';
  return failed || last === undefined ? 'stuck' : 'behind';
}
