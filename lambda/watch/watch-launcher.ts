// One launcher's part of a scheduled scan.
import type { Launcher } from '../../core/launcher/launcher';
import { evaluateLauncher } from '../../scan/evaluate';
import type { RevisionCache } from '../../scan/revision-cache';
import { launcherKey } from '../state/keys';
import { NO_ALERTS } from '../state/rows';
import { commit, type WatchContext } from './context';

export async function watchLauncher(context: WatchContext, launcher: Launcher, cache?: RevisionCache): Promise<void> {
  const key = launcherKey(launcher);
  const { conditions, outbox } = context.state.get(key) ?? NO_ALERTS;
  const evaluation = await evaluateLauncher(context, launcher, cache);
  const { kind, resource } = launcher;
  await commit(context, key, { type: 'launcher', kind, resource, conditions, outbox }, evaluation);
}
