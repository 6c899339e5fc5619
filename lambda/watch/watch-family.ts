// One family's part of a scheduled scan: its launchers, its new revisions and its newest definition.
import { definitionRuleIds } from '../../core/rules/run/definition';
import { affectedBy } from '../../core/rules/run/launcher';
import { checkSteps, QUIET_PERIOD, type Recurrence } from '../../core/rules/run/steps';
import { familyFilter } from '../../core/settings/policy';
import { MINUTE } from '../../core/util/time';
import { evaluateNewest, openFamily } from '../../scan/evaluate';
import { readNewRevisions, type Walk } from '../../scan/new-revisions';
import type { FamilyReader } from '../../scan/family-reader';
import type { Survey } from '../../scan/survey';
import { shorten } from '../notify/shorten';
import { familyKey } from '../state/keys';
import type { FamilyRow } from '../state/rows';
import { commit, type WatchContext } from './context';
import { roomForEvents } from './outbox-size';
import { watchLauncher } from './watch-launcher';

const MAX_REVISIONS_PER_SCAN = 20;
const MAX_RECURRENCE_BYTES = 3_000;
/** Terraform leaves a family without an ACTIVE revision for a moment. */
const ABSENCE_GRACE = 10 * MINUTE;

function watchedSince({ scopeRow }: WatchContext, family: string): number {
  const { filter, firstScanAt } = scopeRow;
  const wasWatched = familyFilter(filter.before)(family);
  return wasWatched ? firstScanAt : (filter.changedAt ?? firstScanAt);
}

async function walk(context: WatchContext, reader: FamilyReader, row: FamilyRow): Promise<Walk> {
  const { policy, failures } = context;
  const newest = reader.listed?.[0];
  if (newest === undefined) return { position: row.position, steps: [] };
  const since = watchedSince(context, reader.family);
  const limit = Math.min(MAX_REVISIONS_PER_SCAN, roomForEvents(row.outbox));
  return readNewRevisions(reader, { position: row.position, newest, since, limit, policy, failures });
}

function withRaised(
  open: FamilyRow['recurrences'],
  raised: readonly Recurrence[],
  now: number,
): FamilyRow['recurrences'] {
  const byKey = new Map(open.map((recurrence) => [recurrence.finding.key, recurrence]));
  for (const { finding, count } of raised) {
    byKey.set(finding.key, { finding: shorten(finding, MAX_RECURRENCE_BYTES), count, seenAt: now });
  }
  return [...byKey.values()];
}

/** Gives false if the family's revisions could not be listed. */
export async function watchFamily(context: WatchContext, survey: Survey, family: string): Promise<boolean> {
  const { state, policy, failures, now } = context;
  const row = state.familyRow(family);
  const launchers = survey.launchersByFamily.get(family) ?? [];
  const cache = await openFamily(context, survey, family, row.cached);
  for (const launcher of launchers) await watchLauncher(context, launcher, cache);
  const { listed } = cache.reader;
  if (!listed) return false;

  const { position, steps } = await walk(context, cache.reader, row);
  const isCaughtUp = (position?.cursor ?? 0) >= (listed[0] ?? 0);
  const stillOpen = row.recurrences.filter(({ seenAt }) => !isCaughtUp || now - seenAt < QUIET_PERIOD);
  const affected = affectedBy(family, launchers);
  const { events, recurrences: raised } = checkSteps(steps, affected, policy, stillOpen);
  const recurrences = withRaised(stillOpen, raised, now);

  const newest = await evaluateNewest(context, cache, affected);
  const definitionRules = definitionRuleIds(policy);
  const hasDefinitionFindings = row.conditions.some(({ finding }) => definitionRules.includes(finding.rule));
  const absentSince = listed.length === 0 && hasDefinitionFindings ? (row.absentSince ?? now) : undefined;
  const mayReturn = absentSince !== undefined && now - absentSince < ABSENCE_GRACE;

  const cached = cache.toStore(failures.all.length > 0);
  await commit(
    context,
    familyKey(family),
    { ...row, position, cached, recurrences, absentSince },
    {
      events,
      conditions: [...recurrences, ...newest.conditions],
      undecided: mayReturn ? definitionRules : newest.undecided,
    },
  );
  return true;
}
