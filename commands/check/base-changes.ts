// What templates and definition files change against those before the change, as a plan would show it.
import type { Snapshot } from '../../core/engine/snapshot';
import type { PlannedChange } from '../../core/findings/report';
import { launcherId } from '../../core/launcher/launcher';
import { settingsOf } from '../../core/launcher/settings';
import { compareRevisions, type ComparisonKind, type Step } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { groupBy } from '../../core/util/collections';
import { equal, stableJson } from '../../core/util/json';
import {
  type Branch,
  type FileChange,
  type FileDefinition,
  type FileLauncher,
  type LauncherUpdate,
  withTaskSettingsOf,
} from '../../iac/model/contents';
import type { ReadResult } from '../../iac/paths';
import { plannedDefinition, plannedLauncher } from '../../iac/resources/planned';
import { type Base, type Declared, declaredIn } from './base';
import { diffByBranch } from './branch-changes';
import { gainsIn } from './plan';
import { type CheckResult, inBranch, joinResults } from './result';
import { findCodeDeployMovesInStacks, servicesThatIgnore } from './service-moves';

interface Paired<T> {
  readonly pairs: readonly { readonly before: T; readonly after: T }[];
  readonly added: readonly T[];
  readonly removed: readonly T[];
}

type KeyOf<T> = (item: T) => string | undefined;

/** Each key is tried on what the earlier ones left over. Those that share a key are paired in their order. */
function pairBy<T>(before: readonly T[], after: readonly T[], keys: readonly KeyOf<T>[]): Paired<T> {
  const pairs: { before: T; after: T }[] = [];
  const removed = new Set(before);
  const added = new Set(after);
  for (const keyOf of keys) {
    const waiting = groupBy([...removed].toReversed(), keyOf);
    for (const item of added) {
      const key = keyOf(item);
      const match = key === undefined ? undefined : waiting.get(key)?.pop();
      if (match === undefined) continue;
      pairs.push({ before: match, after: item });
      removed.delete(match);
      added.delete(item);
    }
  }
  return { pairs, added: [...added], removed: [...removed] };
}

const launcherKey = ({ launcher }: FileLauncher): string =>
  JSON.stringify([launcher.file, launcher.kind, launcherId(launcher)]);

/**
 * A template's resource is its logical id. Several definitions of one saved file may all be named after the file. One
 * that has a new id and a new family is still known by the launcher that runs it.
 */
function pairDefinitions(before: Declared, after: Declared): Paired<FileDefinition> {
  const runBy = new Map([...before.launchers, ...after.launchers].map((one) => [one.definition, launcherKey(one)]));
  return pairBy(before.definitions, after.definitions, [
    ({ file, resource, family }) => JSON.stringify([file, resource, family]),
    ({ file, resource }) => JSON.stringify([file, resource]),
    ({ file, family }) => JSON.stringify([file, family]),
    ({ family }) => family,
    (definition) => runBy.get(definition),
  ]);
}

interface BaseResult extends CheckResult {
  readonly planned: readonly FileChange[];
  /** The base, with each definition under the name that it has now. */
  readonly before: Declared;
}

/** For a file whose branches cannot be read in each other's scenarios, those that assume the same are compared. */
function gainsInBranches(
  before: FileDefinition,
  after: FileDefinition,
  compare: (before: FileDefinition, after: FileDefinition) => Step,
): Snapshot[] {
  return (after.branches ?? []).flatMap((branch) => {
    const earlier = before.branches?.find(({ scenario }) => scenario.id === branch.scenario.id) ?? before;
    const step = compare({ ...before, body: earlier.body }, { ...after, body: branch.body });
    return gainsIn(step).map((snapshot) => inBranch(branch, snapshot));
  });
}

/** The first that any branch has is that of them all. */
const KINDS_IN_ORDER: readonly ComparisonKind[] = ['change', 'deploy', 'unknown', 'ignored', 'noop'];

/** An edit with no meaning registers one revision and is then over, so it is no plan-noop. */
function compareDefinitions(before: FileDefinition, after: FileDefinition, config: Config): Partial<CheckResult> {
  if (equal(before.body, after.body) || !config.watches(after.family)) return {};
  // A file that is kept in a repository is input for the next revision, whatever number it was saved with.
  const compare = (earlier: FileDefinition, later: FileDefinition): Step =>
    compareRevisions(
      withTaskSettingsOf(earlier, later),
      { ...withTaskSettingsOf(later, earlier), number: undefined },
      [],
      config,
    );
  const general = compare(before, after);
  if (!before.varying || !after.varying) {
    const inBranches = gainsInBranches(before, after, compare);
    return {
      comparisons: [{ ...general.comparison, file: after.file }],
      snapshots: [...gainsIn(general), ...inBranches],
    };
  }

  const steps: (Branch & { step: Step })[] = [];
  const diff = diffByBranch(before.varying, after.varying, (earlier, later, scenario) => {
    const step = compare({ ...before, ...earlier }, { ...after, ...later });
    steps.push({ scenario, step });
    return step.comparison;
  });
  const kind = KINDS_IN_ORDER.find((one) => steps.some(({ step }) => step.comparison.kind === one)) ?? 'unknown';
  const comparison = {
    ...general.comparison,
    ...diff,
    kind: kind === 'deploy' && diff.unknown ? 'change' : kind,
  } as const;
  const gainsOf = (step: Step): Snapshot[] => gainsIn({ ...step, comparison });
  // A template may add a privileged container in one branch only.
  const inBranches = steps.filter(({ step }) => step.gains.length > general.gains.length);
  return {
    comparisons: [{ ...comparison, file: after.file }],
    snapshots: [
      ...inBranches.flatMap((branch) => gainsOf(branch.step).map((snapshot) => inBranch(branch, snapshot))),
      ...gainsOf(general),
    ],
  };
}

/** What cannot be read after the change is never called deleted. */
function certainDeletions(deletions: readonly PlannedChange[], base: Base, read: ReadResult): PlannedChange[] {
  if (read.errors.length > 0) return [];
  const unread = new Set(read.contents.unread.map(({ file, resource }) => `${file} ${resource}`));
  const absentModules = groupBy(read.unreadFiles, ({ file }) => file);
  const isUnread = ({ file, resource }: PlannedChange): boolean =>
    unread.has(`${file} ${resource}`) ||
    (absentModules.get(file) ?? []).some((module) => resource.startsWith(`${module.resource}.`));
  return deletions.filter((deletion) => base.covered.has(deletion.file) && !isUnread(deletion));
}

/** What two templates leave open in the same words is taken to be the same. */
function isEdited({ before, after }: Pick<LauncherUpdate, 'before' | 'after'>): boolean {
  const written = ({ launcher, definition, varying }: FileLauncher): string =>
    stableJson([[...settingsOf(launcher)], definition?.family, varying?.read(varying.start, 'comparison').properties]);
  return written(before) !== written(after);
}

function underNewNames(base: Base, { pairs }: Paired<FileDefinition>): Declared {
  const renamed = new Map<FileDefinition | undefined, FileDefinition>();
  for (const { before, after } of pairs) renamed.set(before, { ...before, file: after.file, resource: after.resource });
  return {
    definitions: base.definitions.map((definition) => renamed.get(definition) ?? definition),
    launchers: base.launchers.map((launcher) => ({
      ...launcher,
      definition: renamed.get(launcher.definition) ?? launcher.definition,
    })),
  };
}

export function compareWithBase(read: ReadResult, base: Base, config: Config): BaseResult {
  const current = declaredIn(read.contents);
  const definitions = pairDefinitions(base, current);
  const launchers = pairBy(base.launchers, current.launchers, [launcherKey]);
  const deletions = [
    ...definitions.removed.map((definition) => plannedDefinition('delete', definition)),
    ...launchers.removed.map((launcher) => plannedLauncher('delete', launcher)),
  ];
  const notesOn = servicesThatIgnore(current.launchers);
  const comparisons = definitions.pairs.map(({ before, after }) => {
    const result = compareDefinitions(before, after, config);
    return result.comparisons?.some(({ kind }) => kind !== 'noop') ? { ...result, notes: notesOn(after) } : result;
  });
  return {
    ...joinResults([
      ...comparisons,
      { notes: base.notes },
      { snapshots: findCodeDeployMovesInStacks(launchers.pairs, config) },
    ]),
    planned: [
      ...definitions.added.map((definition) => plannedDefinition('create', definition)),
      ...launchers.added.map((launcher) => plannedLauncher('create', launcher)),
      ...launchers.pairs.filter(isEdited).map((pair) => ({ action: 'update' as const, ...pair })),
      ...certainDeletions(deletions, base, read),
    ],
    before: underNewNames(base, definitions),
  };
}
