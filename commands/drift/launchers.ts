// Compares each declared launcher with the account.
import type { Change } from '../../core/definition/diff/diff';
import type { Drift, Place, Snapshot } from '../../core/engine/snapshot';
import { type About, type Line, tagged } from '../../core/findings/draft';
import type { Unjudged } from '../../core/findings/report';
import { diffLauncher, ignoredNotes } from '../../core/launcher/diff';
import { DEFINITION_SETTING } from '../../core/launcher/fields';
import { hasEnded, type Launcher } from '../../core/launcher/launcher';
import { compareRevisions, type Comparison } from '../../core/revision/step';
import { stepEvidence } from '../../core/rules/resource-drifted';
import type { Config } from '../../core/settings/config';
import { pointsInto, type Scope } from '../../core/util/arn';
import { iso } from '../../core/util/time';
import { type AwsResource, launcherName, type StateLauncher } from './declarations';
import { FailedRead, type LiveAccount } from './live-account';

export class DriftResults {
  readonly drifts: NonNullable<Snapshot['drifts']>[number][] = [];
  readonly comparisons: Comparison[] = [];
  readonly unjudged: Unjudged[] = [];
  readonly notes: string[] = [];

  constructor(private readonly scope: Scope) {}

  addDrift(place: Place, drift: Drift, about: Pick<About, 'family' | 'by' | 'at' | 'affected'>): void {
    const { address, file } = place;
    this.drifts.push({ ...drift, place, about: { id: address, resource: address, file, scope: this.scope, ...about } });
  }

  leaveUnjudged({ address, file }: Place, reason: string): void {
    this.unjudged.push({ resource: address, file, reason });
  }
}

export interface DriftContext {
  readonly live: LiveAccount;
  readonly config: Config;
  readonly results: DriftResults;
  readonly declaredFamilies: ReadonlySet<string>;
}

/** A declared launcher and what the account has in its place: nothing, if it is gone. */
export interface LauncherPair extends StateLauncher {
  readonly actual: Launcher | undefined | FailedRead;
}

export function pairWithLive(resource: AwsResource, live: LiveAccount): LauncherPair[] {
  const found = live.launchersOf(resource);
  return resource.launchers.map((declared) => {
    if (found instanceof FailedRead) return { ...declared, actual: found };
    const { targetId, name } = declared.launcher;
    const match = found.find((one) => one.targetId === targetId && one.deletion !== 'under way');
    return { ...declared, actual: match && { ...match, name } };
  });
}

interface DefinitionDrift {
  readonly changes: readonly Change[];
  readonly evidence: readonly Line[];
}

const NO_DRIFT: DefinitionDrift = { changes: [], evidence: [] };

/** What it means that a launcher names another definition than in the state. `move` is that change. */
async function explainMove(
  context: DriftContext,
  pair: LauncherPair,
  actual: Launcher,
  move: Change,
): Promise<DefinitionDrift> {
  const { live, config, results, declaredFamilies } = context;
  const { scope } = live.aws;
  const [from, to] = [pair.launcher.reference, actual.reference];
  const plainMove = { changes: [move], evidence: [] };
  if (!from || !to || from.family !== to.family || !pointsInto(scope, from) || !pointsInto(scope, to)) return plainMove;
  // It has begun or ceased to follow the newest.
  if (from.revision === undefined || to.revision === undefined) return plainMove;
  // The definition's own finding says what differs.
  if (declaredFamilies.has(from.family)) return NO_DRIFT;

  const before = await live.revision(from.family, from.revision);
  const after = await live.revision(to.family, to.revision);
  if (before instanceof FailedRead || after instanceof FailedRead) {
    results.leaveUnjudged(
      pair.source,
      'it runs a different revision from the declared one, and at least one of the two could not be read',
    );
    return NO_DRIFT;
  }
  if (!before || !after) {
    return { changes: [move], evidence: [tagged('One of the two revisions was deleted.', 'deleted')] };
  }

  const step = compareRevisions({ ...before, sensitive: pair.launcher.declaration?.sensitive }, after, [], config);
  const { changes } = step.comparison;
  if (changes.length === 0) return NO_DRIFT;
  return { changes: [{ ...move, stamp: true }, ...changes], evidence: stepEvidence(step) };
}

function whyUnknown({ declaration }: Launcher, path: string): string {
  const isLeftToEcs = path === 'serviceConnect' && !declaration?.isOpen(path);
  if (isLeftToEcs) return 'its Service Connect settings leave names to ECS, so they cannot be compared';
  return 'some of its settings are encrypted in the state; export it with --show-secrets';
}

async function comparePair(context: DriftContext, pair: LauncherPair): Promise<void> {
  const { live, config, results } = context;
  const { source, launcher, actual } = pair;
  const family = launcher.reference?.family;
  if (!config.watchesLauncherOf(family)) return;
  if (actual instanceof FailedRead) {
    results.leaveUnjudged(source, actual.reason);
    return;
  }
  if (!actual) {
    const deletedItself = launcher.deletion === 'when finished' && hasEnded(launcher, live.aws.clock.now());
    if (!deletedItself) results.addDrift(source, { type: 'gone', declared: launcher }, { family });
    return;
  }

  const diff = diffLauncher(launcher, actual, config);
  for (const path of diff.unknown ?? []) results.leaveUnjudged(source, whyUnknown(launcher, path));
  results.notes.push(...ignoredNotes(source.address, diff));

  const move = diff.changes.find(({ path }) => path === DEFINITION_SETTING);
  const moved = move ? await explainMove(context, pair, actual, move) : NO_DRIFT;
  const changes = [...diff.changes.filter((change) => change !== move), ...moved.changes];
  if (changes.length === 0) return;
  const drift: Drift = { type: 'launcher', live: actual, changes, evidence: moved.evidence };
  results.addDrift(source, drift, { family, at: iso(actual.modifiedAt) });
}

/** The ECS targets of a declared rule, and the ECS states of a declared machine, that no state has. */
function findUndeclared({ live, config, results }: DriftContext, resource: AwsResource): void {
  const { owner, launchers, hidesLaunchers } = resource;
  if (!owner || hidesLaunchers) return;
  const found = live.launchersOf(resource);
  if (found instanceof FailedRead) return results.leaveUnjudged(owner, found.reason);

  const declaredIds = new Set(launchers.map(({ launcher }) => launcher.targetId));
  const name = launcherName(owner, resource);
  for (const launcher of found) {
    const family = launcher.reference?.family;
    if (declaredIds.has(launcher.targetId) || !config.watchesLauncherOf(family)) continue;
    results.addDrift(owner, { type: 'undeclared', live: { ...launcher, name } }, { family });
  }
}

export async function compareResource(context: DriftContext, resource: AwsResource): Promise<void> {
  for (const pair of pairWithLive(resource, context.live)) await comparePair(context, pair);
  findUndeclared(context, resource);
}
