// The wording of a finding that every format shares. All of it is printable text, for each format to escape its own way.
import { principalName, type Scope, scopeName } from '../util/arn';
import type { Affected, Finding, Severity } from '../findings/finding';
import { changeLines } from './changes';
import { ago, printable, timestamp } from './words';

const AFFECTED_SHOWN = 5;

const affectedText = ({ kind, name, revision }: Affected): string =>
  `${kind} ${name} (${revision === 'newest' ? 'newest' : `:${revision}`})`;

export const labelOf = ({ muted, severity }: Finding): Severity | 'muted' => (muted ? 'muted' : severity);

/** `account/region`, or nothing for a file that names neither. */
export const scopeText = ({ account, region }: Partial<Scope>): string =>
  account && region ? scopeName({ account, region }) : '';

/** Who and when. Without `now`, the time is given in full: a page or a comment may be read days later. */
export function attribution({ by, at }: Pick<Finding, 'by' | 'at'>, now?: number): string {
  const when = at && (now === undefined ? timestamp(at) : ago(at, now));
  return printable([by && principalName(by), when].filter(Boolean).join(', '));
}

export function detailLines({ changes = [], evidence, affected = [], omitted, muted }: Finding): string[] {
  const more = affected.length > AFFECTED_SHOWN ? `, and ${affected.length - AFFECTED_SHOWN} more` : '';
  const prose = [
    ...evidence,
    ...(affected.length > 0
      ? [`Run by ${affected.slice(0, AFFECTED_SHOWN).map(affectedText).join(', ')}${more}.`]
      : []),
    ...(omitted ? [`and ${omitted} more, left out for size; drift-watch scan or diff shows all.`] : []),
    ...(muted ? [`Muted${muted.until ? ` until ${muted.until}` : ''}${muted.reason ? `: ${muted.reason}` : ''}.`] : []),
  ];
  return [...changeLines(changes), ...prose.map(printable)];
}

export const fixLines = ({ fix }: Finding): string[] =>
  fix.split('\n').map((line, index) => `${index === 0 ? 'Fix: ' : '     '}${printable(line)}`);

/** The file, and the address in it unless the title gives that. */
export function placeInFile({ file, resource, title }: Finding): string | undefined {
  const isAddress = !resource.startsWith('arn:') && !title.includes(resource);
  return file && printable(isAddress && !resource.startsWith(file) ? `${file}: ${resource}` : file);
}

export interface Paint {
  readonly label: (text: string) => string;
  readonly strong: (text: string) => string;
  readonly faint: (text: string) => string;
}

const PLAIN: Paint = { label: String, strong: String, faint: String };
const INDENT = ' '.repeat(10);

export function headline(finding: Finding, label: string, now: number, paint = PLAIN): string {
  const who = attribution(finding, now);
  return `${paint.label(label.toUpperCase().padEnd(8))}  ${paint.strong(printable(finding.title))}${who && `  (${who})`}  ${paint.faint(`[${finding.rule}]`)}`;
}

/** A finding for the terminal and for email. */
export function findingText(finding: Finding, now: number, paint = PLAIN): string {
  const where = [placeInFile(finding), finding.link].flatMap((place) => (place ? [paint.faint(printable(place))] : []));
  const body = [...detailLines(finding), ...fixLines(finding), ...where];
  return [headline(finding, labelOf(finding), now, paint), ...body.map((line) => INDENT + line)].join('\n');
}
