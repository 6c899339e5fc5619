// A launcher that was saved twice is one launcher.
import { dirname } from 'node:path';
import { type Launcher, launcherId } from '../../core/launcher/launcher';
import { hasNetworkSettings, platformVersionOf, runsOnFargate } from '../../core/launcher/settings';
import { groupBy } from '../../core/util/collections';
import { digest } from '../../core/util/json';
import type { FileLauncher } from '../../iac/model/contents';

/** What the rules see of it. */
function contentOf(launcher: Launcher): string {
  const task = [runsOnFargate(launcher), platformVersionOf(launcher), hasNetworkSettings(launcher)];
  return digest([{ ...launcher, resource: undefined, file: undefined }, task]);
}

/** Without an ARN, one of the same name in another folder may be another environment's. An address holds only in its own file. */
function copyKey({ launcher }: FileLauncher, index: number): unknown {
  const { resource, file = '' } = launcher;
  if (resource.startsWith('arn:')) return launcherId(launcher);
  return resource.startsWith(`${file}#`) ? `${dirname(file)} ${contentOf(launcher)}` : index;
}

/** The latest copy. Where copies differ and AWS does not date them, nobody knows which that is, and each is judged. */
function latestOf(copies: readonly FileLauncher[]): FileLauncher[] {
  if (copies.length === 1) return [...copies];
  const dateOf = ({ launcher }: FileLauncher): number => launcher.modifiedAt ?? launcher.deployedAt ?? 0;
  const lastDate = copies.reduce((last, copy) => Math.max(last, dateOf(copy)), 0);
  const latest = copies.filter((copy) => dateOf(copy) === lastDate);
  return [...groupBy(latest, ({ launcher }) => contentOf(launcher)).values()].flatMap((same) => same.slice(0, 1));
}

export function withoutCopies(launchers: readonly FileLauncher[]): FileLauncher[] {
  const copies = groupBy(launchers.entries(), ([index, launcher]) => copyKey(launcher, index));
  return [...copies.values()].flatMap((entries) => latestOf(entries.map(([, launcher]) => launcher)));
}
