// For a pull-request comment or a job summary. Users' text goes only into code, where nothing links, mentions or renders.
import { type Diff, noise } from '../../core/definition/diff/diff';
import type { Rule } from '../../core/engine/rule';
import type { Report } from '../../core/findings/report';
import type { History } from '../../core/journal/history';
import { scopeName } from '../../core/util/arn';
import { largestFit } from '../../core/util/collections';
import { clip, firstLines, printable } from '../../core/util/words';
import { changeLines } from '../../core/wording/changes';
import { entriesOf, type Entry } from '../../core/wording/entry';
import {
  attribution,
  detailLines,
  fixLines,
  labelOf,
  nameLines,
  scopeText,
  titleText,
} from '../../core/wording/finding';
import { healthHeadline, healthLines } from './shared/family-health';
import { changeRemarks, differenceRows, ignoredRows, remarkLines, rowLines, unjudgedRemarks } from './shared/remarks';
import { diffHeadline, entryKind, entryName, entryUse, labelText, noteLines, verdictLine } from './shared/summary';
import { ruleFacts, ruleSections } from './text';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_CHARACTERS = 60_000;
const MAX_LINES = 60;
const MAX_LINE_LENGTH = 500;
const MARKS = { critical: '🔴', warning: '🟠', info: '🔵', muted: '🔇' } as const;
const PREEXISTING_MARK = '⚪';

/** A run of backticks that is longer than any in the text. */
function fenceFor(text: string, minLength: number): string {
  let length = minLength;
  for (const run of text.match(/`+/g) ?? []) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = text.includes('`') ? ' ' : '';
  return `${fence}${pad}${text}${pad}${fence}`;
}

/** Plain words stay prose; any other becomes code. */
const prose = (text: string): string =>
  printable(text).replace(/\S+/g, (word) =>
    /^["(]?[\p{L}\d][\p{L}\d'-]*[")]?[.,:;]?$/u.test(word) ? word : code(word),
  );

function block(lines: readonly string[]): string[] {
  const text = lines.join('\n');
  return lines.length > 0 ? [`${fenceFor(text, 3)}text\n${text}\n${fenceFor(text, 3)}`] : [];
}

const shortened = (lines: readonly string[]): string[] =>
  firstLines(lines, MAX_LINES).map((line) => clip(line, MAX_LINE_LENGTH));

function entrySection(entry: Entry): string {
  const { rules, places, link } = entry;

  const facts = [...rules, attribution(entry), scopeText(entry), ...shortened(places)];

  const about = [
    `**${labelText(entry)}**`,
    ...facts.map((fact) => fact && code(fact)),
    link && `[AWS console](${link})`,
  ];
  return [
    `### ${entry.preexisting ? PREEXISTING_MARK : MARKS[labelOf(entry)]} ${prose(titleText(entry))}`,
    about.filter(Boolean).join(' · '),
    ...block([nameLines(entry), detailLines(entry), fixLines(entry)].flatMap(shortened)),
  ].join('\n\n');
}

export function reportMarkdown(report: Report): string {
  const sections = [
    ...entriesOf(report.findings).map(entrySection),
    ...unjudgedRemarks(report).map(({ title, lines }) =>
      [`### Not judged: ${prose(title)}`, ...block(shortened(lines))].join('\n\n'),
    ),
    ...changeRemarks(report).map((remark) =>
      [`### ${prose(remark.title)}`, ...block(shortened(remarkLines(remark)))].join('\n\n'),
    ),
  ];
  const notes = shortened(noteLines(report))
    .map((note) => `- ${prose(note)}`)
    .join('\n');
  const room = MAX_CHARACTERS - notes.length;
  const fits = (count: number): boolean => sections.slice(0, count).join('\n\n').length <= room;
  const shown = sections.slice(0, largestFit(sections.length, fits));
  const rest = sections.length - shown.length;
  return [
    `## drift-watch: ${verdictLine(report)}`,
    ...shown,
    ...(rest > 0 ? [`**And ${rest} more**, left out to fit a comment. Use another --format to see them all.`] : []),
    notes,
  ].join('\n\n');
}

export function diffMarkdown(diff: Diff): string {
  const ignored = block(rowLines(ignoredRows(noise(diff))));
  return [
    `**${diffHeadline(diff)}**`,
    ...block(rowLines(differenceRows(diff))),
    ...(ignored.length > 0 ? ['Ignored differences:', ...ignored] : []),
  ].join('\n\n');
}

export function historyMarkdown(history: History): string {
  const entries = history.entries.flatMap((entry) => {
    const facts = [
      `**${code(entryName(entry))} ${entryKind(entry)}**`,
      (entry.by ?? entry.at) && code(attribution(entry)),
      entry.usedBy.length > 0 && `in use: ${code(entryUse(entry))}`,
    ];
    return [facts.filter(Boolean).join(' · '), ...block(changeLines(entry.changes))];
  });
  return [
    `## ${code(history.family)} in ${code(scopeName(history))}`,
    `**${healthHeadline(history)}**`,
    ...entriesOf(history.health.outages).map(entrySection),
    ...block(healthLines(history.health)),
    '### Revisions',
    ...entries,
    ...history.notes.map(prose),
  ].join('\n\n');
}

export const ruleMarkdown = (rule: Rule): string =>
  [
    `## ${rule.id}`,
    ruleFacts(rule),
    ruleSections(rule)
      .map(([heading, text]) => `- **${heading}.** ${text}`)
      .join('\n'),
  ].join('\n\n');
