// Each family's compared revisions, newest first.
import { noise } from '../../../core/definition/diff/diff';
import { SEVERITIES } from '../../../core/findings/finding';
import type { Comparison } from '../../../core/revision/step';
import { groupBy, unique } from '../../../core/util/collections';
import { plural, printable } from '../../../core/util/words';
import { attribution, labelOf, scopeText } from '../../../core/wording/finding';
import { differenceRows, ignoredRows } from '../shared/remarks';
import { KIND_NAMES, kindCounts } from '../shared/summary';
import { type Family, worstRank } from './families';
import {
  collapsible,
  type Content,
  expandableList,
  facts,
  filteredBy,
  type Markup,
  markup,
  rowList,
  tag,
} from './markup';

const MAX_NEEDING_ATTENTION_SHOWN = 25;
/** With no more families than this, none is folded away. */
const FEW_FAMILIES = 10;

function stepBody(comparison: Comparison): Markup {
  const real = differenceRows(comparison);
  const ignored = ignoredRows(noise(comparison));
  if (real.length + ignored.length === 0) return markup`<p class="faint">No field differs.</p>`;
  const ignoredList =
    ignored.length > 0 && markup`<div class="faint"><p>Ignored differences:</p>${rowList(ignored)}</div>`;
  return markup`${rowList(real)}${ignoredList}`;
}

function step(comparison: Comparison): Markup {
  const { kind, from, to, resource, changes } = comparison;
  const start = from === null ? '' : `:${from} `;
  const end = to === null ? printable(resource) : `:${to}`;
  const about = facts(changes.length > 0 && plural(changes.length, 'change'), attribution(comparison));
  return markup`<details class="step ${kind}" data-revision="${to ?? ''}"><summary>${tag(kind, KIND_NAMES[kind])} ${start}→ ${end} ${about}</summary>
${stepBody(comparison)}</details>`;
}

function findingTags({ findings }: Family): Markup[] {
  const byLabel = groupBy(findings, labelOf);
  const severities = SEVERITIES.toReversed().filter((severity) => byLabel.has(severity));
  return severities.map((severity) => tag(severity, `${byLabel.get(severity)?.length ?? 0} ${severity}`));
}

function timeline(family: Family, isOpen: boolean, showsScope: boolean): Markup {
  const { id, name, names, account, steps, findings } = family;
  const keys = { names, account, severities: unique(findings.map(labelOf)), counts: ['families'] };
  return markup`<details id="${id}" class="family" ${filteredBy(keys)} ${isOpen && 'open'}>
<summary><b>${printable(name)}</b> ${findingTags(family)} ${facts(kindCounts(steps), showsScope && scopeText(family))}</summary>
${steps.map(step)}</details>`;
}

export function timelines(families: readonly Family[], showsScope: boolean): Content {
  if (families.length <= FEW_FAMILIES) return families.map((family) => timeline(family, true, showsScope));

  const closed = (family: Family): Markup => timeline(family, false, showsScope);
  const needingAttention = families.filter((family) => worstRank(family) > 0).map(closed);
  const others = families.filter((family) => worstRank(family) === 0).map(closed);
  const title = 'Families with no warning or critical finding';
  return markup`${expandableList(needingAttention, MAX_NEEDING_ATTENTION_SHOWN)}${others.length > 0 && collapsible(title, others)}`;
}
