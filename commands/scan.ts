// A scan that keeps and sends nothing: it compares each family's newest revisions, and judges every launcher.
import { Failures, outOfTime } from '../aws/client/failures';
import { type ScanContext, type ScopeClient, withTags } from '../aws/client/scope-client';
import { concurrently } from '../aws/client/timing';
import type { Listing } from '../aws/inventory/listing';
import { coversAllLaunchers, familyRunBy, surveyScope, unfinishedParts, usersByFamily } from '../aws/inventory/survey';
import { changedAtOf, neededBy, ReferenceCheck } from '../aws/references/reference-check';
import { FamilyReader } from '../aws/revisions/family-reader';
import { compareWithLookBack } from '../aws/revisions/look-back';
import { launchOf, readNewest, readRollbackRevisions } from '../aws/revisions/read-snapshot';
import { RevisionCache } from '../aws/revisions/revision-cache';
import { readLauncherHealth } from '../aws/tasks/read-health';
import { TaskReading } from '../aws/tasks/task-reading';
import { findingsIn } from '../core/engine/evaluate';
import { type LaunchInFamily, type Snapshot, snapshotsOfLaunchers } from '../core/engine/snapshot';
import type { Finding } from '../core/findings/finding';
import { makeReport, type Report } from '../core/findings/report';
import { type Launcher, launcherId } from '../core/launcher/launcher';
import { isShort } from '../core/launcher/service-state';
import { affectedBy, withUsage } from '../core/launcher/usage';
import type { Use } from '../core/references';
import type { Revision } from '../core/revision/revision';
import { compareSeries, type Comparison, type Step } from '../core/revision/step';
import type { Config } from '../core/settings/config';
import { isAnyInProduction, type Ownership } from '../core/settings/production';
import { type AssignedTask, assignTasks } from '../core/task/assign';
import { isOutage } from '../core/task/outage';
import { scopeName } from '../core/util/arn';
import { groupBy, unique } from '../core/util/collections';
import { byText } from '../core/util/json';
import { plural, shortList } from '../core/util/words';
import { joinNotes } from '../core/wording/subject';
import { ChurnCount } from './churn';

export const DEFAULT_DEPTH = 3;

export interface ScanListeners {
  readonly onProgress?: (done: number, total: number) => void;
  readonly onListed?: (families: readonly string[]) => void;
}

export interface ScanOptions extends ScanListeners {
  /** Reads further back in the families that have no-ops, so that they can be ranked. */
  readonly countsChurn?: boolean;
}

interface OneScan extends ScanContext {
  readonly listing?: Listing;
  readonly users: ReadonlyMap<string, readonly Launcher[]>;
  readonly hasAllLaunchers: boolean;
  readonly tasks: TaskReading;
  readonly references: ReferenceCheck;
  /** What the launchers need. It is looked at last, all together. */
  readonly uses: (Use & Pick<Snapshot, 'inProduction'>)[];
  /** The ids of what tasks have failed for want of. */
  readonly confirmed: Set<string>;
  /** By launcher id. */
  readonly tasksOf: ReadonlyMap<string, readonly AssignedTask[]>;
  readonly depth: number;
  readonly churn?: ChurnCount;
  readonly comparisons: Comparison[];
  readonly findings: Finding[];
}

async function readLaunchers(
  scan: OneScan,
  launchers: readonly Launcher[],
  cache?: RevisionCache,
  series: readonly Revision[] = [],
): Promise<Snapshot[]> {
  const launches: LaunchInFamily[] = [];

  for (const launcher of launchers) {
    const { rollback, reference } = launcher;
    const launch = await launchOf(scan, launcher, cache);
    const running = series.find(({ number }) => number === (reference?.revision ?? launch.newest));
    const earlier = running ? series.slice(0, series.indexOf(running)) : [];
    const around =
      rollback && cache ? await readRollbackRevisions(scan, cache.reader, rollback, reference?.revision) : [];
    const tasks = scan.tasksOf.get(launcherId(launcher)) ?? [];
    const { health } = await readLauncherHealth(scan, {
      launch,
      tasks,
      reading: scan.tasks,
      references: scan.references,
      cache,
    });
    if (health.runs.lack) scan.confirmed.add(health.runs.lack.needed.id);
    launches.push({ ...launch, earlier, aroundRollback: around, health });
  }
  return snapshotsOfLaunchers(launches, scan.config, scan.aws.clock.now());
}

/** A snapshot holds whole definitions, so it is evaluated at once, and not kept. */
function report({ aws, config, findings }: OneScan, snapshots: readonly Snapshot[]): void {
  findings.push(...findingsIn(snapshots, config, aws.clock.now()));
}

/** Also notes what the snapshots' launchers need. */
function reportWithUses(scan: OneScan, snapshots: readonly Snapshot[], cache?: RevisionCache): void {
  report(scan, snapshots);
  for (const { launches: [launch] = [], inProduction } of snapshots) {
    if (!launch) continue;
    const common = { launcher: launch.launcher, changedAt: changedAtOf(launch), inProduction };
    const all = neededBy(launch, cache, scan.aws.clock.now()) ?? [];
    scan.uses.push(...all.map((needed) => ({ ...common, needed })));
  }
}

async function scanReferences(scan: OneScan): Promise<void> {
  const { aws, references, uses, confirmed, failures } = scan;
  const all = uses.map(({ needed }) => needed);
  await references.look(all, { wantsExpiry: () => true });
  if (!failures.leftUnread('references') && all.some((needed) => references.isWorthRetrying(needed))) {
    failures.add('references', outOfTime());
  }

  const seen = uses.map((use) => ({ ...use, sighting: references.sightingOf(use.needed) }));
  for (const [id, ofResource] of groupBy(seen, ({ needed }) => needed.id)) {
    const resource = { uses: ofResource, isConfirmed: confirmed.has(id) };
    const inProduction = isAnyInProduction(ofResource.map((use) => use.inProduction));
    const countBefore = scan.findings.length;
    report(scan, [{ scope: aws.scope, resource, inProduction }]);
    const isMissing = ofResource.some(({ sighting }) => sighting?.loss) && !scan.config.isOff('reference-missing');
    if (isMissing && scan.findings.length === countBefore) {
      const { name } = ofResource[0].needed;
      failures.notes.add(`${name} was not found. It has only just been named, and may be on its way.`);
    }
  }
}

/** Marks a family's snapshots as in production or not. One of a service goes by that service's own tags. */
async function withProduction(
  scan: OneScan,
  snapshots: readonly Snapshot[],
  reader?: FamilyReader,
): Promise<Snapshot[]> {
  const { aws, config, failures, users } = scan;
  const newest = reader?.listed?.[0];
  const definition =
    newest === undefined ? undefined : await failures.attempt('definitions', async () => reader?.tagsOf(newest));
  const ofFamily = users.get(reader?.family ?? '') ?? [];

  return snapshots.map((snapshot) => {
    const launcher = snapshot.launches?.[0]?.launcher;
    const services = launcher?.kind === 'service' ? [launcher] : ofFamily.filter(({ kind }) => kind === 'service');
    const ownership = (): Ownership => ({ services: services.map(({ tags }) => tags), definition });
    const family = reader?.family ?? launcher?.reference?.family;
    return { ...snapshot, inProduction: config.isProduction({ account: aws.scope.account, family, ownership }) };
  });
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
  const ofLaunchers = await readLaunchers(scan, launchers, cache, series);
  if (newest === undefined) {
    reportWithUses(scan, await withProduction(scan, ofLaunchers, reader), cache);
    return;
  }

  const steps = await newestSteps(scan, reader, series);
  const affected = affectedBy(family, scan.users.get(family) ?? [], aws.clock.now());

  const explained = withUsage(steps, { affected, isComplete: scan.hasAllLaunchers, newest });
  const ofRevisions = { ...(await readNewest(scan, cache)), steps: explained, affected };
  reportWithUses(scan, await withProduction(scan, [ofRevisions, ...ofLaunchers], reader), cache);
  scan.comparisons.push(...steps.map((step) => step.comparison));
  scan.churn?.add(reader, series?.[0], steps);
}

async function scanAll(scan: OneScan, launchers: readonly Launcher[], { onProgress }: ScanListeners): Promise<void> {
  const byFamily = groupBy(launchers, (launcher) => familyRunBy(launcher, scan.aws.scope));
  reportWithUses(scan, await withProduction(scan, await readLaunchers(scan, byFamily.get(undefined) ?? [])));

  const launched = [...byFamily.keys()].filter((family) => family !== undefined);
  const families = unique([...launched, ...(scan.listing?.families ?? [])]);
  let done = 0;
  await concurrently(families, async (family) => {
    await scanFamily(scan, family, byFamily.get(family) ?? []);
    onProgress?.(++done, families.length);
  });
}

const MAX_SERVICES_NAMED = 5;

/** One look cannot tell a scale-out from an outage, and must not pass over the second in silence. */
function noteShortServices({ findings, failures }: OneScan, launchers: readonly Launcher[]): void {
  const reported = new Set(
    findings
      .filter(isOutage)
      .flatMap(({ resource, affected = [] }) => [resource, ...affected.map((one) => one.resource)]),
  );
  const short = launchers.flatMap(({ name, resource, state }) =>
    state && isShort(state) && !reported.has(resource) ? [`${name} (${state.running} of ${state.wanted})`] : [],
  );
  if (short.length === 0) return;
  failures.notes.add(
    `Fewer tasks run than are wanted, perhaps only for the moment: ${shortList(short, MAX_SERVICES_NAMED)}.`,
  );
}

/** `depth` is the number of pairs to compare in each family. */
export async function scanOnce(
  client: ScopeClient,
  config: Config,
  depth: number,
  { countsChurn, ...listeners }: ScanOptions = {},
): Promise<Report> {
  const failures = new Failures();
  // Tags that only routes name are of no use here.
  const aws = config.settings.production?.tags ? withTags(client, config, failures) : client;
  const tasks = new TaskReading({ aws, config, failures });
  const survey = await surveyScope({ aws, config, failures }, tasks);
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
    tasks,
    references: new ReferenceCheck({ aws, config, failures }),
    uses: [],
    confirmed: new Set(),
    tasksOf: assignTasks(tasks.tasks, survey?.reading.all ?? []),
    depth,
    churn: countsChurn ? new ChurnCount({ aws, config, failures }) : undefined,
    comparisons: [],
    findings: [],
  };
  await scanAll(scan, launchers, listeners);
  await scanReferences(scan);
  const churn = await scan.churn?.finish();

  report(scan, [{ scope: aws.scope, failures: failures.all }]);
  const { findings } = scan;
  noteShortServices(scan, launchers);
  findings.sort((a, b) => byText(a.family ?? '', b.family ?? '') || byText(a.resource, b.resource));
  const comparisons = scan.comparisons.sort((a, b) => byText(a.family, b.family));
  const summary = `${scopeName(aws.scope)}: read ${plural(families.length, 'family', 'families')} and ${plural(launchers.length, 'launcher')}.`;
  return makeReport([
    {
      complete: failures.all.length === 0,
      comparisons,
      findings,
      churn,
      notes: [summary, ...joinNotes([{ ...aws.scope, notes: failures.allNotes(config) }])],
    },
  ]);
}
