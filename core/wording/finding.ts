// The wording of a finding that every format shares. All of it is printable text, for each format to escape its own way.
import { type Finding, isResolved, type Location, type Severity } from '../findings/finding';
import { kindInWords } from '../launcher/launcher';
import type { Affected } from '../launcher/usage';
import { isOutage } from '../task/outage';
import {
  isPerson,
  type NamedScope,
  nameInArn,
  parseReference,
  personName,
  principalName,
  roleOf,
  scopeName,
} from '../util/arn';
import { ago, timestamp } from '../util/time';
import { firstLines, joinInLines, printable, shortDigests, shortList } from '../util/words';
import { changeLines } from './changes';
import type { Entry } from './entry';
import { type Differences, MAX_MEMBERS_IN_MESSAGE, memberLines } from './members';

const MAX_AFFECTED_SHOWN = 5;
const NAMES_WIDTH = 100;

export const labelOf = ({ muted, severity }: Finding): Severity | 'muted' => (muted ? 'muted' : severity);

/** `production (111122223333/us-east-1)`, or nothing for a file that names no scope. */
export function scopeText({ account, accountName, region }: Partial<NamedScope>): string {
  if (!account || !region) return '';
  const scope = scopeName({ account, region });
  return printable(accountName === undefined ? scope : `${accountName} (${scope})`);
}

/** A run's number, a time or a random id. */
const GENERATED_SESSION = /\d.*\d|\b\d\b|[\da-f]{7}/;

/** A person's name, or a role's. A session's name follows the role's, if someone chose it: `ops/on-call`. */
export function authorName(arn: string): string {
  if (isPerson(arn)) return personName(arn);
  const session = nameInArn(arn);
  const isChosen = session.includes('@') || !GENERATED_SESSION.test(session);
  return arn.includes(':assumed-role/') && isChosen ? principalName(arn) : roleOf(arn);
}

/** Who and when. Without `now`, the time is given in full: a page or a comment may be read days later. */
export function attribution({ by, at }: Pick<Finding, 'by' | 'at'>, now?: number): string {
  const parts: string[] = [];
  if (by) parts.push(authorName(by));
  if (at) parts.push(now === undefined ? timestamp(at) : ago(at, now));
  return printable(parts.join(', '));
}

/** Each launcher's revision is given unless it is `own`. */
function affectedList(affected: readonly Affected[], own: number): string {
  const names = affected.map(({ kind, name, revision }) => {
    const launcher = `${kindInWords(kind)} ${name}`;
    if (revision === own) return launcher;
    return `${launcher} (${revision === 'newest' ? revision : `:${revision}`})`;
  });
  return shortList(names, MAX_AFFECTED_SHOWN);
}

/** A reader takes it that a family is run by the service of its name, and the outage of a job names its launcher. */
function goesWithoutSaying(finding: Finding, own: number): boolean {
  const [first, ...others] = finding.affected ?? [];
  if (!first) return true;
  if (others.length > 0 || (first.revision !== own && first.revision !== 'newest')) return false;
  return first.kind === 'service' ? first.name === finding.family : isOutage(finding);
}

/** The title names a single launcher, and counts several. */
export function neededByLines(affected: readonly Affected[]): string[] {
  const names = affected.map(({ kind, name }) => `${kindInWords(kind)} ${name}`);
  return names.length > 1 ? [`Needed by ${shortList(names, MAX_AFFECTED_SHOWN)}.`] : [];
}

/** Of the launchers of a revision, those that are moving to it and those that are pinned to an older one are named apart. */
function affectedLines(finding: Finding): string[] {
  const { affected = [], resource } = finding;
  if (finding.subject.type === 'reference') return neededByLines(affected);
  const own = parseReference(resource)?.revision ?? 0;
  if (goesWithoutSaying(finding, own)) return [];

  const isOlder = ({ revision }: Affected): boolean => revision !== 'newest' && revision < own;
  const hasOlderTasks = (one: Affected): boolean =>
    affected.some((other) => other.resource === one.resource && isOlder(other));
  const rolling = affected.filter((one) => one.kind === 'service' && one.revision === own && hasOlderTasks(one));
  const settled = affected.filter((one) => !rolling.some((service) => service.resource === one.resource));
  const parts: [opening: string, launchers: Affected[]][] = [
    ['Rolling out to', rolling],
    ['Run by', settled.filter((one) => !isOlder(one))],
    ['Still on an older revision:', settled.filter(isOlder)],
  ];
  const sentences = parts.flatMap(([opening, some]) =>
    some.length > 0 ? `${opening} ${affectedList(some, own)}.` : [],
  );
  return [sentences.join(' ')];
}

function mutedLine({ until, reason }: NonNullable<Finding['muted']>): string {
  let line = 'Muted';
  if (until) line += ` until ${until}`;
  if (reason) line += `: ${reason}`;
  return `${line}.`;
}

export const titleText = ({ title }: Finding): string => printable(shortDigests(title));

/** The subjects of an entry that stands for many: at most `maxNames`, and then a count of the others. */
export function nameList({ names }: Entry, maxNames = Infinity): string[] {
  const shown = names.slice(0, maxNames).map(printable);
  return names.length > shown.length ? [...shown, `and ${names.length - shown.length} more`] : shown;
}

/** A finding, or an entry whose members may differ. */
type Worded = Finding & Partial<Differences>;

/** What a finding says beyond its changes. Of a group, that includes what its first `maxMembers` do not share. */
export function sentenceLines(finding: Worded, maxMembers = MAX_MEMBERS_IN_MESSAGE): string[] {
  const { evidence, ownFacts = [], omitted, muted, preexisting } = finding;
  const facts = [...evidence, ...memberLines(ownFacts, maxMembers)];
  const context = facts.join(' ');
  const sentences = [...facts.map((line) => shortDigests(line, context)), ...affectedLines(finding)];
  if (omitted) sentences.push(`and ${omitted} more, left out for size; drift-watch scan or diff shows all.`);
  if (preexisting) sentences.push('It was there before this change, so it does not fail the check.');
  if (muted) sentences.push(mutedLine(muted));
  return sentences.map(printable);
}

/** In an outage, how bad it is comes before the change behind it. */
export function inReadingOrder<T>(finding: Finding, changes: T, sentences: T): T[] {
  return isOutage(finding) ? [sentences, changes] : [changes, sentences];
}

export function detailLines(finding: Worded, maxMembers?: number): string[] {
  return inReadingOrder(finding, changeLines(finding.changes ?? []), sentenceLines(finding, maxMembers)).flat();
}

/** None for a finding that has no advice to give. Of a group, its first `maxMembers` each get their own. */
export function fixLines({ fix, ownFixes = [] }: Worded, maxMembers = MAX_MEMBERS_IN_MESSAGE): string[] {
  const lines = [...(fix === '' ? [] : fix.split('\n')), ...memberLines(ownFixes, maxMembers)];
  return lines.map((line, index) => (index === 0 ? 'Fix: ' : '     ') + printable(line));
}

export const nameLines = (entry: Entry, maxNames?: number): string[] =>
  joinInLines(nameList(entry, maxNames), NAMES_WIDTH);

export function placeInSource({ file, line, root }: Location, resource: string): string {
  return printable(`${file}:${line}: ${resource}${root === undefined ? '' : ` in ${root}`}`);
}

/** The file, and the address in it unless that is the subject's name. */
export function placeInFile({ file, resource, subject, location }: Finding): string | undefined {
  if (location) return placeInSource(location, resource);
  if (!file) return undefined;
  const isAddress = !resource.startsWith('arn:') && !resource.startsWith(file);
  if (isAddress && subject.name !== resource) return printable(`${file}: ${resource}`);
  return printable(file);
}

/** JSON lists them all. */
export const MAX_PLACES = 10;

/** Colours for the parts of a finding. */
export interface Paint {
  readonly label: (text: string) => string;
  readonly strong: (text: string) => string;
  readonly faint: (text: string) => string;
}

const PLAIN: Paint = { label: String, strong: String, faint: String };
const INDENT = ' '.repeat(10);

export interface TextOptions {
  readonly now: number;
  readonly paint?: Paint;
  readonly maxNames?: number;
  /** How many members of a group get their own lines. */
  readonly maxMembers?: number;
  readonly lastLine?: string;
  /** Leaves out the fix, the link and the last line. */
  readonly isBrief?: boolean;
}

function headline(entry: Entry, { now, paint = PLAIN }: TextOptions): string {
  const label = isResolved(entry) ? 'resolved' : labelOf(entry);
  const parts = [paint.label(label.toUpperCase().padEnd(8)), paint.strong(titleText(entry))];
  const whoAndWhen = attribution(entry, now);
  if (whoAndWhen && !isResolved(entry)) parts.push(`(${whoAndWhen})`);
  parts.push(paint.faint(`[${entry.rules.join(', ')}]`));
  return parts.join('  ');
}

/** An entry for the terminal and for email. */
export function entryText(entry: Entry, options: TextOptions): string {
  const { paint = PLAIN, maxNames, maxMembers, lastLine, isBrief } = options;
  const body = [...nameLines(entry, maxNames), ...detailLines(entry, maxMembers)];
  if (!isBrief) {
    body.push(...fixLines(entry, maxMembers), ...firstLines(entry.places, MAX_PLACES).map(paint.faint));
    if (entry.link) body.push(paint.faint(printable(entry.link)));
    if (lastLine !== undefined) body.push(...lastLine.split('\n'));
  }
  return [headline(entry, options), ...body.map((line) => INDENT + line)].join('\n');
}
