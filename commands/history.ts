// Reads what a person asks for by name: one revision, or a family's history.
import { Failures, outOfTime } from '../aws/client/failures';
import type { ScanContext, ScopeClient } from '../aws/client/scope-client';
import {
  type LauncherSurvey,
  surveyLaunchers,
  surveyTasks,
  unfinishedParts,
  usersByFamily,
} from '../aws/inventory/survey';
import { listNewest } from '../aws/revisions/definitions';
import { FamilyReader } from '../aws/revisions/family-reader';
import { compareWithLookBack } from '../aws/revisions/look-back';
import { launchOf } from '../aws/revisions/read-snapshot';
import { RevisionCache } from '../aws/revisions/revision-cache';
import { readLauncherHealth } from '../aws/tasks/read-health';
import { TaskReading } from '../aws/tasks/task-reading';
import { findingsIn } from '../core/engine/evaluate';
import { worstFirst } from '../core/findings/finding';
import { type FamilyHealth, foldEndings, launcherHealth } from '../core/journal/family-health';
import { foldHistory, type History } from '../core/journal/history';
import { hasEnded, kindInWords, launcherId } from '../core/launcher/launcher';
import { affectedBy } from '../core/launcher/usage';
import { describeFailure, type Failure, isLauncherKind } from '../core/reads/failure';
import type { Revision } from '../core/revision/revision';
import type { Config } from '../core/settings/config';
import { assignTasks } from '../core/task/assign';
import { isOutage } from '../core/task/outage';
import type { EndedTask, Health } from '../core/task/runs';
import { endingOf, type StoppedTask } from '../core/task/stopped-task';
import { parseReference, pointsInto, type Reference, referenceName, scopeName } from '../core/util/arn';
import { groupBy } from '../core/util/collections';
import { UserError } from '../core/util/errors';
import { clip } from '../core/util/words';
import { joinNotes } from '../core/wording/subject';

export const DEFAULT_HISTORY = 20;

export function requireReference(text: string): Reference {
  const reference = parseReference(text);
  if (!reference) {
    throw new UserError(`"${clip(text, 80)}" names no task definition: give a family, family:revision or an ARN.`);
  }
  return reference;
}

export async function readRevision(aws: ScopeClient, reference: Reference): Promise<Revision> {
  await aws.signIn();
  const revision = await new FamilyReader(aws, reference.family).describe(reference.revision);
  if (revision) return revision;
  const what =
    reference.revision === undefined
      ? `family ${reference.family} has no ACTIVE revision`
      : `there is no revision ${referenceName(reference)}`;
  throw new UserError(`${what} in ${scopeName(aws.scope)}: check the name, the region and the account.`);
}

export async function readEndings(
  { failures }: ScanContext,
  tasks: readonly StoppedTask[],
  cache: RevisionCache,
): Promise<Pick<EndedTask, 'task' | 'ending'>[]> {
  const ended = [];
  for (const [revision, ofRevision] of groupBy(tasks, (task) => task.revision)) {
    const read = await failures.attempt('tasks', async () => ({ facts: await cache.factsOf(revision) }));
    const known = ofRevision.filter(({ ending }) => read ?? ending);
    ended.push(known.map((task) => ({ task, ending: endingOf(task, read?.facts) })));
  }
  return ended.flat();
}

async function readFamilyHealth(
  context: ScanContext,
  survey: LauncherSurvey,
  reader: FamilyReader,
): Promise<FamilyHealth> {
  const { aws, config, failures } = context;
  const { family } = reader;
  // Whoever names a family is asking about it, even if the settings leave it out.
  const reading = new TaskReading({ ...context, config: { ...config, watches: (name) => name === family } });
  await surveyTasks(context, survey, reading, family);

  const all = survey.reading.all.map(({ launcher }) => launcher);
  const users = usersByFamily(all, aws.scope).get(family) ?? [];
  const launchers = users.filter((launcher) => !hasEnded(launcher, aws.clock.now()));
  const cache = new RevisionCache(reader, [], config);
  const tasksOf = assignTasks(reading.tasks, survey.reading.all);
  const health: Health[] = [];
  // A service that is moving to another family is listed, but its outages are that family's.
  for (const launcher of launchers.filter(({ reference }) => reference?.family === family)) {
    const launch = await launchOf(context, launcher, cache);
    const tasks = tasksOf.get(launcherId(launcher)) ?? [];
    health.push((await readLauncherHealth(context, { launch, tasks, reading, cache })).health);
  }

  const snapshot = { launches: health.map(({ launch }) => launch), health };
  const outages = findingsIn([snapshot], config, aws.clock.now()).filter(isOutage).sort(worstFirst);
  const stoppedTasks = foldEndings(await readEndings(context, reading.tasks, cache));
  const taskCoverage = failures.leftUnread('tasks') ? 'failed' : reading.coverageOf();
  return { outages, launchers: launchers.map(launcherHealth), stoppedTasks, taskCoverage };
}

function failureNote(failure: Failure): string {
  const { problem, fix } = describeFailure(failure);
  return `Some ${isLauncherKind(failure.part) ? 'launchers' : 'details'} may be missing, as ${problem}: ${fix}.`;
}

export async function readHistory(aws: ScopeClient, family: string, limit: number, config: Config): Promise<History> {
  const { scope } = aws;
  await aws.signIn();
  const [active, inactive] = await Promise.all([
    listNewest(aws, family, 'ACTIVE'),
    listNewest(aws, family, 'INACTIVE'),
  ]);
  // Both lists serve to find the way across a long run of deleted revisions.
  const numbers = [...active, ...inactive].sort((a, b) => b - a);
  if (numbers[0] === undefined) {
    throw new UserError(
      `there is no family ${family} in ${scopeName(scope)}: check the name, the region and the account.`,
    );
  }

  const failures = new Failures();
  const context = { aws, config, failures };
  const reader = new FamilyReader(aws, family, numbers);
  const [series, survey] = await Promise.all([reader.series(numbers[0], limit + 1), surveyLaunchers(context)]);
  for (const part of unfinishedParts(survey)) failures.add(part, outOfTime());
  const health = await readFamilyHealth(context, survey, new FamilyReader(aws, family, active));
  const launchers = survey.reading.all.map(({ launcher }) => launcher);
  const here = launchers.filter(({ reference }) => pointsInto(scope, reference));
  const affected = affectedBy(family, here, aws.clock.now());
  const steps = await compareWithLookBack(reader, series, config);
  const entries = foldHistory(series, steps, limit, affected);
  const unshown = affected.filter((user) => !entries.some(({ usedBy }) => usedBy.includes(user)));
  const notes = [
    ...(series.length > limit ? [`Revisions before the newest ${limit} are not shown.`] : []),
    ...unshown.map(
      ({ kind, name, revision }) =>
        `Also in use: ${kindInWords(kind)} ${name} runs ${revision === 'newest' ? 'the newest ACTIVE revision' : `${family}:${revision}`}.`,
    ),
    ...joinNotes([{ ...aws.scope, notes: failures.allNotes(config) }]),
    ...failures.all.map(failureNote),
  ];
  return { schemaVersion: 1, ...scope, family, complete: failures.all.length === 0, health, entries, notes };
}
