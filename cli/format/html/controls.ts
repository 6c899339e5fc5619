// The tiles and the filters at the top of a page.
import type { NamedScope } from '../../../core/util/arn';
import { printable } from '../../../core/util/words';
import { type Content, type Markup, markup } from './markup';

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
        markup`<a href="#${section}" data-tile="${kind}">${title} <b>${count}</b></a>`,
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
