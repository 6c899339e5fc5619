// What changed in a window, read from the account alone: as far as AWS dates things.
import { Failures, listedButNotFound, outOfTime } from '../aws/client/failures';
import type { ScanContext, ScopeClient } from '../aws/client/scope-client';
import { concurrently } from '../aws/client/timing';
import { surveyScope, unfinishedParts } from '../aws/inventory/survey';
import { FamilyReader } from '../aws/revisions/family-reader';
import { atOrBefore, isSettled, narrow, type SearchBounds } from '../aws/revisions/first-cursor';
import { compareWithLookBack } from '../aws/revisions/look-back';
import { TaskReading } from '../aws/tasks/task-reading';
import type { ChangesPart, TimeWindow } from '../core/journal/changes';
import type { JournalEntry } from '../core/journal/entry';
import { datedLauncherEntries } from '../core/journal/launcher-entries';
import { revisionEntry } from '../core/journal/revision-entry';
import { describeFailure, type Failure } from '../core/reads/failure';
import type { Revision } from '../core/revision/revision';
import type { Config } from '../core/settings/config';
import { type Scope, scopeName } from '../core/util/arn';
import { joinNotes } from '../core/wording/subject';
import { failedTasks, type FailurePeriod } from './failures';
import type { ScanListeners } from './scan';

const UNDATED_NOTE =
  "This list lacks what AWS does not date: changes to rules, scaling, deletions, and a launcher's changes before its latest. It also lacks revisions after a family's newest ACTIVE one. With --stack, the watch's journal lists every change to a launcher.";

/** The last revision that was registered by this time. It takes one read when that is the newest. */
async function newestAt(reader: FamilyReader, newest: number, time: number): Promise<Revision | undefined> {
  let bounds: SearchBounds = { history: 0, news: newest + 1 };
  while (!isSettled(bounds)) bounds = await narrow(reader, bounds, newest, time);
  return bounds.history > 0 ? atOrBefore(reader, bounds.history) : undefined;
}

async function revisionEntries(
  context: ScanContext,
  reader: FamilyReader,
  window: TimeWindow,
): Promise<JournalEntry[]> {
  const { aws, config, failures } = context;
  const newest = reader.listed?.[0];
  if (newest === undefined) return [];
  if (!(await reader.describe(newest))) failures.add('definitions', listedButNotFound());

  const registered: Revision[] = [];
  let earlier = await newestAt(reader, newest, window.until);
  while (earlier && (earlier.registeredAt ?? -Infinity) >= window.since) {
    registered.unshift(earlier);
    earlier = await reader.before(earlier.number ?? 0);
  }
  if (registered.length === 0) return [];

  const steps = await compareWithLookBack(reader, earlier ? [earlier, ...registered] : registered, config);
  const stepsByNumber = new Map(steps.map((step) => [step.revision.number, step]));
  return registered.map((revision) => {
    const step = stepsByNumber.get(revision.number);
    return revisionEntry({ revision, step }, aws.scope, window.until);
  });
}

function failureNote(scope: Scope, failure: Failure): string {
  const { problem, fix } = describeFailure(failure);
  return `${scopeName(scope)}: ${problem}: ${fix}.`;
}

export interface ChangesOptions extends ScanListeners {
  /** Also reads the stopped tasks. */
  readonly readsFailures?: boolean;
}

export async function readRecentChanges(
  aws: ScopeClient,
  config: Config,
  window: TimeWindow,
  { onListed, onProgress, readsFailures }: ChangesOptions = {},
): Promise<ChangesPart & { failed: FailurePeriod[] }> {
  const failures = new Failures();
  const context = { aws, config, failures };
  const tasks = readsFailures ? new TaskReading(context) : undefined;
  const survey = await surveyScope(context, tasks);
  for (const part of survey ? unfinishedParts(survey) : []) failures.add(part, outOfTime());
  const families = survey?.listing?.families ?? [];
  onListed?.(families);

  const read = survey?.reading.all.map(({ launcher }) => launcher) ?? [];
  const launchers = read.filter(({ reference }) => config.watchesLauncherOf(reference?.family));
  const found = launchers.map((launcher) => datedLauncherEntries(launcher, aws.scope, window));
  let done = 0;
  await concurrently(families, async (family) => {
    const reader = new FamilyReader(aws, family, survey?.listing?.active(family));
    const entries = await failures.attempt('definitions', () => revisionEntries(context, reader, window));
    found.push(entries ?? []);
    onProgress?.(++done, families.length);
  });

  const failed = await failedTasks(context, tasks?.tasks ?? [], survey?.reading.all ?? [], window);
  const gaps = failures.all.map((failure) => failureNote(aws.scope, failure));
  return {
    entries: found.flat(),
    failed,
    gaps,
    notes: [UNDATED_NOTE, ...joinNotes([{ ...aws.scope, notes: failures.allNotes(config) }])],
  };
}
