// Decides whose needs a scan looks at: those that have just changed, and in a scheduled scan a part of the hourly round.
import { outOfTime } from '../../../aws/client/failures';
import { startAnywhere } from '../../../aws/client/scope-client';
import { needsOf } from '../../../core/engine/evaluate';
import { lookKey } from '../../../core/references';
import { repositoryOf } from '../../../core/references/image';
import type { Needed } from '../../../core/references/resource';
import { LIFECYCLES } from '../../../core/rules/image-expiring';
import { REFERENCES } from '../../../core/rules/reference-missing';
import { DEFAULTS } from '../../../core/settings/values';
import { unique } from '../../../core/util/collections';
import { digestText } from '../../../core/util/json';
import { DAY, HOUR, MINUTE } from '../../../core/util/time';
import { arnOfSharedKey, isResourceKey, markOfKey, resourceKey } from '../../state/keys';
import type { ScopeRow } from '../../state/rows';
import type { WatchContext } from '../shared/context';
import { checkUses, launcherKeys, loadUses, type StoredUse } from './resource-rows';

/** A little under an hour, so that the scan which is due then is not a moment too early. */
const ROUND_INTERVAL = HOUR - MINUTE;
const MAX_ROUND_TIME = 2 * HOUR;

/** For each minute between two scans. A scan holds its scope, and events wait meanwhile. */
const TIME_PER_MINUTE = 4_500;

/** A launcher costs about one read, of its image. This many seconds of them fit in that time. */
const READ_SECONDS_PER_MINUTE = 4;

/** Parameters are listed in one go, 50 to a page. At the default pace, this is time for AWS's limit of 10,000 standard ones. */
const TIME_FOR_A_LISTING = MINUTE;

/** Lifecycle rules cost an image two more reads. In an account that takes more scans than this, they are spread over the first day. */
const MAX_SCANS_FOR_ALL_RULES = 4;

/** Bounds the rows that one scan loads. */
const MAX_BATCH = 2_000;

const TIME_FOR_CHANGES = 5_000;

/** Bounds the scope's row. The rest wait for the next round. */
const MAX_RETRIES = 1_000;

type Round = NonNullable<ScopeRow['progress']['references']>;

/** The marks of the launchers that are to be tried again. */
type Retries = Pick<Round, 'retries' | 'expiryRetries'>;

const FIRST_ROUND: Round = { startedAt: 0, retries: [], expiryRetries: [], denied: [], deniedInRound: [] };

const isOn = ({ config }: WatchContext): boolean =>
  [REFERENCES, LIFECYCLES].some((need) => needsOf(config).includes(need));

/** Each repository has its own time of day, so that their lifecycle rules are not all read in one hour. */
function isExpiryDue({ name }: Needed, { startedAt, previousAt = -Infinity }: Round): boolean {
  const offset = Buffer.from(digestText(repositoryOf(name), 8), 'base64url').readUInt32BE() % DAY;
  return Math.floor((startedAt - offset) / DAY) > Math.floor((previousAt - offset) / DAY);
}

/** The things whose rows are due, or that a launcher has stopped needing. */
function dueIds({ state, references, now }: WatchContext, isScheduled: boolean): string[] {
  const due = [...state.summaries].filter(
    ([key, { recheckAt = Infinity }]) => isScheduled && isResourceKey(key) && recheckAt <= now,
  );
  const dropped = [...references.dropped].filter((id) => state.summaries.has(resourceKey(id)));
  return unique([...due.map(([key]) => arnOfSharedKey(key)), ...dropped]);
}

function retriesOf({ references: { check }, failures }: WatchContext, uses: readonly StoredUse[]): Retries {
  // A loss is not believed for a launcher that could not be read, so it has to be seen again.
  const wasSetAside = ({ needed, launcher }: StoredUse): boolean =>
    failures.leftUnread(launcher.kind) && check.sightingOf(needed)?.loss !== undefined;
  const failed = uses.filter((use) => check.isWorthRetrying(use.needed) || wasSetAside(use));
  const marksOf = (some: readonly StoredUse[]): string[] => unique(some.map(({ key }) => markOfKey(key)));
  return { retries: marksOf(failed), expiryRetries: marksOf(failed.filter(({ needed }) => check.lacksExpiry(needed))) };
}

function joinRetries(...all: readonly Retries[]): Retries {
  const retries = unique(all.flatMap((some) => some.retries)).slice(0, MAX_RETRIES);
  const withExpiry = new Set(all.flatMap((some) => some.expiryRetries));
  return { retries, expiryRetries: retries.filter((mark) => withExpiry.has(mark)) };
}

/** A launcher that could not be read until the round had passed it does not wait for the next one. */
function withLatecomers({ references }: WatchContext, round: Round): Round {
  const passed = [...references.newlySeen].filter((key) => round.after === undefined || key <= round.after);
  const marks = passed.map(markOfKey);
  return { ...round, ...joinRetries(round, { retries: marks, expiryRetries: marks }) };
}

/** Checks what launchers have just begun to need, and the things whose rows are due. */
async function checkChanges(context: WatchContext, isScheduled: boolean): Promise<Retries> {
  const { added } = context.references;
  const stopAt = context.aws.clock.now() + TIME_FOR_CHANGES;
  const all = await loadUses(context, [...added.keys()]);
  const uses = all.filter(({ key, needed }) => added.get(key)?.has(lookKey(needed)));
  const looked = await checkUses(context, uses, dueIds(context, isScheduled), { stopAt, wantsExpiry: () => true });
  return retriesOf(context, looked);
}

/** For a scan of hints. */
export async function watchChangedReferences(context: WatchContext): Promise<void> {
  const { state, references } = context;
  if (references.added.size + references.dropped.size + references.newlySeen.size === 0) return;
  const failed = await checkChanges(context, false);

  const stored = state.own.row.progress.references;
  if (!stored) return;
  const round = withLatecomers(context, stored);
  const denied = unique([...round.denied, ...references.check.deniedActions]);
  await state.own.update({ progress: { references: { ...round, denied, ...joinRetries(round, failed) } } });
}

const intervalOf = ({ config }: WatchContext): number => config.settings.intervalMinutes ?? DEFAULTS.intervalMinutes;

function batchSize(context: WatchContext): number {
  const { readsPerSecond = DEFAULTS.readsPerSecond } = context.config.settings;
  return Math.min(MAX_BATCH, Math.ceil(readsPerSecond * READ_SECONDS_PER_MINUTE * intervalOf(context)));
}

function currentRound(context: WatchContext): Round {
  const { state, version, now } = context;
  const { references: stored, version: versionBefore } = state.own.row.progress;
  const round = stored ?? FIRST_ROUND;
  // Other settings may watch other launchers, or have switched a rule on.
  if (!stored || versionBefore !== version) {
    const isLarge = launcherKeys(context).length > MAX_SCANS_FOR_ALL_RULES * batchSize(context);
    const previousAt = isLarge ? now - HOUR : undefined;
    return { ...FIRST_ROUND, denied: round.denied, startedAt: now, previousAt, after: '' };
  }

  const isDue = round.after === undefined && Math.abs(now - round.startedAt) >= ROUND_INTERVAL;
  return isDue
    ? { ...round, startedAt: now, previousAt: Math.min(round.startedAt, now), after: '', deniedInRound: [] }
    : round;
}

/** The keys of the launchers that one scan takes from the round. */
interface Batch {
  readonly retries: readonly string[];
  readonly next: readonly string[];
  /** Retries for which it has no room. */
  readonly postponed: readonly string[];
  readonly isLast: boolean;
}

function batchOf(context: WatchContext, round: Round): Batch {
  const size = batchSize(context);
  const keys = launcherKeys(context).sort();
  const marks = new Set(round.retries);
  const failed = marks.size > 0 ? keys.filter((key) => marks.has(markOfKey(key))) : [];
  const retries = startAnywhere(failed, context.now);
  const rest = keys.filter((key) => round.after !== undefined && key > round.after);

  // Launchers that keep failing take at most three quarters of a scan.
  const next = rest.slice(0, Math.max(Math.ceil(size / 4), size - retries.length));
  const room = size - next.length;
  const isLast = round.after !== undefined && next.length === rest.length;
  return { retries: retries.slice(0, room), next, postponed: retries.slice(room), isLast };
}

async function checkBatch(context: WatchContext, { retries, next }: Batch, round: Round): Promise<Retries> {
  const uses = await loadUses(context, unique([...retries, ...next]));
  const marks = new Set(round.expiryRetries);
  const owedIds = new Set(uses.filter(({ key }) => marks.has(markOfKey(key))).map(({ needed }) => needed.id));

  const start = context.aws.clock.now();
  const stopAt = start + TIME_PER_MINUTE * intervalOf(context);
  const looked = await checkUses(context, uses, [], {
    stopAt,
    finishBy: Math.max(stopAt, start + TIME_FOR_A_LISTING),
    wantsExpiry: (image) => owedIds.has(image.id) || isExpiryDue(image, round),
  });
  return retriesOf(context, looked);
}

/** For a scheduled scan, after its launchers are stored. Gives the round to go on with. */
export async function watchReferences(
  context: WatchContext,
  sendWaiting: () => Promise<unknown>,
): Promise<Round | undefined> {
  const { failures, references, now } = context;
  const failed = [await checkChanges(context, true)];
  if (!isOn(context)) return undefined;

  const round = withLatecomers(context, currentRound(context));
  const batch = batchOf(context, round);
  const { next, postponed, isLast: isOver } = batch;
  if (batch.retries.length + next.length > 0) {
    // What this scan has found does not wait for the round.
    await sendWaiting();
    failed.push(await checkBatch(context, batch, round));
  }

  const deniedInRound = unique([...round.deniedInRound, ...references.check.deniedActions]);
  const denied = isOver ? deniedInRound : unique([...round.denied, ...deniedInRound]);
  // A denial holds until a whole round has gone without it.
  for (const action of denied) failures.deniedActions.add(action);
  if (!isOver && round.after !== undefined && now - round.startedAt > MAX_ROUND_TIME) {
    failures.add('references', outOfTime());
  }

  const waiting = postponed.map(markOfKey);
  const owed = round.expiryRetries.filter((mark) => waiting.includes(mark));
  const retries = joinRetries({ retries: waiting, expiryRetries: owed }, ...failed);
  const after = isOver ? undefined : (next.at(-1) ?? round.after);
  return { ...round, after, ...retries, denied, deniedInRound };
}
