// One scheduled scan of one scope: load its state, scan, commit each subject with its findings, and send them.
import { stableJson } from '../../core/util/json';
import { familyFilter, type Policy } from '../../core/settings/policy';
import type { Failure } from '../../core/rules/scan-incomplete';
import { HOUR } from '../../core/util/time';
import type { Account } from '../../scan/account';
import { concurrently } from '../../scan/concurrently';
import { watchedKinds } from '../../scan/read-launchers';
import { scan, type ScanOutcome } from '../../scan/scan';
import { afterCursor } from '../../scan/walks';
import { advance, type Moment, roomForEvents, type Sighting } from './lifecycle';
import { drain, type Held, pendingIn, type Publish } from './outbox';
import { familySighting, GONE, launcherSighting, scopeSighting } from './sightings';
import { FAMILY_PREFIX, familyKey, launcherKey, SCOPE_KEY, type ScopeRecord, type Subject } from '../state/records';
import { ScopeState } from '../state/scope-state';
import type { Table } from '../state/table';

export interface Watch {
  readonly account: Account;
  readonly table: Table;
  readonly publish: Publish;
  readonly policy: Policy;
  /** This scope sends its baseline even when there is nothing in it. */
  readonly isHome: boolean;
}

export interface WatchResult {
  readonly failures: readonly Failure[];
  readonly sent: number;
  /** Why alerts are left in the outbox. */
  readonly undelivered?: string;
}

const REVISIONS_A_SCAN = 20;
/** A first scan that takes longer than this holds its findings back no more. */
const LONGEST_BASELINE = HOUR;

/** One scan's changes to the state. */
class Ledger {
  readonly resolved: Held[] = [];
  readonly judged = new Set<string>();
  newFamilies = 0;

  constructor(
    readonly state: ScopeState,
    readonly moment: Moment,
  ) {}

  /** Applies a sighting to a subject, without storing it yet. */
  apply(key: string, sighting: Sighting, record: Partial<Subject> = {}): Subject {
    const { subject, resolved } = advance({ ...this.state.get(key), ...record }, sighting, this.moment);
    this.judged.add(key);
    this.resolved.push(...resolved.map((finding): Held => [key, finding]));
    return subject;
  }

  commit(key: string, sighting: Sighting, record?: Partial<Subject>): Promise<void> {
    return this.state.save(key, this.apply(key, sighting, record));
  }
}

/** The time of the first scan, and of a change of filter, must be stored before anything is judged by it. */
async function openScope(state: ScopeState, { settings: { families } }: Policy, now: number): Promise<ScopeRecord> {
  const stored = state.get(SCOPE_KEY);
  let scope = stored.scope ?? { firstScanAt: now, baseline: 'collecting', filter: { now: families } };
  if (stableJson(scope.filter.now) !== stableJson(families))
    scope = { ...scope, filter: { now: families, before: scope.filter.now, changedAt: now } };
  await state.save(SCOPE_KEY, { ...stored, scope });
  return scope;
}

function scanInto(
  ledger: Ledger,
  account: Account,
  { firstScanAt, filter, memory }: ScopeRecord,
): Promise<ScanOutcome> {
  const { state, moment } = ledger;
  const { policy } = moment;
  const wasWatched = familyFilter(filter.before);
  return scan(account, {
    policy,
    memory,
    families: new Map(
      state.entries().flatMap(([key, { family }]) => (family ? [[key.slice(FAMILY_PREFIX.length), family]] : [])),
    ),
    walk(family) {
      const stored = state.get(familyKey(family));
      const since = wasWatched(family) ? firstScanAt : (filter.changedAt ?? firstScanAt);
      return afterCursor(
        { position: stored.family?.position, since, limit: Math.min(REVISIONS_A_SCAN, roomForEvents(stored)) },
        policy,
      );
    },
    onLauncher: (launcher, judgement) =>
      ledger.commit(launcherKey(launcher), launcherSighting(judgement), {
        launcher: { kind: launcher.kind, resource: launcher.resource },
      }),
    onFamily(result) {
      const key = familyKey(result.family);
      const stored = state.get(key);
      const { family, sighting } = familySighting(result, stored, moment);
      if (family?.position && !stored.family?.position) ledger.newFamilies++;
      return ledger.commit(key, sighting, { family });
    },
  });
}

/** Of the stored subjects that the scan did not judge, the deleted resolve, and the unwatched go without a word. */
async function settleTheRest(ledger: Ledger, { reading }: ScanOutcome): Promise<void> {
  const { state, moment, judged } = ledger;
  const kinds = watchedKinds(moment.policy.settings, state.scope.region);
  const present = new Set(reading?.launchers.map(launcherKey));
  const rest = state.entries().filter(([key]) => key !== SCOPE_KEY && !judged.has(key));
  await concurrently(rest, async ([key, { launcher, outbox }]) => {
    const isUnwatched = launcher
      ? present.has(key) || !kinds.includes(launcher.kind)
      : !moment.policy.watches(key.slice(FAMILY_PREFIX.length));
    if (isUnwatched) await state.save(key, { conditions: [], outbox, launcher });
    else if (launcher && reading?.covers(launcher.kind, launcher.resource)) await ledger.commit(key, GONE);
  });
}

async function closeScope(
  ledger: Ledger,
  record: ScopeRecord,
  { failures, memory }: ScanOutcome,
  isHome: boolean,
): Promise<void> {
  const { state, moment } = ledger;
  const { now } = moment;
  const complete = failures.length === 0;
  const ranOutOfTime = failures.some(({ cause }) => cause === 'time');
  const catchingUp = ranOutOfTime && ledger.newFamilies > 0;
  const subject = ledger.apply(SCOPE_KEY, scopeSighting(state.scope, failures, catchingUp));
  const others = (kind: 'baseline' | 'findings'): number =>
    pendingIn(state, kind).filter(([key]) => key !== SCOPE_KEY).length;

  const held = others('baseline') + subject.outbox.length;
  let { baseline } = subject.scope ?? record;
  if (baseline === 'collecting' && (!catchingUp || now - record.firstScanAt >= LONGEST_BASELINE)) {
    baseline = isHome && held === 0 ? 'due' : 'released';
  }
  const released = baseline === 'collecting' ? 0 : held;
  const scope: ScopeRecord = {
    ...record,
    baseline,
    memory,
    lastScan: { at: now, complete },
    completeAt: complete ? now : record.completeAt,
    catchingUpAt: catchingUp && failures.every(({ cause }) => cause === 'time') ? now : undefined,
    // Set before sending and cleared after, so that a crash in between counts as undelivered too.
    undelivered: baseline === 'due' || released + others('findings') + ledger.resolved.length > 0,
  };
  await state.save(SCOPE_KEY, { ...subject, scope });
}

/** Gives undefined for a request older than the start of the last complete scan, which has answered it already. */
export async function watchScope(
  { account, table, publish, policy, isHome }: Watch,
  requestedAt: number,
): Promise<WatchResult | undefined> {
  const { clock, scope } = account;
  const now = clock.now();
  const state = await ScopeState.load(table, scope);
  if (requestedAt < (state.get(SCOPE_KEY).scope?.completeAt ?? 0)) return undefined;

  const record = await openScope(state, policy, now);
  const early = await drain(state, publish, now);
  const ledger = new Ledger(state, { now, policy, baseline: record.baseline === 'collecting' });
  const outcome = await scanInto(ledger, account, record);
  await settleTheRest(ledger, outcome);
  await closeScope(ledger, record, outcome, isHome);

  const late = await drain(state, publish, clock.now(), ledger.resolved);
  const own = state.get(SCOPE_KEY);
  if (own.scope && !late.trouble) await state.save(SCOPE_KEY, { ...own, scope: { ...own.scope, undelivered: false } });
  return { failures: outcome.failures, sent: early.sent + late.sent, undelivered: late.trouble };
}
