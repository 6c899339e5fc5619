// Makes the page show what passes a filter: its cards, its lanes and its short lists.
import { updateCounts } from './counts';
import { all, type Filter, FILTERED, passes, type Passing } from './filter';

/** What a section or a short list is made of. */
const SHOWN_ITEM = `:is(${FILTERED}, .whole):not(li, [hidden])`;
const FEW_FAMILIES = 3;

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

export function show(filter: Filter): void {
  const filtered = all(FILTERED);
  const passing = new Set(filtered.filter(({ dataset }) => passes(dataset, filter)));
  for (const element of filtered) element.hidden = !passing.has(element);
  chooseCards(passing);
  arrangeLanes(passing);
  for (const group of all('[data-group]')) group.hidden = !group.querySelector(SHOWN_ITEM);
  all('[data-limit]').forEach(shorten);
  openMatches(filter);
  for (const part of all<HTMLDetailsElement>('.general')) part.open = filter.terms.length === 0 && !filter.account;
  updateCounts(passing, filter);
}
