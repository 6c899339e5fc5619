// A scan that keeps and sends nothing: it compares each family's newest revisions, and judges every launcher.
import { concurrently } from '../aws/client/concurrently';
import type { ScanContext } from '../aws/client/context';
import { Failures, outOfTime } from '../aws/client/failures';
import type { ScopeClient } from '../aws/client/scope-client';
import type { Listing } from '../aws/inventory/listing';
import { coversAllLaunchers, familyRunBy, surveyScope, unfinishedParts, usersByFamily } from '../aws/inventory/survey';
import { evaluateNewest, launchOf } from '../aws/revisions/evaluate';
import { FamilyReader } from '../aws/revisions/family-reader';
import { compareWithLookBack } from '../aws/revisions/look-back';
import { RevisionCache } from '../aws/revisions/revision-cache';
import { readRollbackRevisions } from '../aws/revisions/rollback';
import { affectedBy } from '../core/engine/launcher';
import { judgeLaunches, type LaunchInFamily } from '../core/engine/launcher-change';
import { type Observation, toFindings } from '../core/engine/observation';
import { judgeSteps } from '../core/engine/steps';
import { type Comparison, makeReport, type Report } from '../core/findings/report';
import type { Launcher } from '../core/launcher/launcher';
import { withUsage } from '../core/launcher/usage';
import type { Revision } from '../core/revision/revision';
import { compareSeries, type Step } from '../core/revision/step';
import { observeFailures } from '../core/rules/scan-incomplete';
import type { Config } from '../core/settings/config';
import { scopeName } from '../core/util/arn';
import { groupBy, unique } from '../core/util/collections';
import { byText } from '../core/util/json';
import { plural } from '../core/util/words';

export const DEFAULT_DEPTH = 3;

export interface ScanListeners {
  readonly onProgress?: (done: number, total: number) => void;
  readonly onListed?: (families: readonly string[]) => void;
}

interface OneScan extends ScanContext {
  readonly listing?: Listing;
  readonly users: ReadonlyMap<string, readonly Launcher[]>;
  readonly hasAllLaunchers: boolean;
  readonly depth: number;
  readonly comparisons: Comparison[];
  readonly observations: Observation[];
}

async function judgeLaunchers(
  scan: OneScan,
  launchers: readonly Launcher[],
  cache?: RevisionCache,
  series: readonly Revision[] = [],
): Promise<void> {
  const launches: LaunchInFamily[] = [];
  for (const launcher of launchers) {
    const { rollback, reference } = launcher;
    const launch = await launchOf(scan, launcher, cache);
    const running = series.find(({ number }) => number === (reference?.revision ?? launch.newest));
    const earlier = running ? series.slice(0, series.indexOf(running)) : [];
    const around =
      rollback && cache ? await readRollbackRevisions(scan, cache.reader, rollback, reference?.revision) : [];
    launches.push({ ...launch, earlier, aroundRollback: around });
  }
  scan.observations.push(...judgeLaunches(launches, scan.config, scan.aws.clock.now()));
}

/** If the look back fails, the steps are still reported, in a scan that is marked incomplete. */
async function newestSteps(
  { config, failures }: OneScan,
  reader: FamilyReader,
  series: readonly Revision[] | undefined,
): Promise<Step[]> {
  if (!series) return [];
  const steps = await failures.attempt('definitions', () => compareWithLookBack(reader, series, config));
  return steps ?? compareSeries(series, config);
}

async function scanFamily(scan: OneScan, family: string, launchers: readonly Launcher[]): Promise<void> {
  const { aws, config, failures, listing, depth } = scan;
  const reader = new FamilyReader(aws, family, listing?.active(family));
  const cache = new RevisionCache(reader, [], config);
  const newest = reader.listed?.[0];
  const series =
    newest === undefined ? [] : await failures.attempt('definitions', () => reader.series(newest, depth + 1));
  await judgeLaunchers(scan, launchers, cache, series);
  if (newest === undefined) return;

  const steps = await newestSteps(scan, reader, series);
  const affected = affectedBy(family, scan.users.get(family) ?? [], aws.clock.now());
  const { conditions } = await evaluateNewest(scan, cache, affected);
  const explained = withUsage(steps, { affected, isComplete: scan.hasAllLaunchers, newest });
  scan.observations.push(...judgeSteps(explained, affected, config), ...conditions);
  scan.comparisons.push(...steps.map((step) => step.comparison));
}

async function scanAll(scan: OneScan, launchers: readonly Launcher[], { onProgress }: ScanListeners): Promise<void> {
  const byFamily = groupBy(launchers, (launcher) => familyRunBy(launcher, scan.aws.scope));
  await judgeLaunchers(scan, byFamily.get(undefined) ?? []);

  const launched = [...byFamily.keys()].filter((family) => family !== undefined);
  const families = unique([...launched, ...(scan.listing?.families ?? [])]);
  let done = 0;
  await concurrently(families, async (family) => {
    await scanFamily(scan, family, byFamily.get(family) ?? []);
    onProgress?.(++done, families.length);
  });
}

/** `depth` is the number of pairs to compare in each family. */
export async function scanOnce(
  aws: ScopeClient,
  config: Config,
  depth: number,
  listeners: ScanListeners = {},
): Promise<Report> {
  const failures = new Failures();
  const survey = await surveyScope({ aws, config, failures });
  for (const part of survey ? unfinishedParts(survey) : []) failures.add(part, outOfTime());
  const families = survey?.listing?.families ?? [];
  listeners.onListed?.(families);

  const read = survey?.reading.all.map(({ launcher }) => launcher) ?? [];
  const launchers = read.filter(({ reference }) => config.watchesLauncherOf(reference?.family));
  const scan: OneScan = {
    aws,
    config,
    failures,
    listing: survey?.listing,
    users: usersByFamily(read, aws.scope),
    hasAllLaunchers: survey !== undefined && coversAllLaunchers(survey),
    depth,
    comparisons: [],
    observations: [],
  };
  await scanAll(scan, launchers, listeners);

  const incomplete = observeFailures(aws.scope, failures.all);
  const findings = toFindings([...scan.observations, ...incomplete], config, aws.clock.now());
  findings.sort((a, b) => byText(a.family ?? '', b.family ?? '') || byText(a.resource, b.resource));
  const comparisons = scan.comparisons.sort((a, b) => byText(a.family, b.family));
  const summary = `${scopeName(aws.scope)}: read ${plural(families.length, 'family', 'families')} and ${plural(launchers.length, 'launcher')}.`;
  return makeReport([
    { complete: incomplete.length === 0, comparisons, findings, notes: [summary, ...failures.notesIn(aws.scope)] },
  ]);
}
