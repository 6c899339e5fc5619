// The second half of every scan: runs the rules on a family's launchers and on its newest definition.
import { definitionRuleIds, observeDrafts, revisionSubject } from '../../core/engine/definition';
import { type Evaluation, NOTHING_FOUND } from '../../core/engine/observation';
import type { Affected } from '../../core/findings/finding';
import { hasEnded, type Launch, type Launcher } from '../../core/launcher/launcher';
import type { ScanContext } from '../client/context';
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

export async function evaluateNewest(
  { aws, config, failures }: ScanContext,
  cache: RevisionCache,
  affected: readonly Affected[],
): Promise<Evaluation> {
  const { family, listed } = cache.reader;
  if (listed?.length === 0) return NOTHING_FOUND;
  const newest = await failures.attempt('definitions', () => cache.newest());
  if (!newest) return { ...NOTHING_FOUND, undecided: definitionRuleIds(config) };
  const subject = { ...revisionSubject({ ...newest, family, scope: aws.scope }), affected };
  return { ...NOTHING_FOUND, conditions: observeDrafts(newest.drafts, subject, config) };
}
