// The families that have no-op revisions, ranked by how many.
import type { Churn } from '../../../core/findings/report';
import { printable } from '../../../core/util/words';
import { scopeText } from '../../../core/wording/finding';
import type { Families, Family } from './families';
import { filteredBy, type Markup, markup } from './markup';

const MAX_ROWS_SHOWN = 10;

interface Row extends Pick<Churn, 'noops' | 'compared' | 'isCapped'> {
  readonly family: Family;
}

const newestOf = ({ steps }: Family): number => steps[0]?.to ?? 0;

/** Where nothing looked further back than the report's comparisons, as in files, only those are counted. */
export function rankByNoops(families: Families, counted: readonly Churn[] = []): Row[] {
  const byFamily = new Map(counted.map((churn) => [families.of(churn), churn]));
  const rows = families.all.map((family): Row => {
    const noops = family.steps.filter(({ kind }) => kind === 'noop').length;
    return { noops, compared: family.steps.length, isCapped: false, ...byFamily.get(family), family };
  });
  // Of those that were not read to their end, the one with the most revisions has room for the most no-ops.
  const unread = ({ family, compared, isCapped }: Row): number => (isCapped ? newestOf(family) - compared : 0);
  return rows
    .filter(({ noops }) => noops > 0)
    .sort((a, b) => b.noops - a.noops || unread(b) - unread(a) || a.compared - b.compared);
}

function row({ family, noops, compared, isCapped }: Row, showsScope: boolean): Markup {
  const { id, name, names, account } = family;
  const scope = showsScope && markup` <span class="faint">${scopeText(family)}</span>`;
  return markup`<tr ${filteredBy({ names, account, counts: ['churn'] })}><td><a href="#${id}">${printable(name)}</a>${scope}</td>
<td>${noops} of ${compared}${isCapped && ', and maybe more'}</td><td>${newestOf(family) || ''}</td></tr>`;
}

export function churnTable(ranked: readonly Row[], showsScope: boolean): Markup {
  const note =
    ranked.some(({ isCapped }) => isCapped) &&
    markup`<p>Some families have more no-ops than there was time to count. To count further, run <code>scan</code> with a higher <code>--depth</code>, or with <code>--family</code>.</p>`;
  return markup`${note}<div data-limit="${MAX_ROWS_SHOWN}"><table>
<thead><tr><th>Family</th><th>No-ops in its newest revisions</th><th>Newest revision</th></tr></thead>
<tbody>${ranked.map((one) => row(one, showsScope))}</tbody></table><button type="button" hidden></button></div>`;
}
