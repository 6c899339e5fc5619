// The families ranked by their no-op revisions.
import { plural, printable } from '../../../core/util/words';
import { scopeText } from '../../../core/wording/finding';
import type { Family } from './families';
import { type Content, filteredBy, type Markup, markup } from './markup';

const MAX_ROWS_SHOWN = 10;

interface Churn {
  readonly family: Family;
  readonly noops: number;
  /** Its newest revision's number. */
  readonly newest: number;
  /** Everything that was compared is a no-op, and it has older revisions. */
  readonly isCapped: boolean;
}

function churnOf(family: Family): Churn {
  const { steps } = family;
  const noops = steps.filter(({ kind }) => kind === 'noop').length;
  const hasOlder = (steps.at(-1)?.from ?? 1) > 1;
  return { family, noops, newest: steps[0]?.to ?? 0, isCapped: hasOlder && noops === steps.length };
}

function row({ family, noops, newest, isCapped }: Churn, showsScope: boolean): Markup {
  const { id, name, account, steps } = family;
  const scope = showsScope && markup` <span class="faint">${scopeText(family)}</span>`;
  return markup`<tr ${filteredBy([{ family: name, account }])}><td><a href="#${id}">${printable(name)}</a>${scope}</td>
<td>${noops} of ${steps.length}${isCapped && ', and maybe more'}</td><td>${newest || ''}</td></tr>`;
}

function cappedNote(ranked: readonly Churn[]): Content {
  const count = ranked.filter(({ isCapped }) => isCapped).length;
  if (count === 0) return undefined;
  return markup`<p>This ranking is capped: in ${plural(count, 'family', 'families')}, every revision that was compared is a no-op.
Those with the most revisions come first. To compare more revisions, run <code>scan</code> with a higher <code>--depth</code>.</p>`;
}

export function churnTable(families: readonly Family[], showsScope: boolean): Markup {
  const ranked = families.map(churnOf).sort((a, b) => b.noops - a.noops || b.newest - a.newest);
  return markup`${cappedNote(ranked)}<div data-limit="${MAX_ROWS_SHOWN}"><table>
<thead><tr><th>Family</th><th>No-ops</th><th>Newest revision</th></tr></thead>
<tbody>${ranked.map((churn) => row(churn, showsScope))}</tbody></table><button type="button" hidden></button></div>`;
}
