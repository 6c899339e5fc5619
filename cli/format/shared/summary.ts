// What text, Markdown and HTML all say about a report, a diff or a history. Everything returned is printable.
import { type Diff, ignoredBySetting } from '../../../core/definition/diff/diff';
import { type Finding, SEVERITIES } from '../../../core/findings/finding';
import { countUndecided, type Report } from '../../../core/findings/report';
import type { ChangeList } from '../../../core/journal/changes';
import type { HistoryEntry } from '../../../core/journal/history';
import { kindInWords } from '../../../core/launcher/launcher';
import type { Comparison, ComparisonKind } from '../../../core/revision/step';
import { groupBy, unique } from '../../../core/util/collections';
import { timestamp } from '../../../core/util/time';
import { plural, printable } from '../../../core/util/words';
import { labelOf, scopeText } from '../../../core/wording/finding';

export const KIND_NAMES: Readonly<Record<ComparisonKind | 'first', string>> = {
  change: 'change',
  revert: 'revert',
  deploy: 'deploy',
  noop: 'no-op',
  ignored: 'ignored',
  unknown: 'cannot tell',
  first: 'first',
};

export const PREEXISTING = 'from before the change';

/** `warning`, or `warning, from before the change`. */
export const labelText = (finding: Finding): string =>
  finding.preexisting ? `${labelOf(finding)}, ${PREEXISTING}` : labelOf(finding);

/** A change that is only info needs no advice on undoing it. */
export const needsNoFix = ({ rule, severity }: Finding): boolean => rule === 'revision-changed' && severity === 'info';

function findingCounts(findings: readonly Finding[]): string {
  const byLabel = groupBy(findings, (finding) => (finding.preexisting ? PREEXISTING : labelOf(finding)));
  const labels = [...SEVERITIES.toReversed(), 'muted', PREEXISTING] as const;
  const counts = labels
    .filter((label) => byLabel.has(label))
    .map((label) => `${byLabel.get(label)?.length ?? 0} ${label}`);
  return `${plural(findings.length, 'finding')}: ${counts.join(', ')}.`;
}

/** It never says a bare "No findings" while something was left unread or unjudged. */
export function verdictLine(report: Report): string {
  const { findings, complete } = report;
  const openCount = countUndecided(report);
  let nothingFound = complete ? 'No findings.' : 'No findings in what could be read.';
  if (openCount > 0) nothingFound = 'No findings in what could be judged.';
  const sentences = [findings.length > 0 ? findingCounts(findings) : nothingFound];
  if (openCount > 0) sentences.push(`${plural(openCount, 'resource')} could not be judged in full.`);
  if (!complete) sentences.push('INCOMPLETE: something could not be read, so findings may be missing.');
  return sentences.join(' ');
}

/** `2 deploys, 1 no-op` */
export function kindCounts(comparisons: readonly Comparison[]): string {
  const counts = [...groupBy(comparisons, ({ kind }) => kind)].map(([kind, { length }]) => {
    if (kind === 'unknown') return `${length} with an unknown result`;
    return kind === 'ignored' ? `${length} ignored` : plural(length, KIND_NAMES[kind]);
  });
  return counts.join(', ');
}

export function noteLines({ comparisons, notes }: Report): string[] {
  const lines = notes.map(printable);
  if (comparisons.length === 0) return lines;
  return [...lines, `Compared ${plural(comparisons.length, 'pair')} of revisions: ${kindCounts(comparisons)}.`];
}

export function diffHeadline(diff: Diff): string {
  if (diff.changes.length > 0) return `Changed: ${plural(diff.changes.length, 'real difference')}.`;
  if (diff.unknown) return 'Cannot tell: some values are known only after apply.';
  return ignoredBySetting(diff).length > 0
    ? 'Equivalent, apart from changes that the settings ignore.'
    : 'Equivalent: both mean the same.';
}

/** `:7` for one revision, `:4-6` for a run of no-ops. */
export const entryName = ({ revisions }: HistoryEntry): string =>
  `:${unique([revisions.at(-1), revisions[0]]).join('-')}`;

export const entryKind = ({ kind, revisions }: HistoryEntry): string =>
  revisions.length > 1 ? `${revisions.length} no-ops` : KIND_NAMES[kind];

export function entryUse({ usedBy, revisions }: HistoryEntry): string {
  const users = usedBy.map(({ kind, name, revision }) => {
    const needsNumber = revisions.length > 1 && revision !== 'newest';
    return needsNumber ? `${kindInWords(kind)} ${name} (:${revision})` : `${kindInWords(kind)} ${name}`;
  });
  return printable(users.join(', '));
}

export function changesHeadline({ entries, complete, since, until }: ChangeList): string {
  const scopes = unique(entries.map(scopeText));
  const count = entries.length === 0 ? 'No changes' : plural(entries.length, 'change');
  const place = scopes.length === 1 ? ` in ${scopes.join()}` : '';
  const found = `${count} found${place} from ${timestamp(since)} to ${timestamp(until)}`;
  return complete ? `${found}.` : `INCOMPLETE: ${found}, but not everything could be seen.`;
}
