// The stopped tasks that one scan has read. It lists them all, and describes those that no earlier scan has dealt with.
import { needsOf } from '../../core/engine/evaluate';
import type { ReadAction } from '../../core/kinds/read-actions';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../core/reads/reader';
import { STOPPED_TASKS } from '../../core/rules/revision-failing';
import type { Config } from '../../core/settings/config';
import type { TaskCoverage } from '../../core/task/runs';
import { hasKnownEnding, readStoppedTask, type StoppedTask } from '../../core/task/stopped-task';
import { nameInArn } from '../../core/util/arn';
import { remember } from '../../core/util/collections';
import { asObjects, asText, asTexts, digestText } from '../../core/util/json';
import { OptionalReadError, outOfTime } from '../client/failures';
import { type ScanContext, startAnywhere } from '../client/scope-client';
import { concurrently } from '../client/timing';

/** The most that DescribeTasks takes. */
const BATCH_SIZE = 100;

/** Of one cluster. Their marks must fit one stored item. */
export const MAX_STOPPED_TASKS = 60_000;

/** With 36 bits, a new task is taken for one that was seen about once in a million, in the largest cluster. */
export const MARK_LENGTH = 6;

export const markOf = (task: string): string => digestText(nameInArn(task), MARK_LENGTH);

export interface TaskQuery {
  /** Its name. */
  readonly cluster: string;
  /** Without it, the whole cluster is listed. */
  readonly family?: string;
  /** Tasks that an event names. The listing may not show them yet. */
  readonly named?: readonly string[];
}

/** Gives the marks of a cluster's tasks that earlier scans have dealt with. */
export type SeenBefore = (cluster: string) => Promise<ReadonlySet<string>>;

/** All by their marks. */
export interface ClusterReading {
  readonly listed: Set<string>;
  /** Described by this scan, with their ending known. */
  readonly described: Set<string>;
  /** `listed` holds all that ECS still keeps. */
  isWhole: boolean;
}

const NOTHING_SEEN: SeenBefore = () => Promise.resolve(new Set());

export const readsTasks = (config: Config): boolean => needsOf(config).includes(STOPPED_TASKS);

export const tasksIn = (
  { cluster, family }: TaskQuery,
  desiredStatus: 'RUNNING' | 'STOPPED',
): ListRequest<ReadAction> => ({
  action: 'ecs:ListTasks',
  input: { cluster, family, desiredStatus, maxResults: PAGE_SIZE },
  itemsKey: 'taskArns',
  tokenKey: 'nextToken',
  mayBeGone: true,
});

export class TaskReading {
  /** The new ones, of the watched families. */
  readonly tasks: StoppedTask[] = [];
  readonly clusters = new Map<string, ClusterReading>();
  /** The ids of named tasks that are worth another try: ECS does not show their end yet, or the read failed. */
  readonly unread = new Set<string>();
  readonly #coverage = new Map<string, TaskCoverage>();
  #ofOtherClusters: TaskCoverage = 'skipped';

  constructor(
    private readonly context: ScanContext,
    private readonly seenBefore = NOTHING_SEEN,
  ) {}

  coverageOf(cluster = '', family = ''): TaskCoverage {
    if (!readsTasks(this.context.config)) return 'skipped';
    const denied = STOPPED_TASKS.actions.some((action) => this.context.failures.deniedActions.has(action));
    const own = this.#coverage.get(`${cluster}/${family}`) ?? this.#coverage.get(`${cluster}/`);
    return own ?? (denied ? 'denied' : this.#ofOtherClusters);
  }

  /** `clusters` holds the ARNs of all that there are. It is undefined if they could not be listed. */
  async readAll(clusters: readonly string[] | undefined, stopAt: number, family?: string): Promise<void> {
    this.#ofOtherClusters = clusters ? 'listed' : 'failed';
    const queries = (clusters ?? []).map((arn) => ({ cluster: nameInArn(arn), family }));
    await this.read(startAnywhere(queries, this.context.aws.clock.now()), stopAt);
  }

  /** Clusters are read side by side, so that a busy one holds up no other. */
  async read(queries: readonly TaskQuery[], stopAt: number): Promise<void> {
    if (!readsTasks(this.context.config)) return;
    await concurrently(queries, async (query) => {
      this.#coverage.set(`${query.cluster}/${query.family ?? ''}`, await this.#readQuery(query, stopAt));
    });
  }

  async #readQuery(query: TaskQuery, stopAt: number): Promise<TaskCoverage> {
    const { cluster, family, named = [] } = query;
    const reading = remember(this.clusters, cluster, () => ({
      listed: new Set<string>(),
      described: new Set<string>(),
      isWhole: false,
    }));
    const waiting = new Set<string>();
    const add = async (arns: readonly string[]): Promise<void> => {
      if (arns.length === 0) return;
      const seen = await this.seenBefore(cluster);
      for (const id of arns.map(nameInArn)) {
        const mark = markOf(id);
        reading.listed.add(mark);
        if (!seen.has(mark) && !reading.described.has(mark)) waiting.add(id);
      }
    };
    const describeWaiting = async (atLeast: number): Promise<void> => {
      while (waiting.size >= atLeast) {
        const batch = [...waiting].slice(0, BATCH_SIZE);
        batch.forEach((id) => waiting.delete(id));
        await this.#describe(cluster, batch, reading);
      }
    };

    await add(named);
    const unseenNamed = [...waiting];
    const unlisted = new Set(named.map(nameInArn));
    let token: string | undefined;
    const listing = await this.#attempt(cluster, async () => {
      do {
        if (this.context.aws.clock.now() >= stopAt || reading.listed.size >= MAX_STOPPED_TASKS) throw outOfTime();
        const page = await readPage(this.context.aws, tasksIn(query, 'STOPPED'), token);
        const arns = asTexts(page.items);
        arns.forEach((arn) => unlisted.delete(nameInArn(arn)));
        await add(arns);
        await describeWaiting(BATCH_SIZE);
        token = page.token;
      } while (token !== undefined);
    });
    // What is known is described even if the listing failed.
    const describing = await this.#attempt(cluster, () => describeWaiting(1));

    reading.isWhole = family === undefined && listing === 'listed';
    const unread = unseenNamed.filter((id) => !reading.described.has(markOf(id)));
    if (describing !== 'denied') unread.forEach((id) => this.unread.add(id));
    if (listing !== 'listed') return listing;

    // A listing that lacks a task which has stopped lags behind, and may lack a job's successes too.
    unlisted.forEach((id) => this.unread.add(id));
    return unlisted.size > 0 && describing === 'listed' ? 'skipped' : describing;
  }

  async #attempt(cluster: string, read: () => Promise<void>): Promise<TaskCoverage> {
    try {
      await read();
      return 'listed';
    } catch (error) {
      this.context.failures.add('tasks', error, cluster);
      return error instanceof OptionalReadError ? 'denied' : 'failed';
    }
  }

  async #describe(cluster: string, tasks: string[], reading: ClusterReading): Promise<void> {
    const { aws, config } = this.context;
    const answer = await readResource(aws, 'ecs:DescribeTasks', { cluster, tasks }, 'tasks');
    for (const described of asObjects(answer?.tasks).filter(hasKnownEnding)) {
      reading.described.add(markOf(asText(described.taskArn) ?? ''));
      const task = readStoppedTask(described, aws.clock.now(), aws.scope);
      if (task && config.watches(task.family)) this.tasks.push(task);
    }
  }
}
