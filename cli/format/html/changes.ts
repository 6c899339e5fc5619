// `changes` as a page: a time axis with a lane for each family, and below it each change and failure.
import type { FailurePeriod } from '../../../commands/failures';
import type { ChangeList } from '../../../core/journal/changes';
import type { JournalEntry } from '../../../core/journal/entry';
import { nameInArn, parseReference } from '../../../core/util/arn';
import { groupBy, unique } from '../../../core/util/collections';
import { byText } from '../../../core/util/json';
import { duration, exactTime, timestamp } from '../../../core/util/time';
import { plural, printable } from '../../../core/util/words';
import { changeRows } from '../../../core/wording/changes';
import { authorName, scopeText } from '../../../core/wording/finding';
import { changesHeadline, KIND_NAMES } from '../shared/summary';
import { filters, tiles } from './controls';
import {
  type Content,
  expandableList,
  facts,
  filteredBy,
  type FilterKeys,
  type Markup,
  markup,
  pageSection,
  rowList,
  tag,
} from './markup';
import { pageHtml } from './page';
import { laneKey, type Marked, NO_FAMILY, timeChart } from './time-axis';

const MAX_CARDS_SHOWN = 30;
const KIND_LABELS = new Map(Object.entries(KIND_NAMES));

export interface ChangesPage {
  readonly list: ChangeList;
  readonly failures: readonly FailurePeriod[];
  /** Which failures could be seen. */
  readonly failuresNote?: string;
}

type Change = JournalEntry & Marked;
type Failure = FailurePeriod & Marked;

const kindTag = (kind: string): Markup => tag(kind, KIND_LABELS.get(kind) ?? printable(kind));

const revisionKey = (entry: JournalEntry, name: string): string => `${scopeText(entry)} ${name}`;

/** A new image, or a service's move to a revision that has nothing else. `deploys` holds the keys of those revisions. */
function isPlain(entry: JournalEntry, deploys: ReadonlySet<string>): boolean {
  const { kind, changes } = entry;
  if (kind !== 'launcher') return kind === 'deploy';
  const movesToDeploy = ({ stamp, after }: JournalEntry['changes'][number]): boolean =>
    stamp === true && typeof after === 'string' && deploys.has(revisionKey(entry, nameInArn(after)));
  return changes.length > 0 && changes.every(movesToDeploy);
}

function changeCard(change: Change, deploys: ReadonlySet<string>): Markup {
  const { id, kind, title, at, by, changes, omitted, family = NO_FAMILY, account, resource, services = [] } = change;
  const reference = parseReference(resource);
  const keys: FilterKeys = {
    names: [family, ...(reference ? services : [resource]).map(nameInArn)],
    account,
    revision: reference?.revision,
    time: Date.parse(at),
    plain: isPlain(change, deploys) || undefined,
    counts: ['changes'],
  };
  const rest = omitted !== undefined && markup`<p>and ${plural(omitted, 'more change')}, left out for size</p>`;
  return markup`<article id="${id}" class="card ${kind}" ${filteredBy(keys)}>
<h3>${kindTag(kind)} ${printable(title)}</h3><p>${facts(exactTime(at), by && authorName(by), scopeText(change))}</p>
${rowList(changeRows(changes))}${rest}</article>`;
}

/** `ofFamily` is newest first. */
function lastChangeBefore({ at }: Failure, ofFamily: readonly Change[]): Markup {
  const last = ofFamily.find((change) => change.at <= at);
  if (!last) return markup`<p>This page has no earlier change to its family.</p>`;
  const gap = duration(Date.parse(at) - Date.parse(last.at));
  return markup`<p>${gap} before it: <a href="#${last.id}">${printable(last.title)}</a></p>`;
}

function failureCard(failure: Failure, ofFamily: readonly Change[]): Markup {
  const { id, family = NO_FAMILY, launchers, account, title, at, lastAt } = failure;
  const keys = { names: [family, ...launchers], account, time: Date.parse(at), counts: ['failures'] };
  const end = lastAt === undefined ? 'still open' : lastAt !== at && `the last at ${exactTime(lastAt)}`;
  return markup`<article id="${id}" class="card failure" ${filteredBy(keys)}>
<h3>${tag('failure')} ${printable(title)}</h3><p>${facts(exactTime(at), end, scopeText(failure))}</p>
${lastChangeBefore(failure, ofFamily)}</article>`;
}

function controlsAndContent({ list, failures: periods }: ChangesPage): { controls: Content; content: Content } {
  const window = { since: Date.parse(list.since), until: Date.parse(list.until) };
  const newestFirst = (a: { at: string }, b: { at: string }): number => byText(b.at, a.at);
  const changes = list.entries.map((entry, index): Change => ({ ...entry, id: `change-${index + 1}` }));
  const failures = periods.toSorted(newestFirst).map((period, index): Failure => ({
    ...period,
    id: `failure-${index + 1}`,
    kind: 'failure',
    endsAt: period.lastAt ?? list.until,
  }));
  const items = [...failures, ...changes].sort(newestFirst);

  const byLane = groupBy(changes, laneKey);
  const deploys = new Set(
    changes.filter(({ kind }) => kind === 'deploy').map((one) => revisionKey(one, nameInArn(one.resource))),
  );
  const cards = items.map((item) =>
    'resource' in item ? changeCard(item, deploys) : failureCard(item, byLane.get(laneKey(item)) ?? []),
  );
  const legend = markup`<p>${unique(items.map(({ kind }) => kind)).map(kindTag)}</p>`;
  const own = markup`<div><label for="time">Up to (UTC)</label><input id="time" type="search" data-end="${window.until}" placeholder="${list.until.slice(11, 16)}"></div>
<label class="box"><input id="deploys" type="checkbox"> Hide plain deploys</label>`;
  const contents = tiles([
    { kind: 'failures', title: 'Failures', count: failures.length, section: 'changes' },
    { kind: 'changes', title: 'Changes', count: changes.length },
    { kind: 'families', title: 'Families', count: unique(items.map(laneKey)).length },
  ]);
  return {
    controls: markup`${contents}${filters(items, own)}`,
    content: [
      pageSection('families', 'When', markup`${legend}${timeChart(items, window)}`),
      pageSection('changes', 'What happened, newest first', expandableList(cards, MAX_CARDS_SHOWN)),
    ],
  };
}

export function changesHtml(page: ChangesPage, now: number): string {
  const { list, failures, failuresNote } = page;
  const { complete, entries, notes, since, until } = list;
  const failed = failures.length > 0 ? ` ${plural(failures.length, 'failure')} in that time.` : '';
  return pageHtml({
    headline: changesHeadline(list) + failed,
    period: `From ${timestamp(since)} to ${timestamp(until)}.`,
    tone: complete ? 'neutral' : 'incomplete',
    problems: complete ? [] : notes,
    notes: [...(complete ? notes : []), ...(failuresNote === undefined ? [] : [failuresNote])],
    ...(entries.length + failures.length > 0 && controlsAndContent(page)),
    now,
  });
}
