// Reads what it takes to say how one launcher is doing: the definitions of its stopped tasks, and the past of one that fails.
import { sameMeaning } from '../../core/definition/schema/canonical';
import { pathOf } from '../../core/kinds/shared/kind';
import type { Revision, Trace } from '../../core/revision/revision';
import {
  type Background,
  backgroundOf,
  type Inquiry,
  inquiryInto,
  type PastEdit,
  type RevisionPair,
  type RevisionPast,
} from '../../core/task/background';
import { failingRevision } from '../../core/task/outage';
import { type EndedTask, type Health, healthAfter } from '../../core/task/runs';
import { endingOf, type StoppedTask } from '../../core/task/stopped-task';
import { parseReference, referenceName } from '../../core/util/arn';
import { groupBy, unique } from '../../core/util/collections';
import type { ScanContext } from '../client/scope-client';
import { FamilyReader } from '../revisions/family-reader';
import { RevisionCache } from '../revisions/revision-cache';
import { type LackSource, readLack } from './read-lack';
import type { TaskReading } from './task-reading';

/** Beside the failing revision itself, the one that the launcher was moved away from, and the one to go back to. */
const MAX_EARLIER_READS = 4;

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
  from: number,
): Promise<Pick<RevisionPast, 'pairs' | 'isCutShort'>> {
  const pairs: RevisionPair[] = [];
  let readsLeft = MAX_EARLIER_READS;
  let after: Revision | undefined = revision;
  while (after && (after.registeredAt ?? 0) > from) {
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

/** What is known of a launcher before its new tasks are counted. Only the watch has a past to give. */
export interface HealthSource extends Partial<Pick<Health, 'runs' | 'open' | 'stops' | 'hasMoved'>>, LackSource {
  readonly reading: Pick<TaskReading, 'coverageOf'>;
  readonly edits?: readonly PastEdit[];
  /** Of its family. */
  readonly traces?: readonly Trace[];
}

export interface HealthReading {
  readonly health: Health;
  /** Those of its tasks that could not be counted, for want of their definition. */
  readonly uncounted: readonly StoppedTask[];
  /** What came before its failures could not be read. */
  readonly lacksBackground: boolean;
}

function readerOf({ aws }: ScanContext, { cache }: HealthSource, family: string): FamilyReader {
  return cache?.reader.family === family ? cache.reader : new FamilyReader(aws, family);
}

async function readPast(context: ScanContext, source: HealthSource, inquiry: Inquiry): Promise<RevisionPast> {
  const { family = '', revision: number } = parseReference(inquiry.revision) ?? {};
  const reader = readerOf(context, source, family);
  const revision = await reader.describe(number);
  if (!revision) {
    const deleted: Revision = { family, number, resource: inquiry.revision, active: false, body: {} };
    return { revision: deleted, pairs: [], isCutShort: false, others: [] };
  }

  const traces = reader === source.cache?.reader ? source.traces : undefined;
  const recent = await readRecentPairs(reader, revision, traces ?? [], inquiry.from);
  const others: Revision[] = [];
  for (const name of unique([inquiry.left, inquiry.good])) {
    const reference = parseReference(name ?? '');
    const other = reference && (await readerOf(context, source, reference.family).describe(reference.revision));
    if (other) others.push(other);
  }
  return { revision, ...recent, others };
}

async function readEndings(context: ScanContext, source: HealthSource): Promise<EndedTask[]> {
  const { config, failures } = context;
  const ended: EndedTask[] = [];
  for (const ofRevision of groupBy(source.tasks, ({ task }) => referenceName(task)).values()) {
    const { family, revision } = ofRevision[0].task;
    const reader = readerOf(context, source, family);
    const cache = reader === source.cache?.reader ? source.cache : new RevisionCache(reader, [], config);

    const needsFacts = ofRevision.some(({ task }) => !task.ending);
    const read = needsFacts
      ? await failures.attempt('definitions', async () => ({ facts: await cache.factsOf(revision) }))
      : undefined;
    for (const assigned of ofRevision) {
      if (read ?? assigned.task.ending) ended.push({ ...assigned, ending: endingOf(assigned.task, read?.facts) });
    }
  }
  return ended;
}

export async function readLauncherHealth(context: ScanContext, source: HealthSource): Promise<HealthReading> {
  const { aws, config, failures } = context;
  const { launch, reading, tasks, runs, open = [], stops = [], hasMoved, edits = [] } = source;
  const { state, reference, resource, kind } = launch.launcher;

  const ended = await readEndings(context, source);
  const counted = new Set(ended.map(({ task }) => task));
  const uncounted = tasks.map(({ task }) => task).filter((task) => !counted.has(task));

  const serviceCluster = kind === 'service' ? (state?.cluster ?? pathOf(resource)[0]) : undefined;
  const cluster = serviceCluster ?? tasks[0]?.task.cluster ?? runs?.failures[0]?.cluster;
  const coverage = uncounted.length > 0 ? 'failed' : reading.coverageOf(cluster, reference?.family);
  const health = healthAfter({ launch, runs, open, stops, hasMoved, coverage, now: aws.clock.now() }, ended);

  const failing = config.isOff('revision-failing') ? undefined : failingRevision(health);
  const lack = config.isOff('reference-missing') ? undefined : await readLack(source, health, failing);
  const withBackground = (background: Background | undefined, lacksBackground = false): HealthReading => ({
    health: { ...health, runs: { ...health.runs, background, lack } },
    uncounted,
    lacksBackground,
  });
  if (!failing) return withBackground(undefined);

  const stored = health.runs.background;
  const inquiry = inquiryInto(health, failing, edits, config.diffVersion);
  if (stored?.id === inquiry.id) return withBackground(stored);

  const past = await failures.attempt('definitions', () => readPast(context, source, inquiry));
  return past ? withBackground(backgroundOf(health, inquiry, past, config)) : withBackground(stored, true);
}
