// Cards for what a report says beside its findings. Like a finding's, one that lists several comes with a card for each.
import type { PlannedChange, Report, Unjudged } from '../../../core/findings/report';
import { scopeOfArn } from '../../../core/util/arn';
import { groupBy, sum } from '../../../core/util/collections';
import { changeRemarks, type Remark, unjudgedRemarks } from '../shared/remarks';
import { namesInAddress } from './families';
import { filteredBy, type FilterKeys, type Markup, markup, paragraphs, rowList, tag } from './markup';

export interface RemarkCards {
  readonly cards: readonly Markup[];
  /** Of the things that they are about. */
  readonly count: number;
}

/** What is said of some things together, and of each by itself. */
interface Batch {
  readonly together: readonly Remark[];
  readonly each: readonly { readonly remark: Remark; readonly keys: FilterKeys }[];
}

const body = ({ label, title, rows = [], lines }: Remark): Markup =>
  markup`<h3>${tag(label)} ${title}</h3>${rowList(rows)}${paragraphs(lines)}`;

function cardsOf({ together, each }: Batch, kind: string): Markup {
  const [whole] = together.length < each.length ? together : [];
  const own = each.map(({ remark, keys }) => {
    const attributes = filteredBy({ ...keys, names: [remark.family, ...keys.names], counts: [kind] });
    return markup`<article class="card ${remark.label}" ${attributes} ${whole && 'hidden'}>${body(remark)}</article>`;
  });
  if (!whole) return markup`${own}`;
  return markup`<div class="alike"><article class="card whole ${whole.label}">${body(whole)}</article>${own}</div>`;
}

function batchOf<T>(
  items: readonly T[],
  say: (some: readonly T[]) => Remark[],
  keysOf: (item: T) => FilterKeys,
): Batch {
  const each = items.flatMap((item) => say([item]).map((remark) => ({ remark, keys: keysOf(item) })));
  return { together: say(items), each };
}

const joined = (batches: readonly Batch[], kind: string): RemarkCards => ({
  cards: batches.filter(({ each }) => each.length > 0).map((batch) => cardsOf(batch, kind)),
  count: sum(batches.map(({ each }) => each.length)),
});

/** What stops running comes first. */
const ACTION_ORDER: readonly PlannedChange['action'][] = ['delete', 'replace', 'update', 'create'];

export function changeCards(report: Report): RemarkCards {
  const { planned = [], comparisons, findings } = report;
  const ofPlan = ACTION_ORDER.map((action) =>
    batchOf(
      planned.filter((one) => one.action === action),
      (some) => changeRemarks({ ...report, comparisons: [], planned: some }),
      ({ name, resource }) => ({ names: name === resource ? namesInAddress(resource) : [name] }),
    ),
  );
  const findingsOn = groupBy(findings, ({ resource }) => resource);
  const ofDefinitions = batchOf(
    comparisons,
    (some) => {
      const own = some.flatMap(({ resource }) => findingsOn.get(resource) ?? []);
      return changeRemarks({ ...report, comparisons: some, findings: own, planned: [] });
    },
    ({ account, to }) => ({ names: [], account, revision: to ?? undefined }),
  );
  return joined([...ofPlan, ofDefinitions], 'review');
}

export function unjudgedCards(report: Report): RemarkCards {
  const { planned = [], comparisons, unjudged } = report;
  const plannedOn = groupBy(planned, ({ resource }) => resource);
  const comparedOn = groupBy(comparisons, ({ resource }) => resource);
  /** It has only an address, but the rest of the report may know its name and family. */
  function keysOf({ resource, file }: Unjudged): FilterKeys {
    const isInFile = (other: { file?: string }): boolean => (other.file ?? file) === file;
    const fromPlan = (plannedOn.get(resource) ?? []).filter(isInFile).flatMap(({ name, family }) => [name, family]);
    const compared = (comparedOn.get(resource) ?? []).filter(isInFile).map(({ family }) => family);
    return { names: [...fromPlan, ...compared, ...namesInAddress(resource)], account: scopeOfArn(resource)?.account };
  }
  const alike = [...groupBy(unjudged, ({ reason }) => reason).values()];
  const say = (some: readonly Unjudged[]): Remark[] => unjudgedRemarks({ ...report, unjudged: some });
  return joined(
    alike.map((some) => batchOf(some, say, keysOf)),
    'unjudged',
  );
}
