// Which findings a person reads as one, and in what order. Every format uses this.
import { groupBy, type NonEmpty } from '../util/collections';
import { digestText, stableJson } from '../util/json';
import { isAboutRunState } from '../wording/run-state';
import { affectsAccess } from './access';
import type { AlertFinding } from './alert';
import { type Finding, setAsideLast, worstFirst } from './finding';
import { authorPattern, changePattern, textPattern, titleWithoutSubject } from './pattern';
import { pluralOf } from './subject';

/** A finding of a report, which has no status, or of an alert. */
export type Groupable = Finding & Partial<Pick<AlertFinding, 'status'>>;

/** One subject's findings that have one fix, the worst first. Most often there is just one. */
export type Cause<F extends Groupable = Groupable> = readonly [F, ...F[]];

/** Causes that say the same of different subjects. */
export type Group<F extends Groupable = Groupable> = readonly [Cause<F>, ...Cause<F>[]];

const KEY_LENGTH = 16;

/** How much noise came with a change does not set it apart. */
const isAboutNoise = (line: string): boolean => /^\d+ \w+ differences? means? nothing/.test(line);

/** Nor does how far a rollout has got. */
const isDistinguishing = (line: string): boolean => !isAboutNoise(line) && !isAboutRunState(line);

export const isResolved = ({ status }: Groupable): boolean => status === 'resolved';

/** The same for findings that say the same. It must be taken before a finding is shortened. */
export function groupKey(finding: Finding): string {
  const { rule, severity, account, region, evidence, changes = [], fix, omitted, key } = finding;
  const { subject } = finding;
  const lines = [titleWithoutSubject(finding), ...evidence.filter(isDistinguishing), '', fix];
  const wording = textPattern(lines.join('\n'), finding);
  const changed = changes.filter(({ stamp }) => !stamp).map((change) => stableJson(changePattern(change, finding)));
  // What was left out may be what sets it apart.
  const identity = omitted ? key : '';
  // What is wrong with a scope as a whole reads the same in every scope.
  const scope = subject.type === 'scope' ? [] : [account, region];
  const parts = [rule, severity, ...scope, pluralOf(subject), authorPattern(finding), identity, wording, ...changed];
  return digestText(parts.join('\0'), KEY_LENGTH);
}

/** Findings of the first release have no key. A resolution says only what has ended, and why. */
export function groupKeyOf(finding: Groupable): string {
  if (isResolved(finding)) return groupKey({ ...finding, fix: '', by: undefined, changes: [], omitted: 0 });
  return finding.group ?? groupKey(finding);
}

const partition = <T>(items: readonly T[], keyOf: (item: T) => unknown): NonEmpty<T>[] => [
  ...groupBy(items, (item) => JSON.stringify(keyOf(item))).values(),
];

/** Without its rule, a key names the launcher and the container. */
function causeKey({ key, rule, resource, fix, status, muted, preexisting }: Groupable): unknown {
  return [key.replace(rule, ''), resource, fix, status, muted, preexisting];
}

function causesOf<F extends Groupable>(findings: readonly F[]): Cause<F>[] {
  return partition(findings.toSorted(worstFirst), causeKey).flatMap((related): Cause<F>[] => {
    const rules = new Set(related.map(({ rule }) => rule));
    return rules.size === related.length ? [related] : related.map((finding) => [finding]);
  });
}

/** The settings and the watch may set these after the key was taken. */
function similarityKey(finding: Groupable): unknown {
  const author = isResolved(finding) ? undefined : authorPattern(finding);
  return [groupKeyOf(finding), finding.severity, finding.status, finding.muted, finding.preexisting, author];
}

/** Undefined unless the group's changes are whole, and the same to the letter in all its findings. */
function literalKey(group: Group): unknown {
  const findings = group.flat();
  if (findings.some(({ omitted, changes = [] }) => omitted !== undefined || changes.length === 0)) return undefined;
  const written = new Set(findings.map(({ changes = [] }) => stableJson(changes.filter(({ stamp }) => !stamp))));
  if (written.size > 1) return undefined;
  return [...written, group[0].map((finding) => similarityKey({ ...finding, changes: [], group: undefined }))];
}

/** A family that is named like a container of the others has a placeholder where they have none, and so another key. */
function joinLiteralMatches<F extends Groupable>(groups: readonly Group<F>[]): Group<F>[] {
  const matches = partition([...groups.entries()], ([index, group]) => literalKey(group) ?? index);
  return matches.map(([[, first], ...others]) => [...first, ...others.flatMap(([, group]) => group)]);
}

/** The rule and the fields that changed, whatever their values. */
function shapeOf([[finding]]: Group): string {
  const changes = (finding.changes ?? []).filter(({ stamp }) => !stamp);
  return JSON.stringify([finding.rule, changes.map((change) => changePattern(change, finding).path)]);
}

interface Ranked<F extends Groupable> {
  readonly group: Group<F>;
  /** How many groups changed the same fields. */
  readonly sameShape: number;
}

const changesAccess = ([cause]: Group): boolean => cause.some(({ changes = [] }) => changes.some(affectsAccess));

function mostUrgentFirst(a: Ranked<Groupable>, b: Ranked<Groupable>): number {
  const [[first]] = a.group;
  const [[second]] = b.group;
  return (
    setAsideLast(first, second) ||
    worstFirst(first, second) ||
    Number(isResolved(first)) - Number(isResolved(second)) ||
    Number(changesAccess(b.group)) - Number(changesAccess(a.group)) ||
    a.group.length - b.group.length ||
    a.sameShape - b.sameShape
  );
}

/** Every finding is in exactly one group. The worst come first, then changes of access, and then the smallest groups. */
export function groupFindings<F extends Groupable>(findings: readonly F[]): Group<F>[] {
  const groups = joinLiteralMatches(partition(causesOf(findings), (cause) => cause.map(similarityKey)));
  const ranked = partition(groups, shapeOf).flatMap((alike) =>
    alike.map((group) => ({ group, sameShape: alike.length })),
  );
  return ranked.sort(mostUrgentFirst).map(({ group }) => group);
}
