// The parts of a family's row that time alone changes: its recurring conditions, and its retirement.
import type { Observation } from '../../../core/findings/draft';
import type { Revision } from '../../../core/revision/revision';
import type { Config } from '../../../core/settings/config';
import { DAY, earliest } from '../../../core/util/time';
import { shorten } from '../../notify/alert/shorten';
import { cursorOf, type Position } from '../../state/position';
import { EMPTY_FAMILY, type FamilyRow, type ScopeRow } from '../../state/rows';
import type { ScopeState } from '../../state/scope-state';
import { UNSEEN_PERIOD } from '../shared/history-start';

type Recurrences = FamilyRow['recurrences'];

/** A condition that revisions raise ends when none has raised it for this long. */
const QUIET_PERIOD = 7 * DAY;
const MAX_RECURRENCE_BYTES = 3_000;
/** Longer than a family without a row is followed back, so that one that returns replays nothing. */
const RETIREMENT_AGE = 2 * UNSEEN_PERIOD;

/** If someone deleted the row, the index still has its cursor. */
export async function loadFamily(state: ScopeState, key: string): Promise<FamilyRow> {
  const row = await state.loadAs('family', key);
  if (row) return row;
  const cursor = state.summaries.get(key)?.cursor;
  if (cursor === undefined) return EMPTY_FAMILY;
  return { ...EMPTY_FAMILY, position: { state: 'following', cursor, recent: [], retries: [] } };
}

/** A family that is behind may hold revisions that raise them again. */
export function openRecurrences({ recurrences }: FamilyRow, isCaughtUp: boolean, now: number): Recurrences {
  return recurrences.filter(({ seenAt }) => !isCaughtUp || now < seenAt + QUIET_PERIOD);
}

export function withRecurrences(open: Recurrences, raised: readonly Observation[], now: number): Recurrences {
  const byKey = new Map(open.map((recurrence) => [recurrence.finding.key, recurrence]));
  for (const { finding, count } of raised) {
    if (count === undefined) continue;
    byKey.set(finding.key, { finding: shorten(finding, MAX_RECURRENCE_BYTES), count, seenAt: now });
  }
  return [...byKey.values()];
}

/**
 * Since when neither the revision at the cursor nor a later one has been ACTIVE. It starts again when the cursor moves, so
 * that the row does not retire while a family without a row would be followed back to that revision.
 */
export function absenceOf(
  before: FamilyRow,
  position: Position | undefined,
  newest: number,
  now: number,
): number | undefined {
  const cursor = cursorOf(position);
  if (newest >= (cursor ?? 1)) return undefined;
  if (cursor !== cursorOf(before.position)) return now;
  return Math.min(before.absentSince ?? now, now);
}

/**
 * For a family with no ACTIVE revision and no launcher: whether its row can go. A family without a row is followed back
 * from the last scan that saw everything. While that is long ago, the row is `needed` to keep history from being replayed.
 */
export function retirementOf(row: FamilyRow, { progress }: ScopeRow, now: number): 'due' | 'not due' | 'needed' {
  const { conditions, outbox, absentSince = Infinity } = row;
  if (conditions.length + outbox.length > 0 || now < absentSince + RETIREMENT_AGE) return 'not due';
  return (progress.caughtUpAt.definitions ?? 0) - UNSEEN_PERIOD < absentSince ? 'needed' : 'due';
}

export function familyRecheckAt(row: FamilyRow, newest: number, now: number): number | undefined {
  const { position, recurrences, absentSince } = row;
  if (position?.state === 'following' && position.retries.length > 0) return 0;
  const times = recurrences.map(({ seenAt }) => seenAt + QUIET_PERIOD);
  if (newest === 0 && absentSince !== undefined) {
    // One that a launcher or a condition keeps from retiring is looked at again as often.
    const periodsPassed = Math.floor((now - absentSince) / RETIREMENT_AGE);
    times.push(absentSince + (periodsPassed + 1) * RETIREMENT_AGE);
  }
  return earliest(times);
}

/** `checked` is the definition that this scan has read and checked, if it has. */
export function passedAfter(
  row: FamilyRow,
  checked: Revision | undefined,
  hasPassed: boolean,
  config: Config,
): FamilyRow['passed'] {
  if (!hasPassed) return undefined;
  return checked?.number === undefined ? row.passed : { revision: checked.number, version: config.analysisVersion };
}
