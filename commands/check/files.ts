// The scan's rules, on what files hold.
import { dirname } from 'node:path';
import { type Snapshot, snapshotsOfLaunchers } from '../../core/engine/snapshot';
import { makeReport, type Report } from '../../core/findings/report';
import { type Launch, type Launcher, launcherId, launchersByFamily } from '../../core/launcher/launcher';
import { hasNetworkSettings, platformVersionOf, runsOnFargate } from '../../core/launcher/settings';
import { affectedBy } from '../../core/launcher/usage';
import { compareSeries, type Step } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { unusedMuteNotes } from '../../core/settings/mute';
import { groupBy, remember } from '../../core/util/collections';
import { digest, type JsonObject } from '../../core/util/json';
import type { Contents, FileDefinition, FileLauncher } from '../../iac/model/contents';
import type { ReadResult } from '../../iac/paths';
import { withSensitivePlaces } from '../../iac/resources/definition';
import { notReadNote } from '../../iac/text/file-error';
import { Catalogue, runsElsewhere } from './catalogue';
import { coverageOf, onePerResource } from './coverage';
import { healthInFiles } from './health';
import { histories } from './histories';
import { withoutPlaceholderGains } from './open-values';
import { comparePlan, gainsIn } from './plan';
import { type CheckResult, inBranch, joinResults, type Occurrence, occurrencesIn, onePerFault } from './result';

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
  const dateOf = ({ launcher }: FileLauncher): number =>
    launcher.modifiedAt ?? launcher.state?.lastActivityAt ?? launcher.deployedAt ?? 0;
  const lastDate = copies.reduce((last, copy) => Math.max(last, dateOf(copy)), 0);
  const latest = copies.filter((copy) => dateOf(copy) === lastDate);
  return [...groupBy(latest, ({ launcher }) => contentOf(launcher)).values()].flatMap((same) => same.slice(0, 1));
}

function withoutCopies(launchers: readonly FileLauncher[]): FileLauncher[] {
  const copies = groupBy(launchers.entries(), ([index, launcher]) => copyKey(launcher, index));
  return [...copies.values()].flatMap((entries) => latestOf(entries.map(([, launcher]) => launcher)));
}

type Affected = ReturnType<typeof affectedBy>;

const MAX_AFFECTED_PER_STEP = 50;

/** The part of the contents that the settings select. */
function watchedContents(contents: Contents, config: Config): Contents {
  const isWatched = ({ launcher, definition }: FileLauncher): boolean =>
    config.watchesLauncherOf(launcher.reference?.family ?? definition?.family);
  return {
    definitions: contents.definitions.filter(({ family }) => config.watches(family)),
    replacements: contents.replacements.filter(({ after }) => config.watches(after.family)),
    launchers: withoutCopies(contents.launchers.filter(isWatched)),
    serviceChanges: contents.serviceChanges.filter(isWatched),
    unread: contents.unread,
    toolFiles: contents.toolFiles,
    tasks: contents.tasks,
  };
}

/** What a state marks as sensitive is so in the saved revisions of that family too. */
function withMarksOfStates(contents: Contents): Contents {
  const marked = groupBy(
    contents.definitions.filter(({ maskedBody }) => maskedBody),
    ({ family }) => family,
  );
  const definitions = contents.definitions.map((definition) =>
    definition.declared ? definition : withSensitivePlaces(definition, marked.get(definition.family) ?? []),
  );
  return { ...contents, definitions };
}

function catalogueOf({ definitions, replacements }: Contents, config: Config): Catalogue {
  const replaced = replacements.map(({ before }) => ({ ...before, declared: true }));
  return new Catalogue([...replaced, ...definitions], config);
}

/** A folder may keep an export of a revision beside the file that is deployed. That file is a plan, not a later revision. */
function followsSavedCopy({ revision, comparison }: Step, foundFiles: ReadonlySet<string>): boolean {
  return comparison.from !== null && comparison.to === null && foundFiles.has(revision.file ?? '');
}

/** What a rule finds in several of these is reported from the first. */
function definitionSnapshots(definition: FileDefinition, affected: Affected): Snapshot[] {
  const { inputBody, branches = [] } = definition;
  const withBody = (body: JsonObject): Snapshot => ({ definition: { ...definition, body }, affected });
  const asGiven = inputBody ? [withBody(inputBody)] : [];
  return [...asGiven, { definition, affected }, ...branches.map((branch) => inBranch(branch, withBody(branch.body)))];
}

/** With many launchers, each step names only those that run its own revision. Otherwise the report would grow with both. */
function historySnapshots(steps: readonly Step[], affected: Affected): Snapshot[] {
  if (affected.length <= MAX_AFFECTED_PER_STEP) return [{ steps, affected }];
  const byRevision = groupBy(affected, ({ revision }) => revision);
  const runners = (step: Step | undefined): Affected => byRevision.get(step?.revision.number ?? 'newest') ?? [];
  // All the no-ops of a family are one finding.
  const noops = steps.filter(({ comparison }) => comparison.kind === 'noop');
  const others = steps.filter(({ comparison }) => comparison.kind !== 'noop');
  return [
    ...others.map((step) => ({ steps: [step], affected: runners(step) })),
    { steps: noops, affected: runners(noops.at(-1)) },
  ];
}

/** Each family's saved revisions and the newest of them, then every definition that a plan or template declares. */
function definitionResults(
  definitions: readonly FileDefinition[],
  foundFiles: ReadonlySet<string>,
  launches: readonly Launch[],
  config: Config,
  now: number,
): CheckResult {
  const byFamily = launchersByFamily(
    launches.filter((launch) => !runsElsewhere(launch)).map(({ launcher }) => launcher),
  );
  const affectedByFamily = new Map<string, Affected>();
  const affectedOf = ({ family }: FileDefinition): Affected =>
    remember(affectedByFamily, family, () => affectedBy(family, byFamily.get(family) ?? [], now));

  const { series, notes } = histories(definitions, foundFiles);
  const results: Partial<CheckResult>[] = [{ notes }];
  for (const oldestFirst of series) {
    const newest = oldestFirst.at(-1);
    if (!newest) continue;
    const affected = affectedOf(newest);
    const steps = compareSeries(oldestFirst, config).map(withoutPlaceholderGains);
    const history = steps.filter((step) => !followsSavedCopy(step, foundFiles));
    const planned = steps.filter((step) => followsSavedCopy(step, foundFiles));
    results.push({
      comparisons: steps.map(({ comparison }) => comparison),
      snapshots: [
        ...historySnapshots(history, affected),
        ...planned.flatMap(gainsIn),
        ...definitionSnapshots(newest, affected),
      ],
    });
  }
  for (const definition of definitions.filter(({ declared }) => declared)) {
    results.push({ snapshots: definitionSnapshots(definition, affectedOf(definition)) });
  }
  return joinResults(results);
}

export function reportOnFiles(read: ReadResult, config: Config, now: number): Report & { occurrences: Occurrence[] } {
  const contents = withMarksOfStates(watchedContents(read.contents, config));
  const catalogue = catalogueOf(contents, config);
  const launches = contents.launchers.map((launcher) => catalogue.launchOf(launcher));
  const branches = contents.launchers.flatMap((launcher) => launcher.branches ?? []);
  const health = healthInFiles(contents, launches, config);
  const withHealth = launches.map((launch) => {
    const own = health.healthOf.get(launch.launcher);
    return own ? { ...launch, health: own } : launch;
  });
  const inAllBranches = withHealth.filter((_, index) => !contents.launchers[index]?.isOnlyInBranches);
  // A root and its plan have the same launchers, and a finding names each once.
  const distinct = launches.filter(({ launcher }) => !read.plansOf.has(launcher.file));
  const { comparisons, snapshots, unjudged, notes } = joinResults([
    { snapshots: snapshotsOfLaunchers(inAllBranches, config, now) },
    {
      snapshots: branches.flatMap((branch) =>
        snapshotsOfLaunchers([catalogue.launchOf(branch)], config, now).map((snapshot) => inBranch(branch, snapshot)),
      ),
    },
    definitionResults(contents.definitions, read.foundFiles, distinct, config, now),
    comparePlan(contents, config),
    coverageOf(read, contents, launches, now),
    health,
  ]);
  const occurrences = occurrencesIn(snapshots, config, now);
  const findings = onePerFault(occurrences);
  const report = makeReport([
    { complete: read.errors.length === 0, comparisons, findings, unjudged: onePerResource(unjudged), notes },
    { unread: read.errors.map(notReadNote) },
    { notes: unusedMuteNotes(config.settings.mute ?? [], findings, now) },
  ]);
  return { ...report, occurrences };
}
