// Annotations for GitHub Actions: one workflow command a line. GitHub shows only the first ten of each level.
import { relative } from 'node:path';
import type { Location, Severity } from '../../core/findings/finding';
import { groupFindings } from '../../core/findings/group';
import type { Report } from '../../core/findings/report';
import { groupBy } from '../../core/util/collections';
import { clip, printable } from '../../core/util/words';
import { mergeCause } from '../../core/wording/entry';
import { detailLines, fixLines, placeInFile, titleText } from '../../core/wording/finding';
import { nameOf, STDIN } from '../../iac/text/text';
import { changeRemarks, remarkLines } from './shared/remarks';
import { noteLines, PREEXISTING, verdictLine } from './shared/summary';

type Level = 'error' | 'warning' | 'notice';

interface Annotation {
  readonly level: Level;
  readonly title: string;
  readonly lines: readonly string[];
  readonly place?: { readonly file?: string; readonly location?: Location };
}

const LEVELS: Readonly<Record<Severity, Level>> = { critical: 'error', warning: 'warning', info: 'notice' };
const MAX_TITLE_LENGTH = 255;
const MAX_MESSAGE_LENGTH = 4000;

const escapeMessage = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** GitHub wants a path from the repository's root, which a step's working directory need not be. */
function placeProperties({ file: input, location }: Annotation['place'] = {}): string[] {
  const file = location?.file ?? input;
  if (file === undefined || file === nameOf(STDIN)) return [];
  const path = relative(process.env.GITHUB_WORKSPACE ?? '.', file).replaceAll('\\', '/');
  const properties = [`file=${escapeProperty(printable(path))}`];
  return location ? [...properties, `line=${location.line}`] : properties;
}

function command({ level, title, lines, place }: Annotation): string {
  const properties = [...placeProperties(place), `title=${escapeProperty(clip(title, MAX_TITLE_LENGTH))}`];
  return `::${level} ${properties.join(',')}::${escapeMessage(clip(lines.join('\n'), MAX_MESSAGE_LENGTH))}`;
}

/** Each subject has its own, since each has its own line. */
function findingAnnotations({ findings }: Report): Annotation[] {
  return groupFindings(findings)
    .flat()
    .map((cause) => {
      const finding = mergeCause(cause);
      const rules = cause.map(({ rule }) => rule).join(', ');
      const level = finding.muted || finding.preexisting ? 'notice' : LEVELS[finding.severity];
      const lines = [titleText(finding), ...detailLines(finding), ...fixLines(finding), placeInFile(finding) ?? ''];
      const title = finding.preexisting ? `drift-watch: ${rules} (${PREEXISTING})` : `drift-watch: ${rules}`;
      return { level, title, lines: lines.filter(Boolean), place: finding };
    });
}

export function reportGithub(report: Report): string {
  const verdict = verdictLine(report);
  const incomplete: Annotation[] = [];
  if (!report.complete) {
    incomplete.push({ level: 'error', title: 'drift-watch: incomplete', lines: [verdict, ...noteLines(report)] });
  }
  const unjudged = report.unjudged.map((place): Annotation => {
    const lines = [printable(`${place.resource}: ${place.reason}.`)];
    return { level: 'warning', title: 'drift-watch: not judged', lines, place };
  });
  const others = changeRemarks(report).map((remark): Annotation => {
    const { label, title } = remark;
    return {
      level: label === 'unknown' ? 'warning' : 'notice',
      title: `drift-watch: ${label}`,
      lines: [title, ...remarkLines(remark)],
    };
  });

  const byLevel = groupBy([...incomplete, ...findingAnnotations(report), ...unjudged, ...others], ({ level }) => level);
  const worstFirst = Object.values(LEVELS).flatMap((level) => byLevel.get(level) ?? []);
  // Users' text is only ever inside a command's message, where the runner does not look for another command.
  const notes: Annotation = { level: 'notice', title: 'drift-watch', lines: noteLines(report) };
  const hasNotes = report.complete && notes.lines.length > 0;
  return [...worstFirst.map(command), ...(hasNotes ? [command(notes)] : []), verdict].join('\n');
}
