// Compares what the states declare in one account and region with what is there.
import type { ScopeClient } from '../../aws/client/scope-client';
import { concurrently } from '../../aws/client/timing';
import { findingsIn } from '../../core/engine/evaluate';
import { makeReport, type Report } from '../../core/findings/report';
import type { Config } from '../../core/settings/config';
import { sameScope, scopeName } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { byText } from '../../core/util/json';
import { plural } from '../../core/util/words';
import type { Declarations } from './declarations';
import { judgeFamily, usesByFamily } from './judge-definitions';
import { judgeResource, pairWithLive } from './judge-launchers';
import { LiveAccount } from './live-account';
import { DriftResults } from './results';

const byResource = (a: { resource: string }, b: { resource: string }): number => byText(a.resource, b.resource);

export async function judgeScope(aws: ScopeClient, declarations: Declarations, config: Config): Promise<Report> {
  const { scope, concurrency } = aws;
  const definitions = declarations.definitions.filter((one) => sameScope(one.scope, scope));
  const resources = declarations.resources.filter((one) => sameScope(one.scope, scope));

  const live = new LiveAccount(aws);
  await live.signIn();
  await live.readLaunchers(resources, config);

  const results = new DriftResults(scope);
  const families = groupBy(definitions, ({ revision }) => revision.family);
  const context = { live, config, results, declaredFamilies: new Set(families.keys()) };
  const pairs = resources.flatMap((resource) => pairWithLive(resource, live));
  const uses = usesByFamily(pairs, scope);
  await concurrently(families, ([family, own]) => judgeFamily(context, own, uses.get(family) ?? []), concurrency);
  await concurrently(resources, (resource) => judgeResource(context, resource), concurrency);

  const { failures } = live;
  const findings = findingsIn([{ scope, drifts: results.drifts, failures: failures.all }], config, aws.clock.now());
  const watched = pairs.filter(({ launcher }) => config.watchesLauncherOf(launcher.reference?.family));
  const counts = `${plural(definitions.length, 'task definition')} and ${plural(watched.length, 'launcher')}`;
  return makeReport([
    {
      complete: failures.all.length === 0,
      comparisons: results.comparisons.sort(byResource),
      findings: findings.sort(byResource),
      unjudged: results.unjudged.sort(byResource),
      notes: [`${scopeName(scope)}: ${counts} declared.`, ...results.notes.sort()],
    },
  ]);
}
