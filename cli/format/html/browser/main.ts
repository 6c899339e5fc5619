// What a page runs in the browser: the filters, links into closed parts, the way back, and printing.
// Without it, the page shows everything.
import { all, type Filter, parseTerms, parseUpTo } from './filter';
import { show, showAll } from './view';

/** By the id of each control. A box that is not ticked has none. */
type Values = Partial<Record<string, string>>;

const controls = all<HTMLInputElement | HTMLSelectElement>('#filters :is(input, select)');
const isBox = (control: Element): control is HTMLInputElement => control.matches('[type=checkbox]');

function readControls(): Values {
  const filled = controls.filter((control) => (isBox(control) ? control.checked : control.value.trim() !== ''));
  return Object.fromEntries(filled.map(({ id, value }) => [id, value]));
}

function setControls(values: Values): void {
  for (const control of controls) {
    if (isBox(control)) control.checked = control.id in values;
    else control.value = values[control.id] ?? '';
    // The file may have been written again since, without that account.
    if (control instanceof HTMLSelectElement && control.selectedIndex === -1) control.value = '';
  }
}

function filterOf({ name = '', severity, account, time, deploys }: Values): Filter {
  const end = Number(document.getElementById('time')?.dataset.end);
  const upTo = time === undefined ? undefined : parseUpTo(time.trim(), end);
  return { terms: parseTerms(name), severity, account, upTo, hidesDeploys: deploys !== undefined };
}

/** Each entry of the tab's history keeps its own filter. The browser's copy of a form may lack what was typed last. */
function applyFilter(): void {
  const values = readControls();
  show(filterOf(values));
  history.replaceState(values, '');
}

/** A link may lead to something that is beyond the end of a short list, or closed. */
function reveal(target: HTMLElement | null): void {
  if (target?.matches('.past-limit')) showAll(target);
  for (let outer = target?.closest('details'); outer; outer = outer.parentElement?.closest('details')) {
    outer.open = true;
  }
}

/** On loading, on following a link within the page, and on going back or forward. */
function arrive(): void {
  const saved = history.state as Values | null;
  if (saved) setControls(saved);
  applyFilter();
  const target = document.getElementById(location.hash.slice(1));
  // The filter gives way only in a new entry of the history, so going back finds it again.
  if (!saved && target?.closest('[hidden]')) {
    setControls({});
    applyFilter();
  }
  reveal(target);
  if (!saved) target?.scrollIntoView();
}

/** The button goes away, so the keyboard's place moves to the first thing that it brought. */
function showMore(button: Element): void {
  const next = button.parentElement?.querySelector<HTMLElement>('.past-limit:not([hidden])');
  showAll(button);
  next?.setAttribute('tabindex', '-1');
  next?.focus({ preventScroll: true });
}

function onClick({ target }: MouseEvent): void {
  if (!(target instanceof Element)) return;
  const href = target.closest('a[href^="#"]')?.getAttribute('href');
  if (href) reveal(document.getElementById(href.slice(1)));
  if (target.matches('[data-limit] > button')) showMore(target);
}

let openedForPrint: HTMLDetailsElement[] = [];
addEventListener('beforeprint', () => {
  openedForPrint = all<HTMLDetailsElement>('details:not([open], .general)');
  for (const details of openedForPrint) details.open = true;
});
addEventListener('afterprint', () => {
  for (const details of openedForPrint) details.open = false;
});

const form = document.getElementById('filters');
if (form) {
  form.hidden = false;
  form.addEventListener('input', applyFilter);
  form.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('click', onClick);
  addEventListener('popstate', arrive);
  // The filters stay at the top of the screen, and must not cover the time axis or what a link leads to.
  const noteHeight = (): void => document.documentElement.style.setProperty('--filters', `${form.offsetHeight}px`);
  new ResizeObserver(noteHeight).observe(form);
  arrive();
}
