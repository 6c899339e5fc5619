// The small pieces that the pages share.
import { printable } from '../../../core/util/words';
import type { TextRow } from '../../../core/wording/changes';
import { type Content, type Markup, markup } from './markup';

/** What the filters go by. A key that is left out passes its filter. */
export interface FilterKeys {
  readonly family?: string;
  readonly account?: string;
  readonly revision?: number;
  /** The severity of each of its findings. */
  readonly severities?: readonly string[];
}

/** The attribute of an element that is shown while any of these subjects passes the filters. */
export function filteredBy(subjects: readonly FilterKeys[]): Markup {
  return markup`data-subjects="${printable(JSON.stringify(subjects))}"`;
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
