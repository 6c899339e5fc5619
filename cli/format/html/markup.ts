// HTML in which users' text stays text, and the small pieces that the pages share.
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

/** Short facts in one faint line, which breaks between them rather than inside a date or a name. */
export function facts(...parts: (string | Markup | false | undefined)[]): Markup {
  const spans = parts
    .filter(Boolean)
    .map((part) => markup`<span>${typeof part === 'string' ? printable(part) : part}</span>`);
  return markup`<span class="facts faint">${spans}</span>`;
}

/** It may name any team's things, so a filter by name or account closes it. */
export function general(title: string, content: Content): Markup {
  return markup`<details class="general" open><summary>${title}</summary>${content}</details>`;
}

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
