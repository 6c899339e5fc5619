// The one scan behind the command, the on-demand function and the scheduled watch.
import { pointsInto } from '../core/util/arn';
import { groupBy, rotate, unique } from '../core/util/collections';
import type { Affected } from '../core/findings/finding';
import { affectedBy, type Judgement, judgeLaunch, judgeNewest } from '../core/rules/run';
import type { Launcher } from '../core/launcher/launcher';
import type { Policy } from '../core/settings/policy';
import type { Observation } from '../core/rules/rule';
import type { Failure } from '../core/rules/scan-incomplete';
import type { Step } from '../core/revision/step';
import type { Account } from './account';
import { concurrently } from './concurrently';
import { Failures } from './failures';
import { FamilyReader } from './family-reader';
import { type Listing, type ListingMemory, listRevisions } from './listing';
import { type LauncherBookmarks, type LauncherReading, readLaunchers } from './read-launchers';
import { type KnownRevision, Targets } from './targets';
import type { Position, Walk } from './walks';

export interface FamilyMemory {
  readonly position?: Position;
  readonly known: readonly KnownRevision[];
}

export interface ScanMemory {
  readonly listing?: ListingMemory;
  readonly launcherBookmarks?: LauncherBookmarks;
  /** The first family that the last scan had no time for. */
  readonly familyBookmark?: string;
}

export interface FamilyResult {
  readonly family: string;
  readonly steps: readonly Step[];
  readonly affected: readonly Affected[];
  /** What its newest revision raises. `none`: it has no ACTIVE revision. */
  readonly newest: readonly Observation[] | 'none' | 'unread';
  /** Whether every revision up to the newest has been dealt with. */
  readonly caughtUp: boolean;
  readonly memory: FamilyMemory;
}

export interface ScanPlan {
  readonly policy: Policy;
  readonly memory?: ScanMemory;
  readonly families?: ReadonlyMap<string, FamilyMemory>;
  walk(family: string): Walk;
  /** Each result is handed over as soon as it is there, so that a scan never holds an account's definitions. */
  onLauncher(launcher: Launcher, judgement: Judgement): Promise<void> | void;
  onFamily(result: FamilyResult): Promise<void> | void;
  onProgress?(done: number, total: number): void;
}

export interface ScanOutcome {
  readonly failures: readonly Failure[];
  readonly memory: ScanMemory;
  /** The watched families that have an ACTIVE revision. */
  readonly listed: readonly string[];
  /** Absent when the account could not be entered at all. */
  readonly reading?: LauncherReading;
}

interface Run {
  readonly account: Account;
  readonly plan: ScanPlan;
  readonly failures: Failures;
  readonly listing?: Listing;
  readonly reading: LauncherReading;
}

/** Resolves to false if the family's listing could not be read. */
async function scanFamily(
  { account, plan, failures, listing, reading }: Run,
  family: string,
  launchers: readonly Launcher[],
): Promise<boolean> {
  const attempt = <T>(read: () => Promise<T>): Promise<T | undefined> => failures.attempt('definitions', read);
  const remembered = plan.families?.get(family);
  const active = listing && (await attempt(() => listing.active(family)));
  const reader = new FamilyReader(account, family, active);
  const targets = new Targets(reader, remembered?.known ?? [], plan.policy);
  const top = active?.[0];

  let arePinsRead = reading.complete;
  for (const launcher of launchers) {
    const target = await attempt(() => targets.resolve(launcher));
    arePinsRead &&= target !== undefined;
    await plan.onLauncher(launcher, judgeLaunch({ launcher, target: target ?? { state: 'unread' }, newest: top }));
  }
  if (!active) return false;

  const steps: Step[] = [];
  let position = remembered?.position;
  if (top !== undefined) {
    await attempt(async () => {
      for await (const advance of plan.walk(family)(reader, top)) {
        position = advance.position ?? position;
        if (advance.step) steps.push(advance.step);
      }
    });
  }

  const affected = affectedBy(family, launchers);
  const known = await attempt(() => targets.newest());
  const newest = known
    ? judgeNewest({ ...known, family, scope: account.scope }, known.facts, affected)
    : top === undefined
      ? 'none'
      : 'unread';
  const caughtUp = (position?.cursor ?? 0) >= (top ?? 0);
  await plan.onFamily({
    family,
    steps,
    affected,
    newest,
    caughtUp,
    memory: { position, known: targets.memory(!arePinsRead) },
  });
  return true;
}

/** Families that launchers run come first, then those already followed, so that a long first scan delays no news. */
function inTurn(
  families: readonly string[],
  launched: ReadonlyMap<string | undefined, unknown>,
  { plan, listing }: Run,
): string[] {
  const turn = (family: string): number => (launched.has(family) ? 0 : plan.families?.get(family)?.position ? 1 : 2);
  const ordered = families.toSorted((a, b) => turn(a) - turn(b));
  // When even a quiet family costs a read, the ones at the end would otherwise never be reached.
  return listing?.asksEach ? rotate(ordered, ordered.indexOf(plan.memory?.familyBookmark ?? '')) : ordered;
}

export async function scan(account: Account, plan: ScanPlan): Promise<ScanOutcome> {
  const { policy, memory = {} } = plan;
  const failures = new Failures();
  await failures.attempt('account', () => account.signIn());
  if (failures.all.length > 0) return { failures: failures.all, memory, listed: [] };

  const [reading, listing] = await Promise.all([
    readLaunchers(account, policy.settings, failures, memory.launcherBookmarks),
    failures.attempt('definitions', () => listRevisions(account, policy.watches, memory.listing)),
  ]);
  const run: Run = { account, plan, failures, listing, reading };

  const watched = reading.launchers.filter(({ reference }) => policy.watchesLauncherOf(reference?.family));
  const launched = groupBy(watched, ({ reference }) =>
    pointsInto(account.scope, reference) ? reference?.family : undefined,
  );
  for (const launcher of launched.get(undefined) ?? [])
    await plan.onLauncher(launcher, judgeLaunch({ launcher, target: { state: 'beyond' } }));

  const remembered = listing ? [...(plan.families?.keys() ?? [])].filter(policy.watches) : [];
  const families = unique([...launched.keys(), ...(listing?.families ?? []), ...remembered]).filter(
    (family) => family !== undefined,
  );
  const ordered = inTurn(families, launched, run);
  const unlisted = new Set<string>();
  let done = 0;
  await concurrently(ordered, async (family) => {
    if (!(await scanFamily(run, family, launched.get(family) ?? []))) unlisted.add(family);
    plan.onProgress?.(++done, ordered.length);
  });

  return {
    failures: failures.all,
    memory: {
      listing: listing?.memory ?? memory.listing,
      launcherBookmarks: reading.bookmarks,
      familyBookmark: ordered.find((family) => unlisted.has(family)),
    },
    listed: listing?.families ?? [],
    reading,
  };
}
