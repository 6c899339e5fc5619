// HTML in which users' text stays text, and the small pieces that the pages share.
import type { NamedScope } from '../../../core/util/arn';
import { unique } from '../../../core/util/collections';
import { printable } from '../../../core/util/words';
import type { TextRow } from '../../../core/wording/changes';

export class Markup {
  constructor(readonly text: string) {}
}

export type Content = string | number | undefined | false | Markup | readonly Markup[];

function render(part: Content): string {
  if (part instanceof Markup) return part.text;
  if (typeof part === 'object') return part.map(render).join('\n');
  if (part === undefined || part === false) return '';
  return String(part).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Escapes whatever is put into it, unless that is markup made the same way. */
export const markup = (strings: TemplateStringsArray, ...parts: Content[]): Markup =>
  new Markup(String.raw({ raw: strings }, ...parts.map(render)));

/** What the filters go by. A key that is left out passes its filter. */
export interface FilterKeys {
  /** Its family, and its launchers. */
  readonly names: readonly (string | undefined)[];
  readonly account?: string;
  readonly revision?: number;
  readonly severities?: readonly string[];
  /** In milliseconds since the epoch. */
  readonly time?: number;
  /** It is a plain deploy. */
  readonly plain?: true;
  /** What it adds to the tiles and to the line under the filters: a word for each thing. */
  readonly counts?: readonly string[];
}

/** The attributes of an element that is shown while it passes the filters. browser/filter.ts reads them. */
export function filteredBy({ names, ...others }: FilterKeys): Markup {
  const keys = Object.entries({ names: unique(names.filter(Boolean)), ...others });
  const attributes = keys.map(([key, value]: [string, FilterKeys[keyof FilterKeys]]) =>
    value === undefined ? '' : markup`data-${key}="${printable([value].flat().join(' '))}"`.text,
  );
  return new Markup(attributes.filter(Boolean).join(' '));
}

export const tag = (style: string, text = style): Markup => markup`<span class="tag ${style}">${text}</span>`;

/** Side by side on a wide screen, and one above the other on a phone. */
export function rowList(rows: readonly TextRow[]): Content {
  const items = rows.map(([name, value]) => markup`<dt>${printable(name)}</dt><dd>${printable(value)}</dd>`);
  return items.length > 0 && markup`<dl>${items}</dl>`;
}

export const paragraphs = (lines: readonly string[]): Markup[] => lines.map((line) => markup`<p>${line}</p>`);

/** Short facts, in one faint line. */
export const facts = (...texts: (string | false | undefined)[]): string => printable(texts.filter(Boolean).join(' · '));

/** Shows the first few of the items that pass the filters, and a button for the rest. */
export function expandableList(items: readonly Markup[], limit: number): Markup {
  return markup`<div data-limit="${limit}">${items}<button type="button" hidden></button></div>`;
}

/** It is hidden while the filters leave nothing in it. */
export function pageSection(id: string, title: string, content: Content): Markup {
  return markup`<section id="${id}" data-group><h2>${title}</h2>${content}</section>`;
}

/** Closed until it is clicked, or a filter leaves something in it. */
export function collapsible(title: string, content: Content): Markup {
  return markup`<details class="fold" data-group><summary>${title}</summary>${content}</details>`;
}

/** It counts what the filters leave of one kind, and leads to it. */
export interface Tile {
  readonly kind: string;
  readonly title: string;
  readonly count: number;
  /** The id of its section, if that is not its kind. */
  readonly section?: string;
}

export function tiles(all: readonly Tile[]): Markup {
  const links = all
    .filter(({ count }) => count > 0)
    .map(
      ({ kind, title, count, section = kind }) =>
        markup`<a href="#${section}" data-tile="${kind}"><b>${count}</b> ${title}</a>`,
    );
  return markup`<nav aria-label="Contents">${links}</nav>`;
}

export function select(name: string, label: string, options: ReadonlyMap<string, string>): Markup {
  const choices = [...options].map(([value, text]) => markup`<option value="${value}">${text}</option>`);
  return markup`<div><label for="${name}">${label}</label><select id="${name}"><option value="">all</option>${choices}</select></div>`;
}

function accountSelect(scopes: readonly Partial<NamedScope>[]): Content {
  const labels = new Map<string, string>();
  for (const { account, accountName } of scopes) {
    if (account === undefined) continue;
    labels.set(account, accountName === undefined ? account : printable(`${accountName} (${account})`));
  }
  const sorted = [...labels].sort(([, a], [, b]) => a.localeCompare(b, 'en'));
  return labels.size > 1 && select('account', 'Account', new Map(sorted));
}

/** `own` holds the controls that only this page has. */
export function filters(scopes: readonly Partial<NamedScope>[], own: Markup): Markup {
  return markup`<form id="filters" role="search" autocomplete="off" hidden>
<div class="wide"><label for="name">Family or launcher</label><input id="name" type="search" autocapitalize="none" spellcheck="false" placeholder="pay-, *-api or web:42"></div>
${accountSelect(scopes)}${own}
<p id="count" role="status"></p></form>`;
}
