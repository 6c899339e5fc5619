// The scan's rules, on what files hold.
import { judgeDefinition } from '../../core/engine/definition';
import { affectedBy } from '../../core/engine/launcher';
import { judgeLaunches } from '../../core/engine/launcher-change';
import { type Observation, toFindings } from '../../core/engine/observation';
import { judgeSteps } from '../../core/engine/steps';
import type { Finding } from '../../core/findings/finding';
import { makeReport, type Report } from '../../core/findings/report';
import { type Launch, launchersByFamily } from '../../core/launcher/launcher';
import { compareSeries, type Step } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { unusedMuteNotes } from '../../core/settings/mute';
import { groupBy, remember } from '../../core/util/collections';
import type { Contents, FileDefinition, FileLauncher } from '../../iac/model/contents';
import type { ReadResult } from '../../iac/paths';
import { withSensitivePlaces } from '../../iac/resources/sensitive-places';
import { judgeBranches } from './branches';
import { Catalogue, runsElsewhere } from './catalogue';
import { withoutCopies } from './copies';
import { coverageOf, onePerResource } from './coverage';
import { histories } from './histories';
import { judgeGains, judgePlan } from './judge-plan';
import { withoutPlaceholderGains } from './open-values';
import { type CheckResult, joinResults } from './result';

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

function judgeOneDefinition(definition: FileDefinition, affected: Affected, config: Config): Observation[] {
  const id = definition.declared ? definition.resource : undefined;
  const inBranches = judgeBranches(definition.branches ?? [], ({ body }) =>
    judgeDefinition({ ...definition, body }, affected, config, id),
  );
  const observations = [...inBranches, ...judgeDefinition(definition, affected, config, id)];
  if (!definition.inputBody) return observations;
  // What a rule finds in both comes last from the input, and so is the one that is reported.
  const input = { ...definition, body: definition.inputBody };
  return [...observations, ...judgeDefinition(input, affected, config, id)];
}

/** With many launchers, each step names only those that run its own revision. Otherwise the report would grow with both. */
function judgeHistory(steps: readonly Step[], affected: Affected, config: Config): Observation[] {
  if (affected.length <= MAX_AFFECTED_PER_STEP) return judgeSteps(steps, affected, config);
  const observations = judgeSteps(steps, [], config);
  const byRevision = groupBy(affected, ({ revision }) => revision);
  const numbers = new Map(steps.map(({ revision }) => [revision.resource, revision.number]));
  return observations.map(({ finding, ...rest }) => {
    const own = byRevision.get(numbers.get(finding.resource) ?? 'newest') ?? [];
    return { ...rest, finding: { ...finding, affected: own } };
  });
}

/** A folder may keep an export of a revision beside the file that is deployed. That file is a plan, not a later revision. */
function followsSavedCopy({ revision, comparison }: Step, foundFiles: ReadonlySet<string>): boolean {
  return comparison.from !== null && comparison.to === null && foundFiles.has(revision.file ?? '');
}

/** Each family's saved revisions and the newest of them, then every definition that a plan or template declares. */
function judgeDefinitions(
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
      observations: [
        ...judgeHistory(history, affected, config),
        ...planned.flatMap((step) => judgeGains(step, config)),
        ...judgeOneDefinition(newest, affected, config),
      ],
    });
  }
  for (const definition of definitions.filter(({ declared }) => declared)) {
    results.push({ observations: judgeOneDefinition(definition, affectedOf(definition), config) });
  }
  return joinResults(results);
}

/** Of findings with the same key and resource, the last is kept. */
function withoutDuplicates(findings: readonly Finding[]): Finding[] {
  const byIdentity = new Map(findings.map((finding) => [`${finding.key} ${finding.resource}`, finding]));
  return [...byIdentity.values()];
}

export function judgeFiles(read: ReadResult, config: Config, now: number): Report {
  const contents = withMarksOfStates(watchedContents(read.contents, config));
  const catalogue = catalogueOf(contents, config);
  const launches = contents.launchers.map((launcher) => catalogue.launchOf(launcher));
  const branches = contents.launchers.flatMap((launcher) => launcher.branches ?? []);
  const { comparisons, observations, unjudged, notes } = joinResults([
    { observations: judgeBranches(branches, (branch) => judgeLaunches([catalogue.launchOf(branch)], config, now)) },
    { observations: judgeLaunches(launches, config, now) },
    judgeDefinitions(contents.definitions, read.foundFiles, launches, config, now),
    judgePlan(contents, config),
    coverageOf(read, contents, launches, now),
  ]);
  const findings = withoutDuplicates(toFindings(observations, config, now));
  return makeReport([
    { complete: read.errors.length === 0, comparisons, findings, unjudged: onePerResource(unjudged), notes },
    { notes: unusedMuteNotes(config.settings.mute ?? [], findings, now) },
  ]);
}
