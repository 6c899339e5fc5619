// The second half of every scan: runs the rules on a family's launchers and on its newest definition.
import type { Affected } from '../core/findings/finding';
import type { Launcher } from '../core/launcher/launcher';
import { type Evaluation, NOTHING_FOUND } from '../core/rules/observation';
import { definitionRuleIds, observeDrafts, revisionSubject } from '../core/rules/run/definition';
import { judgeLaunch } from '../core/rules/run/launcher';
import { FamilyReader } from './family-reader';
import { type CachedRevision, RevisionCache } from './revision-cache';
import type { ScanContext, Survey } from './survey';

/** Gets ready to read a family. Where the scan asks each family, this costs a read. */
export async function openFamily(
  { account, policy, failures }: ScanContext,
  { listing }: Survey,
  family: string,
  cached: readonly CachedRevision[] = [],
): Promise<RevisionCache> {
  const listed = listing && (await failures.attempt('definitions', () => listing.active(family)));
  return new RevisionCache(new FamilyReader(account, family, listed), cached, policy);
}

/** Without a cache, the launcher's definition is out of sight. */
export async function evaluateLauncher(
  { policy, failures }: ScanContext,
  launcher: Launcher,
  cache?: RevisionCache,
): Promise<Evaluation> {
  if (!cache) return judgeLaunch({ launcher, target: { state: 'unresolvable' } }, policy);
  const target = await failures.attempt('definitions', () => cache.targetOf(launcher));
  return judgeLaunch({ launcher, target: target ?? { state: 'unread' }, newest: cache.reader.listed?.[0] }, policy);
}

export async function evaluateNewest(
  { account, policy, failures }: ScanContext,
  cache: RevisionCache,
  affected: readonly Affected[],
): Promise<Evaluation> {
  const { family, listed } = cache.reader;
  if (listed?.length === 0) return NOTHING_FOUND;
  const newest = await failures.attempt('definitions', () => cache.newest());
  if (!newest) return { ...NOTHING_FOUND, undecided: definitionRuleIds(policy) };
  const subject = { ...revisionSubject({ ...newest, family, scope: account.scope }), affected };
  return { ...NOTHING_FOUND, conditions: observeDrafts(newest.drafts, subject, policy) };
}
