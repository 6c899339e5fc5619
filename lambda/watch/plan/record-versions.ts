import type { Survey } from '../../../aws/inventory/survey';
import { launcherKey } from '../../state/keys';
import { launcherHash } from '../shared/checked';
import type { WatchContext } from '../shared/context';

/** Notes the version of each listed resource whose launchers are all stored as they were read. */
export function recordVersions({ state, config }: WatchContext, { reading, coverage }: Survey): void {
  for (const [address, { version, launchers }] of reading.resources) {
    // Most kinds have no version, and hashing their launchers would be wasted.
    if (version === undefined && !state.versions.has(address)) continue;
    const watched = launchers.filter(({ reference }) => config.watchesLauncherOf(reference?.family));
    const isStored = watched.every(
      (launcher) => state.summaries.get(launcherKey(launcher))?.checked?.launcher === launcherHash(launcher),
    );
    if (!isStored) state.setVersion(address, undefined);
    else if (version !== undefined) state.setVersion(address, version);
    else if (launchers.length === 0) state.setVersion(address, undefined);
  }

  const kinds = [...coverage.values()];
  if (!kinds.every(({ isWhole }) => isWhole)) return;
  const unlisted = [...state.versions.keys()].filter((address) => !kinds.some(({ listed }) => listed.has(address)));
  for (const address of unlisted) state.setVersion(address, undefined);
}
