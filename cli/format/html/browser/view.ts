// Makes the page show what passes a filter: its cards, its lanes, its short lists and its counts.
import { type Filter, passes, words } from './filter';

export const all = <E extends Element = HTMLElement>(selector: string, root: ParentNode = document): E[] => [
  ...root.querySelectorAll<E>(selector),
];

const FILTERED = '[data-names]';
/** What a section or a short list is made of. */
const SHOWN_ITEM = `:is(${FILTERED}, .whole):not(li, [hidden])`;
const FEW_FAMILIES = 3;
/** What the line under the filters counts, and what it calls one and several of each. */
const NOUNS = {
  findings: ['finding', 'findings'],
  failures: ['failure', 'failures'],
  changes: ['change', 'changes'],
  review: ['change to review', 'changes to review'],
  unjudged: ['unjudged resource', 'unjudged resources'],
  families: ['family', 'families'],
} as const;

type Passing = ReadonlySet<HTMLElement>;

/** A card that speaks for several is shown only if all pass. Otherwise each that passes has a card of its own. */
function chooseCards(passing: Passing): void {
  for (const group of all('.alike')) {
    const isWhole = all(FILTERED, group).every((part) => passing.has(part));
    for (const card of all('.card', group)) {
      card.hidden = card.matches('.whole') ? !isWhole : isWhole || !passing.has(card);
    }
  }
}

/** A mark is shown with its card, and a lane with any of its marks. Failing lanes come first, and then the latest changed. */
function arrangeLanes(passing: Set<HTMLElement>): void {
  const lanes = all(`.lane${FILTERED}`).map((lane) => {
    const cards = all<SVGElement>('.mark', lane).flatMap((mark) => {
      const card = document.getElementById(mark.getAttribute('href')?.slice(1) ?? '');
      const isShown = card !== null && passing.has(card);
      mark.toggleAttribute('hidden', !isShown);
      return isShown ? [card] : [];
    });
    lane.hidden = cards.length === 0;
    if (lane.hidden) passing.delete(lane);
    const latest = cards.reduce((time, card) => Math.max(time, Number(card.dataset.time)), 0);
    return { lane, latest, failing: Number(cards.some((card) => card.matches('.failure'))) };
  });
  lanes.sort((a, b) => b.failing - a.failing || b.latest - a.latest);
  lanes[0]?.lane.parentElement?.prepend(...lanes.map(({ lane }) => lane));
}

function shorten(list: HTMLElement): void {
  const shown = all(`${SHOWN_ITEM}:not([data-large])`, list);
  const limit = Number(list.dataset.limit);
  shown.forEach((item, index) => item.classList.toggle('past-limit', index >= limit));
  for (const button of all(':scope > button', list)) {
    button.hidden = shown.length <= limit;
    button.textContent = `Show ${shown.length - limit} more`;
  }
}

/** Shows the rest of the short list that this element is in. */
export function showAll(element: Element): void {
  const list = element.closest<HTMLElement>('[data-limit]');
  if (!list) return;
  list.dataset.limit = 'Infinity';
  shorten(list);
}

/** What was opened for one filter is closed again for the next. */
let openedForFilter: HTMLDetailsElement[] = [];

function openMatches({ terms, severity, account }: Filter): void {
  for (const details of openedForFilter) details.open = false;
  const families = terms.length > 0 ? all<HTMLDetailsElement>('.family:not([hidden])') : [];
  const few = families.length <= FEW_FAMILIES ? families : [];
  const isNamed = (step: HTMLElement): boolean =>
    terms.some(({ revision }) => revision === Number(step.dataset.revision));
  const steps = few.flatMap((family) => all<HTMLDetailsElement>('.step', family)).filter(isNamed);
  const folds = terms.length > 0 || severity || account ? all<HTMLDetailsElement>('.fold') : [];
  openedForFilter = [...folds, ...few, ...steps].filter((details) => !details.open);
  for (const details of openedForFilter) details.open = true;
}

/** An element comes once for each thing of that kind that it holds. */
function holders(kind: string, elements: Iterable<HTMLElement>): HTMLElement[] {
  return [...elements].flatMap((element) =>
    words(element.dataset.counts)
      .filter((counted) => counted === kind)
      .map(() => element),
  );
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

function countText(passing: Passing, { upTo }: Filter): string {
  if (Number.isNaN(upTo)) return 'That is not a time. Give one such as 21:19 or 2026-03-02 21:19.';
  const everything = all(FILTERED);
  const parts = Object.entries(NOUNS).flatMap(([noun, [one, several]]) => {
    const total = holders(noun, everything).length;
    return total > 0 ? `${holders(noun, passing).length} of ${total} ${total === 1 ? one : several}` : [];
  });
  if (parts.length === 0) return '';
  const end = upTo === undefined ? '' : `, up to ${new Date(upTo).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
  return `Showing ${new Intl.ListFormat('en-GB').format(parts)}${end}.`;
}

export function show(filter: Filter): void {
  const filtered = all(FILTERED);
  const passing = new Set(filtered.filter(({ dataset }) => passes(dataset, filter)));
  for (const element of filtered) element.hidden = !passing.has(element);
  chooseCards(passing);
  arrangeLanes(passing);
  for (const group of all('[data-group]')) group.hidden = !group.querySelector(SHOWN_ITEM);
  all('[data-limit]').forEach(shorten);
  openMatches(filter);
  // They are about the whole account, and may name anybody's services.
  for (const notes of all<HTMLDetailsElement>('#notes')) notes.open = filter.terms.length === 0 && !filter.account;
  for (const tile of all('[data-tile]')) updateTile(tile, passing);
  for (const status of all('#count')) status.textContent = countText(passing, filter);
}
