// Words a group of findings as one entry, which each format then lays out.
import type { Change } from '../definition/diff/diff';
import { accessFirst } from '../findings/access';
import type { Finding } from '../findings/finding';
import { type Cause, type Group, type Groupable, groupFindings } from '../findings/group';
import { changePattern, SUBJECT, textPattern, titlePattern } from '../findings/pattern';
import { listName, pluralOf, subjectLabel } from '../findings/subject';
import { roleOf } from '../util/arn';
import { groupBy, unique } from '../util/collections';
import { stableJson } from '../util/json';
import { shortList } from '../util/words';
import { changeText, MAX_VALUE_WIDTH, shortPath } from './changes';
import { placeInFile } from './finding';
import { isAboutRunState } from './run-state';

/** Reads like a finding, and stands for one or more. */
export interface Entry<F extends Groupable = Groupable> extends Groupable {
  readonly members: Group<F>;
  readonly rules: readonly string[];
  /** The subjects, if there are too many for the title. */
  readonly names: readonly string[];
  readonly places: readonly string[];
}

const MAX_NAMES_IN_TITLE = 3;
const MAX_NAMES_IN_LINE = 5;

/** `Pipe a starts with 0 MiB` and `Pipe a starts with 0 CPU units` give `Pipe a starts with 0 MiB and 0 CPU units`. */
function joinTitles(titles: readonly string[]): string {
  const [first = [], ...others] = titles.map((title) => title.split(' '));
  const endsOpening = (word: string, index: number): boolean =>
    others.some((words) => words[index] !== word) || /^\d+$/.test(word);
  const opening = Math.max(0, first.findIndex(endsOpening));
  return [first, ...others.map((words) => words.slice(opening))].map((words) => words.join(' ')).join(' and ');
}

/** A cause as a single finding. */
export function mergeCause(cause: Cause): Groupable {
  const [worst] = cause;
  if (cause.length === 1) return worst;
  return {
    ...worst,
    title: joinTitles(unique(cause.map(({ title }) => title))),
    evidence: unique(cause.flatMap(({ evidence }) => evidence)),
    changes: cause.flatMap(({ changes = [] }) => changes),
  };
}

/** `59 families`, or `12 revisions` if a family comes up twice. */
export function countOf(findings: readonly Finding[]): string {
  const subjects = findings.map(({ subject }) => subject);
  const [first] = subjects;
  const hasRepeats = unique(subjects.map(({ name }) => name)).length < subjects.length;
  const noun = first?.type === 'revision' && hasRepeats ? 'revisions' : first && pluralOf(first);
  return `${subjects.length} ${noun ?? 'findings'}`;
}

/** Placeholders on both sides say nothing. */
const withoutMove = (title: string): string => title.replace(' from <name>:<n> to <name>:<n>', '');

/** The title of `first`, reworded to cover all the findings. */
export function sharedTitle(first: Finding, findings: readonly Finding[]): string {
  const count = countOf(findings);
  const withSubject = ({ title }: Finding, label: string): string => title.replace(label, SUBJECT);
  const titles = unique(findings.map((finding) => withSubject(finding, subjectLabel(finding.subject))));
  const title =
    titles.length === 1 ? withSubject(first, subjectLabel(first.subject)) : withoutMove(titlePattern(first));
  if (title === `${SUBJECT} changed`) return `${count} changed in the same way`;
  if (title.startsWith(SUBJECT)) return title.replace(SUBJECT, `Each of ${count}`);
  if (title.includes(SUBJECT)) return title.replace(SUBJECT, `each of ${count}`);
  return `${title} (${count})`;
}

/** The lines that all the findings have: as written if they are the same, and otherwise with placeholders. */
function sharedEvidence(first: Finding, findings: readonly Finding[]): string[] {
  const whole = findings.filter(({ omitted }) => !omitted);
  return first.evidence.flatMap((line) => {
    if (findings.every(({ evidence }) => evidence.includes(line))) return [line];
    const pattern = textPattern(line, first);
    const says = (finding: Finding): boolean => finding.evidence.some((own) => textPattern(own, finding) === pattern);
    return whole.every(says) ? [pattern] : [];
  });
}

function sharedChanges(first: Finding, findings: readonly Finding[]): Change[] {
  const all = findings.flatMap(({ changes = [] }) => changes);
  const copies = groupBy(all, stableJson);
  const isInAll = (change: Change): boolean => copies.get(stableJson(change))?.length === findings.length;
  return (first.changes ?? []).flatMap((change) => {
    if (isInAll(change)) return [change];
    return change.stamp ? [] : [changePattern(change, first)];
  });
}

/** Names the tags and stamps that `sharedChanges` leaves out, with one example. */
function stampLines(findings: readonly Finding[], shown: readonly Change[]): string[] {
  const shownPaths = new Set(shown.map(({ path }) => path));
  const stamps = findings.flatMap((finding) => {
    const own = (finding.changes ?? []).filter(({ stamp, path }) => stamp && !shownPaths.has(path));
    return own.map((change) => ({ change, path: changePattern(change, finding).path }));
  });
  return [...groupBy(stamps, ({ path }) => path)].map(([path, alike]) => {
    const example = alike.find(({ change }) => !change.hidden);
    const line = `${shortPath(path)} is new in ${alike.length} of them`;
    return example ? `${line}, such as ${changeText(example.change, MAX_VALUE_WIDTH)}.` : `${line}.`;
  });
}

/** Names the revisions that nothing runs, where that is not true of them all. */
function runStateLines(findings: readonly Finding[]): string[] {
  const notes = unique(findings.flatMap(({ evidence }) => evidence.filter(isAboutRunState)));
  return notes.flatMap((note) => {
    const names = findings.filter(({ evidence }) => evidence.includes(note)).map((one) => listName(one));
    if (names.length === findings.length) return [];
    return [`For ${shortList(names, MAX_NAMES_IN_LINE)}: ${note}`];
  });
}

function sharedAuthor(findings: readonly Finding[]): string | undefined {
  const [author, ...others] = unique(findings.map(({ by }) => by));
  return author !== undefined && others.length > 0 ? roleOf(author) : author;
}

function mergeFindings(first: Groupable, findings: readonly Groupable[]): Groupable & Pick<Entry, 'names'> {
  const names = findings.map((finding) => listName(finding));
  const fitsTitle = names.length <= MAX_NAMES_IN_TITLE;
  const title = sharedTitle(first, findings);
  const changes = sharedChanges(first, findings);
  const hasOneFix = findings.every(({ fix }) => fix === first.fix);
  const times = findings.flatMap(({ at }) => at ?? []);
  return {
    ...first,
    title: fitsTitle ? `${title}: ${names.join(', ')}` : title,
    names: fitsTitle ? [] : names,
    changes,
    evidence: [...stampLines(findings, changes), ...sharedEvidence(first, findings), ...runStateLines(findings)],
    fix: hasOneFix ? first.fix : `(for ${listName(first)}, and likewise the others) ${first.fix}`,
    by: sharedAuthor(findings),
    at: times.sort().at(-1),
    affected: undefined,
    link: undefined,
  };
}

function entryOf<F extends Groupable>(members: Group<F>): Entry<F> {
  const first = mergeCause(members[0]);
  const findings = members.map(mergeCause);
  const wording = findings.length === 1 ? { ...first, names: [] } : mergeFindings(first, findings);
  const rules = members[0].map(({ rule }) => rule);
  const places = unique(findings.flatMap((finding) => placeInFile(finding) ?? []));
  return { ...wording, members, rules, places };
}

const patternText = (change: Change, finding: Finding): string => stableJson(changePattern(change, finding));

/** The entries in the order to read them. Within one, changes of access come first, and then those that few others have. */
export function entriesOf<F extends Groupable>(findings: readonly F[]): Entry<F>[] {
  const entries = groupFindings(findings).map(entryOf);
  const patterns = entries.flatMap((entry) => (entry.changes ?? []).map((change) => patternText(change, entry)));
  const copies = groupBy(patterns, String);
  return entries.map((entry) => {
    const { changes = [] } = entry;
    const isRare = (change: Change): boolean => copies.get(patternText(change, entry))?.length === 1 && !change.stamp;
    const byRarity = groupBy(changes, isRare);
    const rare = byRarity.get(true) ?? [];
    const common = byRarity.get(false) ?? [];
    return { ...entry, changes: accessFirst([...rare, ...common]) };
  });
}
