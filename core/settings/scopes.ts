import type { Scope } from '../util/arn';
import { unique } from '../util/collections';
import type { WatchSettings } from './settings';

/** Every account in every region. What the settings leave out is taken from `home`. */
export function watchedScopes({ accounts, regions }: WatchSettings, home: Scope): Scope[] {
  return unique(accounts ?? [home.account]).flatMap((account) =>
    unique(regions ?? [home.region]).map((region) => ({ account, region })),
  );
}
