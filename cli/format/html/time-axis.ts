// A time axis with a lane for each family, and a mark for each change or failure.
import type { TimeWindow } from '../../../core/journal/changes';
import type { JournalKind } from '../../../core/journal/entry';
import type { NamedScope } from '../../../core/util/arn';
import { groupBy, type NonEmpty, unique } from '../../../core/util/collections';
import { DAY, exactTime, HOUR, MINUTE } from '../../../core/util/time';
import { printable } from '../../../core/util/words';
import { scopeText } from '../../../core/wording/finding';
import { expandableList, facts, filteredBy, type Markup, markup } from './markup';

const MAX_LANES_SHOWN = 15;
const ROW_HEIGHT = 15;
const MAX_ROWS = 5;
/** The share of the axis that a mark covers on a phone. */
const MARK_WIDTH = 0.04;
/** Those that matter most get their place first. */
const PLACING_ORDER = 'failure rollback revert change launcher unknown first deploy ignored noop'.split(' ');

/** As many labels as fit a phone. */
const MAX_TICKS = 5;
const STEPS = [
  ...[1, 2, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365].map((count) => count * DAY),
];

interface Tick {
  readonly time: number;
  readonly label: string;
}

/** What a mark stands for. */
export interface Marked extends NamedScope {
  /** Of its card. */
  readonly id: string;
  readonly kind: JournalKind | 'failure';
  readonly family?: string;
  readonly title: string;
  readonly at: string;
  /** Of a failure that went on. */
  readonly endsAt?: string;
}

export const NO_FAMILY = '(no family)';

export const laneKey = ({ family, account, region }: Marked): string => JSON.stringify([family, account, region]);

/** From 0 to 1. An outage may have begun before the axis does. */
const shareOf = (time: number, { since, until }: TimeWindow): number =>
  until > since ? Math.max(0, time - since) / (until - since) : 1;

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

/** In UTC. Midnight is labelled with its date. */
function tickLabel(time: number, step: number): string {
  const text = new Date(time).toISOString();
  if (step >= 90 * DAY) return text.slice(0, 10);
  return time % DAY === 0 ? text.slice(5, 10) : text.slice(11, 16);
}

function ticksOf({ since, until }: TimeWindow): Tick[] {
  const smallest = (until - since) / MAX_TICKS;
  const step = STEPS.find((length) => length >= smallest) ?? Math.ceil(smallest / DAY) * DAY;
  const ticks: Tick[] = [];
  for (let time = Math.ceil(since / step) * step; time <= until; time += step) {
    ticks.push({ time, label: tickLabel(time, step) });
  }
  return ticks;
}

interface Placed {
  readonly item: Marked;
  readonly start: number;
  readonly end: number;
  /** -1 if no row has room for it. */
  readonly row: number;
}

/** Each goes in the first row where it covers no other, so that every one can be clicked. */
function place(items: readonly Marked[], window: TimeWindow): Placed[] {
  const rows = Array.from({ length: MAX_ROWS }, (): Placed[] => []);
  const inOrder = items.toSorted((a, b) => PLACING_ORDER.indexOf(a.kind) - PLACING_ORDER.indexOf(b.kind));
  return inOrder.map((item) => {
    const start = shareOf(Date.parse(item.at), window);
    const end = shareOf(Date.parse(item.endsAt ?? item.at), window);
    const isClear = (other: Placed): boolean => start - other.end >= MARK_WIDTH || other.start - end >= MARK_WIDTH;
    const placed = { item, start, end, row: rows.findIndex((row) => row.every(isClear)) };
    rows[placed.row]?.push(placed);
    return placed;
  });
}

/** Each kind of thing has its own shape, so that colour is not the only sign. */
function shapeOf({ item: { kind }, start, end, row }: Placed): Markup {
  const x = percent(start);
  if (row === -1) return markup`<rect x="${x}" y="100%" width="2" height="5" transform="translate(-1 -5)"/>`;
  const y = 13 + row * ROW_HEIGHT;
  if (kind === 'failure') {
    return markup`<rect x="${x}" y="${y - 2}" width="${percent(end - start)}" height="4"/><svg x="${x}" y="${y}"><path d="M0 -7L7 6H-7Z"/></svg>`;
  }
  if (kind !== 'launcher' && kind !== 'rollback') return markup`<circle cx="${x}" cy="${y}" r="6"/>`;
  return markup`<rect x="${x}" y="${y - 6}" width="12" height="12" transform="translate(-6)"/>`;
}

/** The keyboard passes over the marks, since the list below holds the same. */
function mark(placed: Placed): Markup {
  const { id, kind, at, title } = placed.item;
  return markup`<a href="#${id}" class="mark ${kind}" tabindex="-1"><title>${printable(`${exactTime(at)}: ${title}`)}</title>${shapeOf(placed)}</a>`;
}

function lane(items: NonEmpty<Marked>, window: TimeWindow, gridLines: readonly Markup[], showsScope: boolean): Markup {
  const { family = NO_FAMILY, account, accountName = account, region } = items[0];
  const scope = showsScope && facts(accountName, region);
  const placed = place(items, window);
  const height = 26 + ROW_HEIGHT * placed.reduce((last, { row }) => Math.max(last, row), 0);
  return markup`<div class="lane" ${filteredBy({ names: [], counts: ['families'] })}><span>${printable(family)} ${scope}</span>
<svg height="${height}">${gridLines}${placed.map(mark)}</svg></div>`;
}

/** `newestFirst` gives the order of the lanes, but those with a failure come first. */
export function timeChart(newestFirst: readonly Marked[], window: TimeWindow): Markup {
  const ticks = ticksOf(window).map(({ time, label }) => ({ x: percent(shareOf(time, window)), label }));
  const gridLines = ticks.map(({ x }) => markup`<line x1="${x}" x2="${x}" y2="100%"/>`);
  const labels = ticks.map(({ x, label }) => markup`<text x="${x}" y="17">${label}</text>`);
  const showsScope = unique(newestFirst.map(scopeText)).length > 1;
  const hasFailure = (items: readonly Marked[]): number => Number(items.some(({ kind }) => kind === 'failure'));
  const byLane = [...groupBy(newestFirst, laneKey).values()].sort((a, b) => hasFailure(b) - hasFailure(a));
  const lanes = byLane.map((items) => lane(items, window, gridLines, showsScope));
  return markup`<p class="faint">A circle is a revision, a square a launcher, and a triangle a failure. Click one to read it. Where they crowd, some are only ticks.</p>
<div class="lane axis"><span class="faint">UTC</span><svg height="26">${labels}</svg></div>${expandableList(lanes, MAX_LANES_SHOWN)}`;
}
