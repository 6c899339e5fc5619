// Makes the headline, the tiles and the line under the filters count only what passes them.
import { all, type Filter, FILTERED, type Passing, words } from './filter';

/** What one and several of each kind are called. */
const NOUNS = {
  broken: ['outage now', 'outages now'],
  findings: ['finding', 'findings'],
  failures: ['failure', 'failures'],
  changes: ['change', 'changes'],
  review: ['change to review', 'changes to review'],
  unjudged: ['unjudged resource', 'unjudged resources'],
  families: ['family', 'families'],
} as const;

type Kind = keyof typeof NOUNS;

const IN_HEADLINE: readonly Kind[] = ['broken', 'findings', 'failures', 'changes', 'review', 'unjudged'];
const IN_STATUS: readonly Kind[] = ['findings', 'failures', 'changes', 'review', 'unjudged', 'families'];

const inWords = (count: number, kind: Kind): string => `${count} ${NOUNS[kind][count === 1 ? 0 : 1]}`;

/** An element comes once for each thing of that kind that it holds. */
function holders(kind: string, elements: Iterable<HTMLElement>): HTMLElement[] {
  return [...elements].flatMap((element) =>
    words(element.dataset.counts)
      .filter((counted) => counted === kind)
      .map(() => element),
  );
}

interface Headline {
  readonly text: string;
  /** A `Tone` of page.ts. */
  readonly tone: string;
}

const heading = document.querySelector('h1');
const wholeHeadline: Headline = { text: heading?.textContent ?? '', tone: heading?.className ?? '' };

/** It is never an all-clear, and what could not be read may concern any team. */
function filteredHeadline(passing: Passing): Headline {
  const count = (kind: string): number => holders(kind, passing).length;
  const found = IN_HEADLINE.filter((kind) => count(kind) > 0).map((kind) => `${inWords(count(kind), kind)}.`);
  if (found.length === 0) found.push(count('families') > 0 ? 'no findings.' : 'nothing on this page matches.');
  const text = `Filtered: ${found.join(' ')} ${heading?.dataset.period ?? ''}`.trim();

  if (wholeHeadline.tone === 'incomplete') {
    return { text: `${text} INCOMPLETE: something could not be read, so there may be more.`, tone: 'incomplete' };
  }
  if (count('critical') > 0) return { text, tone: 'critical' };
  return { text, tone: count('warning') + count('unjudged') > 0 ? 'warning' : 'neutral' };
}

function showHeadline({ text, tone }: Headline): void {
  if (!heading) return;
  heading.textContent = text;
  heading.className = tone;
  // A printout has the title on each sheet.
  document.title = `drift-watch: ${text}`;
}

/** A tile leads to what it counts. With nothing to count, it is no link. */
function updateTile(tile: HTMLElement, passing: Passing): void {
  const { tile: kind = '' } = tile.dataset;
  const held = holders(kind, passing);
  for (const count of all('b', tile)) count.textContent = String(held.length);
  // A critical card may hold a warning too, but the warnings' own section is the better place.
  const first = held.find((one) => kind === 'warning' && one.closest('#warning')) ?? held[0];
  // A failure lies among the changes, perhaps far down.
  const place = kind === 'failures' ? first : first?.closest('section');
  if (place) tile.setAttribute('href', `#${place.id}`);
  else tile.removeAttribute('href');
}

function statusText(passing: Passing, everything: readonly HTMLElement[], { upTo }: Filter): string {
  if (Number.isNaN(upTo)) return 'That is not a time. Give one such as 21:19 or 2026-03-02 21:19.';
  const parts = IN_STATUS.flatMap((kind) => {
    const total = holders(kind, everything).length;
    return total > 0 ? `${holders(kind, passing).length} of ${inWords(total, kind)}` : [];
  });
  if (parts.length === 0) return '';
  const end = upTo === undefined ? '' : `, up to ${new Date(upTo).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
  return `Showing ${new Intl.ListFormat('en-GB').format(parts)}${end}.`;
}

export function updateCounts(passing: Passing, filter: Filter): void {
  const everything = all(FILTERED);
  showHeadline(passing.size === everything.length ? wholeHeadline : filteredHeadline(passing));
  for (const tile of all('[data-tile]')) updateTile(tile, passing);
  for (const status of all('#count')) status.textContent = statusText(passing, everything, filter);
}
