// Compares each declared definition with the revisions that its launchers run, or else the newest.
import { type Tagged, tagged } from '../../core/findings/draft';
import { launcherLabel } from '../../core/kinds';
import type { Launcher } from '../../core/launcher/launcher';
import type { Affected } from '../../core/launcher/usage';
import { type Revision, revisionName } from '../../core/revision/revision';
import { compareRevisions, diffRevisions } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { pointsInto, type Reference, referenceName, type Scope } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { withSensitivePlaces } from '../../iac/resources/definition';
import type { StateDefinition } from './declarations';
import type { DriftContext, LauncherPair } from './launchers';
import { FailedRead } from './live-account';

/** A declared launcher's use of a family. */
export interface FamilyUse {
  readonly pair: LauncherPair;
  /** What it runs now. For one that could not be read, what the state says. */
  readonly reference: Reference;
}

/** A deployment under way is judged by where it is going. After a failed one, the older revisions still serve. */
function referencesOf({ reference, alsoRuns = [], failure }: Launcher): Reference[] {
  const references = reference ? [reference] : [];
  return failure ? [...references, ...alsoRuns] : references;
}

export function usesByFamily(pairs: readonly LauncherPair[], scope: Scope): Map<string, FamilyUse[]> {
  const uses = pairs.flatMap((pair) => {
    const launcher = pair.actual instanceof FailedRead ? pair.launcher : pair.actual;
    if (!launcher) return [];
    return referencesOf(launcher).map((reference) => ({ pair, reference }));
  });
  const here = uses.filter(({ reference }) => pointsInto(scope, reference));
  return groupBy(here, ({ reference }) => reference.family);
}

/** Of several declared revisions of a family, a launcher belongs to the one that it names, or else to the highest. */
function ownerOf(
  { pair, reference }: FamilyUse,
  highestFirst: readonly StateDefinition[],
): StateDefinition | undefined {
  const declared = pair.launcher.reference;
  const named = declared?.family === reference.family ? declared.revision : reference.revision;
  return highestFirst.find(({ revision }) => revision.number === named) ?? highestFirst[0];
}

function affectedBy({ pair, reference }: FamilyUse): Affected {
  const { kind, name, resource } = pair.launcher;
  return { kind, name, resource, revision: reference.revision ?? 'newest' };
}

function deploymentNotes(uses: readonly FamilyUse[]): string[] {
  return uses.flatMap(({ pair: { actual }, reference }) => {
    if (!actual || actual instanceof FailedRead || actual.failure || !actual.alsoRuns?.length) return [];
    const others = actual.alsoRuns.map(referenceName).filter((name) => name !== referenceName(reference));
    if (others.length === 0) return [];
    const label = launcherLabel(actual);
    return [`${label} also still runs ${others.join(', ')}; only ${referenceName(reference)} was compared.`];
  });
}

/**
 * A revision never changes. So what the registered one has, and its copy in the state lacks, is something that the
 * provider does not hold. Going by the registered one then keeps that from looking added.
 */
function baselineOf(declared: Revision, registered: Revision | undefined, config: Config): Revision {
  if (!registered) return declared;
  const { changes, unknown } = diffRevisions(declared, registered, config).diff;
  const lacksSome = changes.length > 0 && changes.every(({ kind }) => kind === 'added');
  return lacksSome && !unknown ? { ...declared, body: registered.body } : declared;
}

/** One revision to compare a declared definition with. `uses` is empty if none of the state's launchers runs it. */
interface RunningRevision {
  readonly revision: Revision;
  readonly uses: readonly FamilyUse[];
}

function compare(
  context: DriftContext,
  definition: StateDefinition,
  registered: Revision | undefined,
  running: RunningRevision,
): void {
  const { config, results } = context;
  const { revision: declared } = definition;
  const { family } = declared;
  const baseline = withSensitivePlaces(baselineOf(declared, registered, config), [declared]);
  const revision = withSensitivePlaces(running.revision, [declared]);

  const step = compareRevisions(baseline, revision, [], config);
  const { changes, unknown, by, at } = step.comparison;
  results.comparisons.push({ ...step.comparison, resource: definition.address });
  if (unknown) {
    results.leaveUnjudged(
      definition,
      'some of its values are encrypted in the state; export the stack with --show-secrets',
    );
  }

  const affected = running.uses.map(affectedBy);
  const isDeregistered = declared.number !== undefined && registered?.active !== true;
  if (isDeregistered && revision.number === declared.number) {
    results.addDrift(definition, { type: 'deregistered', declared }, { family, affected });
  }

  const evidence: Tagged[] = [];
  if (affected.length === 0) {
    evidence.push(tagged('No launcher in the state runs this family, so its newest revision was compared.', 'unused'));
  }
  if (isDeregistered && revision.number !== declared.number) {
    const remark = `${revisionName(declared)} was deregistered, so the next apply registers it again.`;
    if (changes.length > 0) evidence.push(tagged(remark, 'deregistered'));
    else results.notes.push(remark);
  }
  if (changes.length === 0) return;
  results.addDrift(definition, { type: 'definition', declared, step, evidence }, { family, by, at, affected });
}

/** The numbers to read, each with its uses. Undefined stands for the newest. */
function wantedRevisions(
  definition: StateDefinition,
  uses: readonly FamilyUse[],
  isHighest: boolean,
): Map<number | undefined, FamilyUse[]> {
  // The newest says nothing of a definition that a later one in the state has taken over from.
  if (uses.length === 0) return new Map([[isHighest ? undefined : definition.revision.number, []]]);
  const read = uses.filter(({ pair }) => !(pair.actual instanceof FailedRead));
  return groupBy(read, ({ reference }) => reference.revision);
}

async function compareDefinition(
  context: DriftContext,
  definition: StateDefinition,
  uses: readonly FamilyUse[],
  isHighest: boolean,
): Promise<void> {
  const { live, results } = context;
  const { family, number: declaredNumber } = definition.revision;
  const unreadUse = uses.find(({ pair }) => pair.actual instanceof FailedRead);
  if (unreadUse) results.leaveUnjudged(definition, `${unreadUse.pair.source.address}, which runs it, was not read`);
  results.notes.push(...deploymentNotes(uses));

  // The newest revision may be one that another launcher names by its number.
  const runningByNumber = new Map<number | undefined, RunningRevision>();
  for (const [number, usesOfIt] of wantedRevisions(definition, uses, isHighest)) {
    const revision = await live.revision(family, number);
    if (revision instanceof FailedRead) {
      results.leaveUnjudged(definition, revision.reason);
    } else if (revision) {
      const others = runningByNumber.get(revision.number)?.uses ?? [];
      runningByNumber.set(revision.number, { revision, uses: [...others, ...usesOfIt] });
    } else {
      results.addDrift(
        definition,
        { type: 'missing revision', family, number },
        { family, affected: usesOfIt.map(affectedBy) },
      );
    }
  }
  if (runningByNumber.size === 0) return;

  const registered = declaredNumber === undefined ? undefined : await live.revision(family, declaredNumber);
  if (registered instanceof FailedRead) {
    results.leaveUnjudged(definition, registered.reason);
    return;
  }
  for (const running of runningByNumber.values()) compare(context, definition, registered, running);
}

export async function compareFamily(
  context: DriftContext,
  definitions: readonly StateDefinition[],
  uses: readonly FamilyUse[],
): Promise<void> {
  const highestFirst = definitions.toSorted((a, b) => (b.revision.number ?? 0) - (a.revision.number ?? 0));
  const usesByOwner = groupBy(uses, (use) => ownerOf(use, highestFirst));
  for (const definition of highestFirst) {
    await compareDefinition(context, definition, usesByOwner.get(definition) ?? [], definition === highestFirst[0]);
  }
}
