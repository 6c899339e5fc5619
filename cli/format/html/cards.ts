// A card for each entry of findings. One that speaks for several comes with a card for each, for a filter to show instead.
import type { Finding } from '../../../core/findings/finding';
import { kindInWords } from '../../../core/launcher/launcher';
import { isOutage } from '../../../core/task/outage';
import { groupBy, unique } from '../../../core/util/collections';
import { printable } from '../../../core/util/words';
import { changeRows } from '../../../core/wording/changes';
import { entriesOf, type Entry } from '../../../core/wording/entry';
import {
  attribution,
  fixLines,
  inReadingOrder,
  labelOf,
  scopeText,
  sentenceLines,
  titleText,
} from '../../../core/wording/finding';
import { listName } from '../../../core/wording/subject';
import { labelText, needsNoFix } from '../shared/summary';
import { namesOf, needsAttention } from './families';
import {
  type Content,
  facts,
  filteredBy,
  type FilterKeys,
  general,
  type Markup,
  markup,
  paragraphs,
  rowList,
  tag,
} from './markup';

/** The id of the element that shows a finding's family, if the page has one. */
type TimelineOf = (finding: Finding) => string | undefined;

/** A longer list of names starts closed. */
const MAX_NAMES_SHOWN = 24;
/** Large groups come last, but a short list must not cut off a change to so many. */
const LARGE_GROUP = 10;

export const findingsOf = ({ members }: Entry): Finding[] => members.flat();

export const isBroken = (finding: Finding): boolean => isOutage(finding) && needsAttention(finding);

/** The tile that counts it. Findings on one card may differ in severity, and each counts as what it is. */
export const tileOf = (finding: Finding): string => (needsAttention(finding) ? finding.severity : 'other');

/** Launchers of several families need the same thing, such as a secret. */
const isShared = ({ family, affected = [] }: Finding): boolean => family === undefined && affected.length > 1;

function filterKeysOf(entry: Entry): FilterKeys {
  const findings = findingsOf(entry);
  const { subject, account } = entry;
  // What could not be read may concern any family, and so may a thing whose families are not listed.
  const mayConcernAny = subject.type === 'scope' || (isShared(entry) && !entry.families);
  return {
    names: mayConcernAny ? [] : findings.flatMap(namesOf),
    account,
    revision: subject.type === 'revision' ? subject.revision : undefined,
    severities: unique(findings.map(labelOf)),
    counts: findings.flatMap((finding) => ['findings', tileOf(finding), ...(isBroken(finding) ? ['broken'] : [])]),
  };
}

function link(id: string | undefined, text: string): Markup {
  return id === undefined ? markup`${printable(text)}` : markup`<a href="#${id}">${printable(text)}</a>`;
}

function memberList({ members }: Entry, timelineOf: TimelineOf): Content {
  if (members.length === 1) return undefined;
  const items = members.map(([finding]) => markup`<li>${link(timelineOf(finding), listName(finding))}</li>`);
  const list = markup`<ul class="names">${items}</ul>`;
  if (members.length <= MAX_NAMES_SHOWN) return list;
  return markup`<details class="fold"><summary>Their ${members.length} names</summary>${list}</details>`;
}

/** Who needs a shared thing. Each is filtered by its own name. */
function userList(entry: Entry): Markup {
  const { families = [], affected = [] } = entry;
  const users = [
    ...families.map((name) => ({ name, noun: 'family' })),
    ...affected.map(({ name, kind }) => ({ name, noun: kindInWords(kind) })),
  ];
  const items = users.map(
    ({ name, noun }) => markup`<li ${filteredBy({ names: [name] })}>${noun} ${printable(name)}</li>`,
  );
  return markup`<ul class="names users">${items}</ul>`;
}

function aboutLine(entry: Entry, timelineOf: TimelineOf): Markup {
  const timeline = entry.members.length === 1 ? timelineOf(entry) : undefined;
  const toTimeline = timeline !== undefined && link(timeline, `timeline of ${entry.family ?? ''}`);
  const toConsole = entry.link !== undefined && markup`<a href="${entry.link}" rel="noreferrer">AWS console</a>`;
  return facts(...entry.rules, attribution(entry), scopeText(entry), ...entry.places, toTimeline, toConsole);
}

/** One for each severity that the card holds, since the tiles count them apart. */
function tags(entry: Entry): Markup[] {
  const [own = '', ...others] = unique([entry, ...findingsOf(entry)].map(labelOf));
  return [tag(own, labelText(entry)), ...others.map((label) => tag(label, `+ ${label}`))];
}

function cardBody(entry: Entry, timelineOf: TimelineOf, names: Content): Markup {
  const fix = needsNoFix(entry) ? [] : fixLines(entry, Infinity).map((line) => markup`<div>${line}</div>`);
  const said = paragraphs(sentenceLines(entry, Infinity));
  const sentences = entry.subject.type === 'scope' ? general('What this leaves out', said) : said;
  const details = inReadingOrder(entry, markup`${rowList(changeRows(entry.changes ?? []))}`, markup`${sentences}`);
  return markup`<h3>${tags(entry)} ${titleText(entry)}</h3>
<p>${aboutLine(entry, timelineOf)}</p>${names}
${details}
${fix.length > 0 && markup`<div class="fix">${fix}</div>`}`;
}

function ownCard(entry: Entry, timelineOf: TimelineOf, isHidden: boolean): Markup {
  const body = isShared(entry)
    ? cardBody({ ...entry, affected: [] }, timelineOf, userList(entry))
    : cardBody(entry, timelineOf, memberList(entry, timelineOf));
  return markup`<article class="card ${labelOf(entry)}" ${filteredBy(filterKeysOf(entry))} ${isHidden && 'hidden'}>${body}</article>`;
}

/** A missing reference and the outages that it explains are one cause, but may be of several families. */
function ownEntries({ members }: Entry): Entry[] {
  const parts = members.flatMap((cause) => [...groupBy(cause, ({ family }) => family).values()]);
  return parts.flatMap((findings) => entriesOf(findings));
}

export function entryCard(entry: Entry, timelineOf: TimelineOf): Markup {
  const own = ownEntries(entry);
  if (own.length === 1 && !isShared(entry)) return ownCard(entry, timelineOf, false);
  const isLarge = entry.members.length >= LARGE_GROUP;
  const body = cardBody(entry, timelineOf, memberList(entry, timelineOf));
  return markup`<div class="alike"><article class="card whole ${labelOf(entry)}" ${isLarge && 'data-large'}>${body}</article>
${own.map((one) => ownCard(one, timelineOf, true))}</div>`;
}
