// Reads stopped tasks, and the recent past of a revision whose task failed.
import { OptionalReadError } from '../../../aws/client/failures';
import type { ScanContext, ScopeClient } from '../../../aws/client/scope-client';
import { concurrently } from '../../../aws/client/timing';
import { FamilyReader } from '../../../aws/revisions/family-reader';
import { sameMeaning } from '../../../core/definition/schema/canonical';
import type { TaskSubject } from '../../../core/events/hint';
import { readResource } from '../../../core/reads/reader';
import type { Revision, Trace } from '../../../core/revision/revision';
import { type FailedTask, readFailedTask } from '../../../core/task/failed-task';
import { isRecent, type RevisionPair, type RevisionPast } from '../../../core/task/recent-change';
import { nameInArn, pointsInto, type Reference } from '../../../core/util/arn';
import { chunks, groupBy, unique } from '../../../core/util/collections';
import { asObjects, asText, type JsonObject } from '../../../core/util/json';

const MAX_TASKS_PER_CALL = 100;
/** Beside the failing revision itself, and one that a launcher was moved away from. */
const MAX_EARLIER_READS = 4;

export interface TaskReading {
  readonly failed: FailedTask[];
  /** The ARNs of those that are worth another try: ECS does not show them as stopped yet, or the read failed. */
  readonly unread: Set<string>;
}

/** Undefined if there is nothing to wait for: the read is denied, or the cluster is gone. */
async function describeTasks(
  { aws, failures }: ScanContext,
  cluster: string,
  tasks: string[],
): Promise<JsonObject[] | undefined> {
  try {
    const answer = await readResource(aws, 'ecs:DescribeTasks', { cluster, tasks }, 'tasks');
    return answer && asObjects(answer.tasks);
  } catch (error) {
    failures.add('tasks', error);
    return error instanceof OptionalReadError ? undefined : [];
  }
}

export async function readTasks(context: ScanContext, subjects: readonly TaskSubject[]): Promise<TaskReading> {
  const { aws, config } = context;
  const reading: TaskReading = { failed: [], unread: new Set() };
  const batches = [...groupBy(subjects, ({ cluster }) => cluster)].flatMap(([cluster, inCluster]) =>
    chunks(unique(inCluster.map(({ task }) => task)), MAX_TASKS_PER_CALL).map((tasks) => ({ cluster, tasks })),
  );
  await concurrently(batches, async ({ cluster, tasks }) => {
    const described = await describeTasks(context, cluster, tasks);
    if (!described) return;
    const byId = new Map(described.map((task) => [nameInArn(asText(task.taskArn) ?? ''), task]));
    for (const arn of tasks) {
      const task = byId.get(nameInArn(arn));
      if (task?.lastStatus !== 'STOPPED') {
        reading.unread.add(arn);
        continue;
      }
      const failed = readFailedTask(task, aws.scope);
      if (failed && config.watches(failed.family)) reading.failed.push({ ...failed, task: arn });
    }
  });
  return reading;
}

/** The revision that began the run of no-ops up to `number`, as far as the traces show. */
function firstOfSameMeaning(number: number, traces: readonly Trace[]): number {
  const fingerprints = new Map(traces.map((trace) => [trace.number, trace.fingerprint]));
  const own = fingerprints.get(number);
  for (let first = number; ; first--) {
    const earlier = fingerprints.get(first - 1);
    if (own === undefined || earlier === undefined || sameMeaning(own, earlier) !== true) return first;
  }
}

async function readRecentPairs(
  reader: FamilyReader,
  revision: Revision,
  traces: readonly Trace[],
  now: number,
): Promise<Pick<RevisionPast, 'pairs' | 'isCutShort'>> {
  const pairs: RevisionPair[] = [];
  let readsLeft = MAX_EARLIER_READS;
  let after: Revision | undefined = revision;
  while (after && isRecent(after.registeredAt, now)) {
    const number: number = after.number ?? 1;
    if (readsLeft === 0 && number > 1) return { pairs, isCutShort: true };
    const first = firstOfSameMeaning(number, traces);
    if (first < number) {
      readsLeft--;
      after = await reader.describe(first);
      continue;
    }
    let before: Revision | undefined;
    for (let earlier = number - 1; earlier >= 1 && readsLeft > 0 && !before; earlier--) {
      readsLeft--;
      before = await reader.describe(earlier);
    }
    pairs.push({ before, after });
    after = before;
  }
  return { pairs, isCutShort: false };
}

/** The revision of a failed task, with what came before it. `left` names one that a launcher was moved away from. */
export async function readRevisionPast(
  aws: ScopeClient,
  task: FailedTask,
  known: { readonly traces: readonly Trace[]; readonly left?: Reference; readonly now: number },
  reader: FamilyReader,
): Promise<RevisionPast> {
  const { family, revision: number, definition } = task;
  const { traces, left, now } = known;
  const deleted: Revision = { family, number, resource: definition, scope: aws.scope, active: false, body: {} };
  const revision = await reader.describe(number);
  if (!revision) return { revision: deleted, pairs: [], isCutShort: false, left: [] };

  const recent = await readRecentPairs(reader, revision, traces, now);
  if (left?.revision === undefined || !pointsInto(aws.scope, left)) return { revision, ...recent, left: [] };
  const leftReader = left.family === family ? reader : new FamilyReader(aws, left.family);
  const leftRevision = await leftReader.describe(left.revision);
  return { revision, ...recent, left: leftRevision ? [leftRevision] : [] };
}
