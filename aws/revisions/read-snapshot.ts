// Reads the parts of a snapshot: the definition that a launcher runs, a family's newest, and what rules need of it.
import { needsOf } from '../../core/engine/evaluate';
import type { Need, Snapshot } from '../../core/engine/snapshot';
import { hasEnded, type Launch, type Launcher } from '../../core/launcher/launcher';
import type { Revision } from '../../core/revision/revision';
import type { Config } from '../../core/settings/config';
import type { ScanContext } from '../client/scope-client';
import type { RevisionCache } from './revision-cache';

/** A launcher with the definition that it runs. Without a cache, that is out of sight. A finished schedule runs none. */
export async function launchOf(
  { aws, failures }: ScanContext,
  launcher: Launcher,
  cache?: RevisionCache,
): Promise<Launch> {
  if (!cache || hasEnded(launcher, aws.clock.now())) return { launcher, target: { state: 'unresolvable' } };
  const target = await failures.attempt('definitions', () => cache.targetOf(launcher));
  return { launcher, target: target ?? { state: 'unread' }, newest: cache.reader.listed?.[0] };
}

async function readNeeds({ aws, config, failures }: ScanContext, definition: Revision): Promise<Snapshot['reads']> {
  const reads = new Map<Need, unknown>();
  for (const need of needsOf(config)) {
    const { read } = need;
    if (read) await failures.attempt('needs', async () => reads.set(need, await read(aws, definition)));
  }
  return reads;
}

/** The newest definition's part of a snapshot. One whose number is `passed` has raised nothing before, and is not read. */
export async function readNewest(context: ScanContext, cache: RevisionCache, passed?: number): Promise<Snapshot> {
  const { failures } = context;
  if (cache.reader.listed?.length === 0) return {};
  const newest = await failures.attempt('definitions', () => cache.newest());
  if (newest && newest.number === passed) return {};

  const definition = newest && (await failures.attempt('definitions', () => cache.reader.describe(newest.number)));
  if (!definition) return { isDefinitionInDoubt: true };
  return { definition, reads: await readNeeds(context, definition) };
}

/** Whether the newest definition, or something that a rule needs of it, could not be read. */
export function lacksRead({ isDefinitionInDoubt = false, reads }: Snapshot, config: Config): boolean {
  return isDefinitionInDoubt || (reads !== undefined && needsOf(config).some((need) => need.read && !reads.has(need)));
}
