// Finds for each definition and launcher the one that it was before the change.
import { launcherId } from '../../core/launcher/launcher';
import { groupBy } from '../../core/util/collections';
import type { FileDefinition, FileLauncher } from '../../iac/model/contents';
import type { Declared } from './declared';

export interface Paired<T> {
  readonly pairs: readonly { readonly before: T; readonly after: T }[];
  readonly added: readonly T[];
  readonly removed: readonly T[];
}

type KeyOf<T> = (item: T) => string | undefined;

/** Each key is tried on what the earlier ones left over. Those that share a key are paired in their order. */
function pairBy<T>(before: readonly T[], after: readonly T[], keys: readonly KeyOf<T>[]): Paired<T> {
  const pairs: { before: T; after: T }[] = [];
  const removed = new Set(before);
  const added = new Set(after);
  for (const keyOf of keys) {
    const waiting = groupBy([...removed].toReversed(), keyOf);
    for (const item of added) {
      const key = keyOf(item);
      const match = key === undefined ? undefined : waiting.get(key)?.pop();
      if (match === undefined) continue;
      pairs.push({ before: match, after: item });
      removed.delete(match);
      added.delete(item);
    }
  }
  return { pairs, added: [...added], removed: [...removed] };
}

const launcherKey = ({ launcher }: FileLauncher): string =>
  JSON.stringify([launcher.file, launcher.kind, launcherId(launcher)]);

/**
 * A template's resource is its logical id. Several definitions of one saved file may all be named after the file. One
 * that has a new id and a new family is still known by the launcher that runs it.
 */
export function pairDefinitions(before: Declared, after: Declared): Paired<FileDefinition> {
  const runBy = new Map([...before.launchers, ...after.launchers].map((one) => [one.definition, launcherKey(one)]));
  return pairBy(before.definitions, after.definitions, [
    ({ file, resource, family }) => JSON.stringify([file, resource, family]),
    ({ file, resource }) => JSON.stringify([file, resource]),
    ({ file, family }) => JSON.stringify([file, family]),
    ({ family }) => family,
    (definition) => runBy.get(definition),
  ]);
}

export const pairLaunchers = (before: readonly FileLauncher[], after: readonly FileLauncher[]): Paired<FileLauncher> =>
  pairBy(before, after, [launcherKey]);
