import { rotate } from '../core/util/collections';
import { byText } from '../core/util/json';
import { type Launcher, LAUNCHER_KINDS, launcherId, type LauncherKind } from '../core/launcher/launcher';
import type { WatchSettings } from '../core/settings/settings';
import { type Account, type Lookup, partway } from './account';
import { concurrently } from './concurrently';
import { type Failures, outOfTime } from './failures';

/** For each kind that a scan ran out of time on, the first resource that it did not read. */
export type LauncherBookmarks = Partial<Record<LauncherKind, string>>;

export interface LauncherReading {
  readonly launchers: readonly Launcher[];
  /** Whether every kind was read to its end. */
  readonly complete: boolean;
  readonly bookmarks: LauncherBookmarks;
  /** Whether it is certain that `launchers` holds all there is of this resource. */
  covers(kind: LauncherKind, resource: string): boolean;
}

/** The rest of the time is kept for the definitions, without which most launchers cannot be judged. */
const SHARE_OF_TIME = 0.6;

export function watchedKinds({ skipLaunchers = [] }: WatchSettings, region: string): LauncherKind[] {
  return LAUNCHER_KINDS.filter(
    (kind) => !skipLaunchers.some((skip) => skip.kind === kind && (skip.regions?.includes(region) ?? true)),
  );
}

/** Reads the kinds side by side. One that fails does not stop the others. */
export async function readLaunchers(
  account: Account,
  settings: WatchSettings,
  failures: Failures,
  resume: LauncherBookmarks = {},
): Promise<LauncherReading> {
  const stopAt = partway(account, SHARE_OF_TIME);
  const launchers: Launcher[] = [];
  const bookmarks: LauncherBookmarks = {};
  const [read, unread, unlisted] = [new Set<string>(), new Set<string>(), new Set<LauncherKind>()];

  async function readKind(kind: LauncherKind): Promise<void> {
    const attempt = async (list: () => Promise<Lookup[]>): Promise<Lookup[]> => {
      const lookups = await failures.attempt(kind, list);
      if (!lookups) unlisted.add(kind);
      return lookups ?? [];
    };
    const lookups = await attempt(() => account.launchers[kind](attempt));
    const start = lookups.findIndex(({ resources }) => resources.includes(resume[kind] ?? ''));
    await concurrently(rotate(lookups, start), async (lookup) => {
      const found = await failures.attempt(kind, () => {
        if (account.clock.now() < stopAt) return lookup.read();
        bookmarks[kind] ??= lookup.resources[0];
        throw outOfTime();
      });
      launchers.push(...(found ?? []));
      for (const resource of lookup.resources) (found ? read : unread).add(resource);
    });
  }

  const kinds = watchedKinds(settings, account.scope.region);
  await concurrently(kinds, readKind);
  return {
    launchers: launchers.sort((a, b) => byText(launcherId(a), launcherId(b))),
    complete: unread.size + unlisted.size === 0,
    bookmarks,
    covers: (kind, resource) =>
      read.has(resource) || (kinds.includes(kind) && !unlisted.has(kind) && !unread.has(resource)),
  };
}
