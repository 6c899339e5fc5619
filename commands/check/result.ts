// What the parts of a check add to its report.
import { findingsIn } from '../../core/engine/evaluate';
import type { Snapshot } from '../../core/engine/snapshot';
import { type Finding, setAsideLast, worstFirst } from '../../core/findings/finding';
import type { Unjudged } from '../../core/findings/report';
import type { Comparison } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { groupBy, unique } from '../../core/util/collections';
import { plural, shortList } from '../../core/util/words';
import type { Scenario } from '../../iac/model/branches';
import type { Branch } from '../../iac/model/contents';

/** What one part of a check adds to the report. */
export interface CheckResult {
  readonly comparisons: readonly Comparison[];
  readonly snapshots: readonly Snapshot[];
  readonly unjudged: readonly Unjudged[];
  readonly notes: readonly string[];
}

export function joinResults(parts: readonly Partial<CheckResult>[]): CheckResult {
  return {
    comparisons: parts.flatMap(({ comparisons = [] }) => comparisons),
    snapshots: parts.flatMap(({ snapshots = [] }) => snapshots),
    unjudged: parts.flatMap(({ unjudged = [] }) => unjudged),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}

const MAX_BRANCHES_NAMED = 6;

/** `when Stage is test, or Stage is live and Big is true` */
export function whenText(branches: readonly (readonly string[])[]): string {
  const all = unique(branches.map((words) => words.join(' and ')));
  const more = all.length - MAX_BRANCHES_NAMED;
  const named = all.slice(0, MAX_BRANCHES_NAMED).join(', or ');
  return more > 0 ? `when ${named}, or in ${plural(more, 'more case')}` : `when ${named}`;
}

const appliesLine = (scenarios: readonly Scenario[]): string =>
  `This applies ${whenText(scenarios.map(({ words }) => words))}.`;

export type BranchSnapshot = Snapshot & Partial<Branch>;

/** A template's resources are checked in each branch of their conditions, and each row of their mappings. */
export function inBranch({ scenario }: Branch, snapshot: Snapshot): BranchSnapshot {
  if (scenario.words.length === 0) return snapshot;
  return { ...snapshot, scenario, remarks: [{ text: appliesLine([scenario]), values: [], isAside: true }] };
}

/** A finding, and the branch that it was found in. One with no branch holds in all. */
export interface Occurrence extends Partial<Branch> {
  readonly finding: Finding;
}

export function occurrencesIn(snapshots: readonly BranchSnapshot[], config: Config, now: number): Occurrence[] {
  return [...groupBy(snapshots, ({ scenario }) => scenario)]
    .sort(([a], [b]) => Number(a !== undefined) - Number(b !== undefined))
    .flatMap(([scenario, alike]) => findingsIn(alike, config, now).map((finding) => ({ finding, scenario })));
}

/** Whether `wide` is found wherever `narrow` is. */
export const covers = (wide: Occurrence, narrow: Occurrence): boolean =>
  !wide.scenario || narrow.scenario?.implies(wide.scenario) === true;

/** The finding of `kept`, which also names the other branches that have the fault. */
function withOtherBranches(kept: Occurrence, all: readonly Occurrence[]): Finding {
  const { finding, scenario } = kept;
  if (!scenario) return finding;
  const widest = [kept];
  for (const one of all.toSorted((a, b) => (a.scenario?.words.length ?? 0) - (b.scenario?.words.length ?? 0))) {
    const isAlike = one.finding.preexisting === finding.preexisting;
    if (one.scenario && isAlike && !widest.some((other) => covers(other, one))) widest.push(one);
  }
  const lines = [...groupBy(widest, (one) => one.finding.title)].slice(0, MAX_BRANCHES_NAMED).map(([title, alike]) => {
    const scenarios = alike.flatMap((one) => one.scenario ?? []);
    return title === finding.title
      ? appliesLine(scenarios)
      : `Also, ${whenText(scenarios.map(({ words }) => words))}: ${title}.`;
  });
  const ownLine = appliesLine([scenario]);
  const replaced = (old: readonly string[] = []): string[] => old.flatMap((line) => (line === ownLine ? lines : line));
  const phrasing = { ...finding.phrasing, asides: replaced(finding.phrasing?.asides) };
  return { ...finding, evidence: replaced(finding.evidence), phrasing };
}

const newAndWorstFirst = ({ finding: a }: Occurrence, { finding: b }: Occurrence): number =>
  setAsideLast(a, b) || worstFirst(a, b);

/** Of findings that are the same but for their branch, a new one is kept, then the worst, and among those the first. */
export function onePerFault(occurrences: readonly Occurrence[]): Finding[] {
  const alike = groupBy(occurrences, ({ finding }) => `${finding.key} ${finding.resource}`);
  return [...alike.values()].map((same) => {
    const kept = same.reduce((best, other) => (newAndWorstFirst(other, best) < 0 ? other : best));
    return withOtherBranches(kept, same);
  });
}

const MAX_FILES_NAMED = 4;

/** For a note: `a.json, b.json, c.json, d.json and 3 more`. */
export const fileList = (files: readonly string[]): string => shortList(files, MAX_FILES_NAMED);
