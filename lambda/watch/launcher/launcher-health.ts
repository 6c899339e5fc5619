// Runs the rules on a launcher as it is now: its settings, its counts, and the tasks that have stopped since the last scan.
import type { RevisionCache } from '../../../aws/revisions/revision-cache';
import { type HealthReading, readLauncherHealth } from '../../../aws/tasks/read-health';
import { evaluate, type Evaluation, NOTHING_FOUND } from '../../../core/engine/evaluate';
import { hasEnded, type Launch } from '../../../core/launcher/launcher';
import { isUnsettled } from '../../../core/launcher/service-state';
import type { Trace } from '../../../core/revision/revision';
import type { RuleId } from '../../../core/rules';
import { isOutage } from '../../../core/task/outage';
import type { Runs } from '../../../core/task/runs';
import type { StoppedTask } from '../../../core/task/stopped-task';
import type { LauncherMemory } from '../../state/launcher-memory';
import type { LauncherRow } from '../../state/rows';
import type { WatchContext } from '../shared/context';
import type { FamilyAtHand } from '../shared/owners';
import { pastEdits } from './launcher-edits';

const HEALTH_RULES: readonly RuleId[] = ['revision-failing', 'service-degraded', 'launcher-left-off'];

/** What is known of a launcher's family. */
export interface InFamily extends FamilyAtHand {
  readonly cache?: RevisionCache;
  /** The revisions that other services were rolled back from. */
  readonly abandoned?: readonly number[];
  readonly traces?: readonly Trace[];
  readonly sentAsFailing?: readonly number[];
}

/** Whether time alone, or a listing of its tasks, can change what the rules say of it. */
function needsWatching({ health, uncounted, lacksBackground }: HealthReading): boolean {
  const { launch, runs, coverage } = health;
  if (lacksBackground || uncounted.length > 0 || isUnsettled(launch.launcher.state)) return true;
  if (launch.launcher.kind === 'service') return runs.failures.length > 0 || health.open.some(isOutage);
  return runs.failures.length > 0 && coverage !== 'listed' && coverage !== 'denied';
}

export interface PresentState {
  readonly evaluation: Evaluation;
  /** To be stored. */
  readonly runs?: Runs;
  /** It has to be evaluated in the next scan, although nothing changes. */
  readonly needsWatching: boolean;
  /** Those of its new tasks that a later scan has to read again. */
  readonly uncounted: readonly StoppedTask[];
}

/** `memory` is up to date, and `stored` is the row as the last scan left it. */
export async function evaluatePresent(
  context: WatchContext,
  launch: Launch,
  known: {
    readonly stored?: LauncherRow;
    readonly memory?: LauncherMemory;
    readonly now: number;
    readonly inProduction?: boolean;
  },
  { cache, traces }: InFamily,
): Promise<PresentState> {
  const { config } = context;
  const { stored, memory, now, inProduction } = known;
  const { runs, conditions = [] } = stored ?? {};
  const tasks = context.tasks.of(launch.launcher);
  if (hasEnded(launch.launcher, now)) return { evaluation: NOTHING_FOUND, needsWatching: false, uncounted: [] };

  // A read that may be stale says nothing of how its tasks are doing.
  if (memory?.doubted) {
    const found = evaluate({ launches: [launch], inProduction }, config);
    const evaluation = { ...found, undecided: [...found.undecided, ...HEALTH_RULES] };
    return { evaluation, runs, needsWatching: true, uncounted: tasks.map(({ task }) => task) };
  }

  const open = conditions.filter(({ state }) => state === 'firing').map(({ finding }) => finding);
  const past = { runs, open, stops: memory?.stops, edits: memory && pastEdits(memory), traces };
  const hasMoved = memory?.movedTo !== undefined;
  const reading = await readLauncherHealth(context, {
    launch,
    tasks,
    hasMoved,
    reading: context.tasks.reading,
    references: context.references.check,
    cache,
    ...past,
  });
  const { health, uncounted } = reading;
  const evaluation = evaluate({ launches: [launch], health: [health], inProduction }, config);
  return { evaluation, runs: health.runs, needsWatching: needsWatching(reading), uncounted };
}
