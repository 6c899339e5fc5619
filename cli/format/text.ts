// Reports, diffs, histories, rules and changes as text for the terminal.
import { createColors } from 'picocolors';
import { type Diff, noise } from '../../core/definition/diff/diff';
import type { Rule } from '../../core/engine/rule';
import { accessFirst } from '../../core/findings/group';
import type { Report } from '../../core/findings/report';
import type { ChangeList } from '../../core/journal/changes';
import type { JournalEntry } from '../../core/journal/entry';
import type { History } from '../../core/journal/history';
import { scopeName } from '../../core/util/arn';
import { unique } from '../../core/util/collections';
import { ago, exactTime } from '../../core/util/time';
import { firstLines, plural, printable } from '../../core/util/words';
import { changeLines, columns, shownChanges } from '../../core/wording/changes';
import { entriesOf, type Entry } from '../../core/wording/entry';
import { attribution, authorName, entryText, MAX_PLACES, type Paint, scopeText } from '../../core/wording/finding';
import { healthHeadline, healthLines } from './shared/family-health';
import { changeRemarks, differenceRows, ignoredRows, remarkLines, rowLines, unjudgedRemarks } from './shared/remarks';
import {
  changesHeadline,
  diffHeadline,
  entryKind,
  entryName,
  entryUse,
  needsNoFix,
  noteLines,
  verdictLine,
} from './shared/summary';

export interface Terminal {
  readonly colour: boolean;
  readonly now: number;
}

const indent = (lines: readonly string[], width: number): string[] => lines.map((line) => ' '.repeat(width) + line);
export const joinParagraphs = (...parts: (readonly string[])[]): string =>
  parts
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');

export function entryLines(entry: Entry, { colour, now }: Terminal, spansScopes: boolean): string[] {
  const { red, yellow, blue, bold, dim } = createColors(colour);
  const hue = entry.muted || entry.preexisting ? dim : { critical: red, warning: yellow, info: blue }[entry.severity];
  const paint: Paint = { label: (text) => bold(hue(text)), strong: bold, faint: dim };
  const isBrief = needsNoFix(entry) && !entry.muted;
  const showsScope = (spansScopes || entry.accountName !== undefined) && scopeText(entry) !== '';
  const evidence = showsScope ? [...entry.evidence, `In ${scopeText(entry)}.`] : entry.evidence;
  return [entryText({ ...entry, evidence }, { now, paint, isBrief, maxMembers: Infinity })];
}

export function reportText(report: Report, terminal: Terminal): string {
  const { bold, dim, cyan } = createColors(terminal.colour);
  const spansScopes = unique(report.findings.map(scopeText).filter(Boolean)).length > 1;
  const unjudged = unjudgedRemarks(report).map((remark) => ({
    ...remark,
    lines: firstLines(remark.lines, MAX_PLACES),
  }));
  return joinParagraphs(
    ...entriesOf(report.findings).map((entry) => entryLines(entry, terminal, spansScopes)),
    ...[...changeRemarks(report), ...unjudged].map((remark) => [
      `${cyan(remark.label.toUpperCase().padEnd(8))}  ${bold(remark.title)}`,
      ...indent(remarkLines(remark), 10),
    ]),
    [...noteLines(report).map(dim), bold(verdictLine(report))],
  );
}

export function diffText(diff: Diff, { colour }: Terminal): string {
  const { bold, dim } = createColors(colour);
  const ignored = rowLines(ignoredRows(noise(diff)));
  return joinParagraphs(
    [bold(diffHeadline(diff)), ...indent(rowLines(differenceRows(diff)), 2)],
    ignored.length > 0 ? ['Ignored differences:', ...indent(ignored, 2).map(dim)] : [],
  );
}

export function historyText(history: History, terminal: Terminal): string {
  const { bold, dim, green } = createColors(terminal.colour);
  const width = Math.max(...history.entries.map((entry) => entryName(entry).length));
  const lines = history.entries.flatMap((entry) => {
    const use = entry.usedBy.length > 0 ? green(`<- in use: ${entryUse(entry)}`) : '';
    const cells = [bold(entryName(entry).padEnd(width)), entryKind(entry).padEnd(9), dim(attribution(entry)), use];
    return [cells.join('  ').trimEnd(), ...indent(changeLines(entry.changes), width + 4)];
  });
  return joinParagraphs(
    [bold(`${printable(history.family)} in ${scopeName(history)}`), bold(healthHeadline(history))],
    ...entriesOf(history.health.outages).map((entry) => entryLines(entry, terminal, false)),
    healthLines(history.health, terminal.now),
    lines,
    history.notes.map((note) => dim(printable(note))),
  );
}

const wrap = (text: string): string[] => text.match(/\S.{0,96}(?=\s|$)|\S+/g) ?? [];

export function ruleText(rule: Rule, { colour }: Terminal): string {
  const { bold } = createColors(colour);
  return joinParagraphs(
    [bold(rule.id), ruleFacts(rule)],
    ...ruleSections(rule).map(([heading, text]) => [bold(heading), ...indent(wrap(text.replaceAll('`', '')), 2)]),
  );
}

export const ruleListText = (rules: readonly Rule[]): string =>
  joinParagraphs(columns(rules.map(({ id, kind, severity }) => [id, `${severity.padEnd(8)}  ${kind}`])), [
    'Run drift-watch rules ID for an explanation of one rule.',
  ]);

export const ruleFacts = ({ kind, severity, exceptions }: Rule): string =>
  `Kind: ${kind}. Severity: ${severity}${exceptions ? ` (${exceptions})` : ''}.`;

const howToMute = ({ id }: Rule): string =>
  `Add \`{ "rule": "${id}", "resource": "*NAME*" }\` to "mute" in the settings, or \`"${id}": "off"\` to "rules".`;

export const ruleSections = (rule: Rule): [heading: string, text: string][] => [
  ['What it means', rule.meaning],
  ['Why it matters', rule.why],
  ['How to fix it', rule.howToFix],
  ['How to mute it', howToMute(rule)],
];

export function ruleJson(rule: Rule): object {
  const { id, kind, severity, exceptions, meaning, why, howToFix } = rule;
  return { id, kind, severity, exceptions, meaning, why, mend: howToFix, mute: howToMute(rule) };
}

const MAX_CHANGES_SHOWN = 8;

function entryBlock(entry: JournalEntry, showsScope: boolean, { colour, now }: Terminal): string {
  const { bold, dim } = createColors(colour);
  const about = [ago(entry.at, now)];
  if (entry.by !== undefined) about.unshift(authorName(entry.by));
  if (showsScope) about.unshift(scopeText(entry));
  const heading = printable(`${exactTime(entry.at)}  ${entry.title}`);
  const attribution = printable(`(${about.join(', ')})`);

  const changes = accessFirst(shownChanges(entry.changes));
  const details = changeLines(changes.slice(0, MAX_CHANGES_SHOWN));
  const more = Math.max(0, changes.length - MAX_CHANGES_SHOWN) + (entry.omitted ?? 0);
  if (more > 0) details.push(`and ${plural(more, 'more change')}`);
  return [`${bold(heading)}  ${dim(attribution)}`, ...details.map((line) => `    ${line}`)].join('\n');
}

export function changeListText(list: ChangeList, terminal: Terminal): string {
  const scopes = unique(list.entries.map(scopeText));
  const blocks = list.entries.map((entry) => entryBlock(entry, scopes.length > 1, terminal));
  const summary = [changesHeadline(list), ...list.notes].map(printable).join('\n');
  // The summary comes first, so that `| head` cannot drop what was not seen.
  return [summary, ...blocks].join('\n\n');
}
