// When things failed, for the page that draws failures beside changes: from the stopped tasks, or from a watch's open outages.
import type { ScanContext } from '../aws/client/scope-client';
import { concurrently } from '../aws/client/timing';
import { FamilyReader } from '../aws/revisions/family-reader';
import { RevisionCache } from '../aws/revisions/revision-cache';
import type { OpenFinding, Status } from '../core/contract/answers';
import { isWithin, type TimeWindow } from '../core/journal/changes';
import type { ReadLauncher } from '../core/kinds/shared/kind';
import { launcherId } from '../core/launcher/launcher';
import { failureInWords } from '../core/rules/revision-failing';
import { assignTasks } from '../core/task/assign';
import { isOutage } from '../core/task/outage';
import { mayHaveFailed, type StoppedTask } from '../core/task/stopped-task';
import type { NamedScope } from '../core/util/arn';
import { groupBy, unique } from '../core/util/collections';
import { iso } from '../core/util/time';
import { plural } from '../core/util/words';
import { readEndings } from './history';

export interface FailurePeriod extends NamedScope {
  readonly family?: string;
  /** The names of those that it concerns. */
  readonly launchers: readonly string[];
  readonly title: string;
  /** When it began and when it last happened, in ISO 8601. An outage that is still open has no `lastAt`. */
  readonly at: string;
  readonly lastAt?: string;
}

/** The tasks of one revision that failed in the same way are one failure. */
async function familyFailures(
  context: ScanContext,
  family: string,
  tasks: readonly StoppedTask[],
  startersOf: (task: StoppedTask) => string[],
): Promise<FailurePeriod[]> {
  const { aws, config } = context;
  const cache = new RevisionCache(new FamilyReader(aws, family), [], config);
  const oldestFirst = (await readEndings(context, tasks, cache)).sort((a, b) => a.task.stoppedAt - b.task.stoppedAt);
  const failed = oldestFirst.flatMap(({ task, ending }) =>
    typeof ending === 'string' ? [] : { task, what: `${family}:${task.revision} ${failureInWords(ending)}` },
  );
  return [...groupBy(failed, ({ what }) => what)].map(([what, alike]) => ({
    ...aws.scope,
    family,
    launchers: unique(alike.flatMap(({ task }) => startersOf(task))),
    title: `${plural(alike.length, 'task')} of ${what}`,
    at: new Date(alike[0].task.stoppedAt).toISOString(),
    lastAt: iso(alike.at(-1)?.task.stoppedAt),
  }));
}

export async function failedTasks(
  context: ScanContext,
  stopped: readonly StoppedTask[],
  reads: readonly ReadLauncher[],
  window: TimeWindow,
): Promise<FailurePeriod[]> {
  const tasks = stopped.filter((task) => mayHaveFailed(task) && isWithin(window, task.stoppedAt));
  const assigned = assignTasks(tasks, reads);
  const starts = reads.flatMap(({ launcher }) =>
    (assigned.get(launcherId(launcher)) ?? []).map(({ task }) => ({ task, name: launcher.name })),
  );
  const startsOf = groupBy(starts, ({ task }) => task);
  const startersOf = (task: StoppedTask): string[] => startsOf.get(task)?.map(({ name }) => name) ?? [];
  const found: FailurePeriod[] = [];
  await concurrently([...groupBy(tasks, ({ family }) => family)], async ([family, own]) => {
    found.push(...(await familyFailures(context, family, own, startersOf)));
  });
  return found;
}

/** A refused role may concern several families. It is given for each, without the others' launchers. */
function inEachFamily(finding: OpenFinding): Pick<FailurePeriod, 'family' | 'launchers' | 'title'>[] {
  const { family, families, subject, affected = [], title } = finding;
  if (!families) return [{ family, title, launchers: [subject.name, ...affected.map(({ name }) => name)] }];
  const own = `A launcher with the role ${subject.name} cannot start its task`;
  return families.map((one) => ({ family: one, title: own, launchers: [] }));
}

/** Those that had opened by the end of the window, however long before it. */
export function openOutages({ scopes }: Status, window: TimeWindow): FailurePeriod[] {
  return scopes.flatMap(({ account, accountName, region, findings }) =>
    findings.filter(isOutage).flatMap((finding) => {
      const { since: at } = finding;
      if (at === undefined || Date.parse(at) > window.until) return [];
      return inEachFamily(finding).map((own) => ({ account, accountName, region, at, ...own }));
    }),
  );
}
