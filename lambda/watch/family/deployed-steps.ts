// Holds a family's new revisions against what was deployed, which need not be the revision before each.
import type { FamilyReader } from '../../../aws/revisions/family-reader';
import { highestRun } from '../../../core/launcher/usage';
import type { PersonsEdit } from '../../../core/revision/hot-fix';
import type { Trace } from '../../../core/revision/revision';
import {
  compareRevisions,
  MAX_PERSONS_EDITS,
  mayUndoFix,
  type Step,
  withUndoneFixes,
} from '../../../core/revision/step';
import { unique } from '../../../core/util/collections';
import { launcherKey } from '../../state/keys';
import type { FamilyTask } from '../plan/plan';
import type { WatchContext } from '../shared/context';

/** What a family's launchers ran, as the index knew it at some moment of this scan. */
export interface Deployed {
  readonly highestRun: number;
  /** Whether a launcher runs whichever revision is the newest. */
  readonly isFollowed: boolean;
  /** Of each service. `abandoned` is the revision that it was rolled back from. */
  readonly services: readonly { readonly revision?: number; readonly abandoned?: number }[];
}

export function deployedIn({ state }: WatchContext, { family, usage, launchers }: FamilyTask): Deployed {
  const keys = unique([...launchers.map(launcherKey), ...usage.affected.map(launcherKey)]);
  const known = keys.flatMap((key) => {
    const { launcher, abandoned } = state.summaries.get(key) ?? {};
    return launcher?.family === family ? [{ ...launcher, abandoned }] : [];
  });
  return {
    highestRun: highestRun(known.map(({ revision }) => revision ?? 'newest')),
    isFollowed: known.some(({ revision }) => revision === undefined),
    services: known.filter(({ kind }) => kind === 'service'),
  };
}

/** The revision that runs, if the one before the step was abandoned in a rollback and no service runs that. */
function runningInstead({ comparison: { from } }: Step, { services }: Deployed): number | undefined {
  if (from === null || services.some(({ revision }) => revision === from)) return undefined;
  return services.find(({ revision = Infinity, abandoned = 0 }) => revision < from && from <= abandoned)?.revision;
}

async function readPersonsEdits(reader: FamilyReader, traces: readonly Trace[]): Promise<PersonsEdit[]> {
  const numbers = traces.filter(({ isByPerson }) => isByPerson).map(({ number }) => number);
  const edits: PersonsEdit[] = [];
  for (const number of numbers.slice(-MAX_PERSONS_EDITS).reverse()) {
    const after = await reader.describe(number);
    const before = await reader.describe(number - 1);
    if (before && after) edits.push({ before, after });
  }
  return edits;
}

export interface FamilyPast {
  readonly reader: FamilyReader;
  readonly traces: readonly Trace[];
  /** Before this scan compared its launchers, and after. */
  readonly before: Deployed;
  readonly after: Deployed;
}

async function againstDeployed({ config }: WatchContext, plain: Step, past: FamilyPast): Promise<Step[]> {
  const { reader, traces, before, after } = past;
  const runningNumber = runningInstead(plain, before) ?? runningInstead(plain, after);
  const running = runningNumber === undefined ? undefined : await reader.describe(runningNumber);
  const from = running?.number ?? plain.comparison.from ?? 0;
  const earlier = traces.filter(({ number }) => number <= from);

  const step = running
    ? { ...compareRevisions(running, plain.revision, earlier, config), isAfterRollback: true }
    : plain;
  // It takes the abandoned change back, and so is not registered for nothing. That changes only what follows the newest.
  if (running && step.comparison.kind === 'noop') {
    return after.isFollowed && plain.comparison.kind !== 'noop' ? [plain] : [];
  }
  if (!mayUndoFix(step)) return [step];

  // What a person registered and never deployed is no hot fix.
  const edits = await readPersonsEdits(
    reader,
    earlier.filter(({ number }) => number > 1 && number <= before.highestRun),
  );
  const predecessor = edits.length > 0 ? await reader.describe(from) : undefined;
  return [predecessor ? withUndoneFixes(step, predecessor, edits, config) : step];
}

/** If a read fails, the step counts as it is. */
export async function stepsAsDeployed(
  context: WatchContext,
  steps: readonly Step[],
  past: FamilyPast,
): Promise<Step[]> {
  const deployed: Step[] = [];
  for (const step of steps) {
    const own = await context.failures.attempt('definitions', () => againstDeployed(context, step, past));
    deployed.push(...(own ?? [step]));
  }
  return deployed;
}
