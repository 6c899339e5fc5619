// Fits findings and messages into their limits.
import type { Change } from '../../../core/definition/diff/diff';
import type { Finding } from '../../../core/findings/finding';
import { accessFirst } from '../../../core/findings/group';
import { largestFit } from '../../../core/util/collections';
import { byteSize, type Json } from '../../../core/util/json';
import { clip } from '../../../core/util/words';

const MAX_VALUE_LENGTH = 300;
const MAX_TITLE_LENGTH = 600;
const MAX_FIX_LENGTH = 800;

function clipValue(value: Json | undefined): Json | undefined {
  if (value === undefined || byteSize(value) <= MAX_VALUE_LENGTH) return value;
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return clip(text, MAX_VALUE_LENGTH);
}

const clipChange = (change: Change): Change => ({
  ...change,
  path: clip(change.path, MAX_VALUE_LENGTH),
  before: clipValue(change.before),
  after: clipValue(change.after),
});

function itemCount({ changes = [], evidence, affected = [] }: Finding): number {
  return changes.length + evidence.length + affected.length;
}

/** Keeps `count` changes and lines of evidence, and half as many affected launchers. */
function keepFirst<F extends Finding>(finding: F, count: number): F {
  const { changes = [], evidence, affected = [], omitted = 0 } = finding;
  const kept: F = {
    ...finding,
    title: clip(finding.title, MAX_TITLE_LENGTH),
    fix: clip(finding.fix, MAX_FIX_LENGTH),
    changes: accessFirst(changes).slice(0, count).map(clipChange),
    evidence: evidence.slice(0, count).map((line) => clip(line, MAX_VALUE_LENGTH)),
    affected: affected.slice(0, Math.floor(count / 2)),
  };
  return { ...kept, omitted: omitted + itemCount(finding) - itemCount(kept) };
}

/** Cuts a finding's evidence down to about `maxBytes`, and counts what it leaves out. */
export function shorten<F extends Finding>(finding: F, maxBytes: number): F {
  if (byteSize(finding) <= maxBytes) return finding;
  const fits = (count: number): boolean => byteSize(keepFirst(finding, count)) <= maxBytes;
  const enoughForAll = 2 * itemCount(finding);
  return keepFirst(finding, largestFit(enoughForAll, fits));
}

/** A finding as it is stored while open, and as it is sent when resolved. */
export const brief = ({ changes, affected, omitted, ...finding }: Finding): Finding => ({ ...finding, evidence: [] });

/** Splits items, in order, into as few parts as fit. An item that is too large by itself goes alone. */
export function splitToFit<T>(items: readonly T[], fits: (part: readonly T[]) => boolean): T[][] {
  const remaining = [...items];
  const parts: T[][] = [];
  while (remaining.length > 0) {
    const fitting = largestFit(remaining.length, (count) => fits(remaining.slice(0, count)));
    parts.push(remaining.splice(0, Math.max(1, fitting)));
  }
  return parts;
}
