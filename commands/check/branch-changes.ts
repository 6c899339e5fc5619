// What an edit changes in each row and branch of a template. Only those that the edit touches are told apart.
import type { Change, Diff } from '../../core/definition/diff/diff';
import { diffLauncher } from '../../core/launcher/diff';
import type { Launcher } from '../../core/launcher/launcher';
import type { Config } from '../../core/settings/config';
import { groupBy, lazy, unique } from '../../core/util/collections';
import { digest, isObject, type Json, stableJson } from '../../core/util/json';
import { isUnknown, isWhollyUnknown, partsOf } from '../../core/util/unknown';
import { type Choice, MAX_SCENARIOS, type Reading, Scenario, type Varying } from '../../iac/model/branches';
import type { FileLauncher } from '../../iac/model/contents';
import { whenText } from './result';

/** The unknown parts of a value, by their place. An entry of a list is known by its name, since it may move. */
class UnknownPlaces {
  readonly ofValues = new Map<string, string>();
  /** Items that are unknown as a whole. Their place includes all else that their list holds. */
  readonly ofItems = new Map<string, string>();

  constructor(value: Json) {
    this.#add(value, '');
  }

  #add(value: Json | undefined, path: string): void {
    if (typeof value === 'string') {
      for (const part of partsOf(value).filter(isUnknown)) this.ofValues.set(`${path} ${value} ${part}`, part);
    } else if (Array.isArray(value)) {
      const list = lazy(() => digest(value));
      for (const item of value) {
        if (typeof item === 'string' && isWhollyUnknown(item)) this.ofItems.set(`${path} ${list()} ${item}`, item);
        this.#add(item, path);
      }
    } else if (isObject(value)) {
      const name = stableJson(value.Name ?? value.name ?? null);
      for (const [key, inner] of Object.entries(value)) this.#add(inner, `${path}${name}.${key}`);
    }
  }
}

const onlyIn = (places: ReadonlyMap<string, string>, other: ReadonlyMap<string, string>): string[] =>
  [...places].filter(([place]) => !other.has(place)).map(([, unknown]) => unknown);

/** The choices behind the unknown values that only one side has. */
function editedChoices<T>(before: Reading<T>, after: Reading<T>, scenariosLeft: number): Choice[] {
  const [earlier, later] = [new UnknownPlaces(before.properties), new UnknownPlaces(after.properties)];
  const choicesOf = (kind: 'ofValues' | 'ofItems'): Choice[] => [
    ...after.choicesIn(onlyIn(later[kind], earlier[kind])),
    ...before.choicesIn(onlyIn(earlier[kind], later[kind])),
  ];
  const edited = choicesOf('ofValues');
  if (edited.length > 0) return edited;
  // An unchanged Fn::If in an edited list might hold the entry that seems to have come or gone.
  const beside = choicesOf('ofItems');
  const combinations = 2 ** unique(beside.map(({ subject }) => subject)).length;
  return 2 * (combinations - 1) <= scenariosLeft ? beside : [];
}

/** A change, and the words of the assumptions under which it happens. */
interface Conditional {
  readonly change: Change;
  readonly when: readonly string[];
}

/** What happens in each of a choice's branches does not depend on that choice. */
function joinBranches(branches: readonly { words: readonly string[]; changes: Conditional[] }[]): Conditional[] {
  const all = branches.flatMap(({ words, changes }) => changes.map((one) => ({ words, one })));
  return [...groupBy(all, ({ one }) => stableJson(one)).values()].flatMap((alike) => {
    if (unique(alike.map(({ words }) => words)).length === branches.length) return alike[0].one;
    return alike.map(({ words, one }) => ({ ...one, when: [...words, ...one.when] }));
  });
}

function withNotes(changes: readonly Conditional[]): Change[] {
  return [...groupBy(changes, ({ change }) => stableJson(change)).values()].map((alike) => {
    const [{ change }] = alike;
    if (alike.some(({ when }) => when.length === 0)) return change;
    const when = whenText(alike.map((one) => one.when));
    return { ...change, note: change.note === undefined ? when : `${change.note}; ${when}` };
  });
}

/**
 * One diff for all the branches, in which a change that happens only in some has a note that says when. Past the limit,
 * branches are not told apart, so what differs between them is unknown.
 */
export function diffByBranch<T>(
  before: Varying<T>,
  after: Varying<T>,
  diffOf: (before: T, after: T, scenario: Scenario) => Diff,
): Diff {
  const diffs: Diff[] = [];
  let scenariosLeft = MAX_SCENARIOS;

  function branchesOf(scenario: Scenario, choices: readonly Choice[]): Scenario[] {
    for (const alike of groupBy(choices, ({ subject }) => subject).values()) {
      // A row that only one side has is a branch too.
      const options = groupBy(
        alike.flatMap((choice) => choice.options),
        ({ formula, value }) => `${formula.id} ${value}`,
      );
      if (options.size > scenariosLeft) continue;
      const branches = [...options.values()].flatMap(([option]) => scenario.assuming(option) ?? []);
      if (branches.length === 0 || branches.includes(scenario)) continue;
      scenariosLeft -= branches.length;
      return branches;
    }
    return [];
  }

  function changesIn(scenario: Scenario): Conditional[] {
    const [earlier, later] = [before.read(scenario, 'comparison'), after.read(scenario, 'comparison')];
    const branches = branchesOf(scenario, editedChoices(earlier, later, scenariosLeft));
    if (branches.length > 0) {
      return joinBranches(branches.map((one) => ({ words: one.words.slice(-1), changes: changesIn(one) })));
    }
    const diff = diffOf(earlier.value, later.value, scenario);
    diffs.push(diff);
    return diff.changes.map((change) => ({ change, when: [] }));
  }

  const changes = withNotes(changesIn(before.start.id === after.start.id ? after.start : new Scenario()));
  const ignored = [
    ...groupBy(
      diffs.flatMap((diff) => diff.ignored),
      stableJson,
    ).values(),
  ].map(([first]) => first);
  const unknown = unique(diffs.flatMap((diff) => diff.unknown ?? []));
  const verdict = diffs.some((diff) => diff.verdict === 'changed') ? 'changed' : 'equivalent';
  return { verdict, changes, ignored, unknown: unknown.length > 0 ? unknown : undefined };
}

/** A launcher whose definition has no ARN yet is known to run that definition's family. */
export function withFamily({ launcher, definition }: FileLauncher): Launcher {
  return launcher.reference || !definition ? launcher : { ...launcher, reference: { family: definition.family } };
}

const WHOLE_LAUNCHER = '(the whole launcher)';

function diffInBranch(before: FileLauncher | undefined, after: FileLauncher | undefined, config: Config): Diff {
  if (before && after) return diffLauncher(withFamily(before), withFamily(after), config);
  if (!before && !after) return { verdict: 'equivalent', changes: [], ignored: [] };
  return { verdict: 'changed', changes: [{ path: WHOLE_LAUNCHER, kind: after ? 'added' : 'removed' }], ignored: [] };
}

export function diffLauncherByBranch(before: FileLauncher, after: FileLauncher, config: Config): Diff {
  if (!before.varying || !after.varying) return diffInBranch(before, after, config);
  return diffByBranch(before.varying, after.varying, (earlier, later) => diffInBranch(earlier, later, config));
}
