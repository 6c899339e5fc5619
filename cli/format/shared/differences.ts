// A diff's differences, as rows of a path and what became of it.
import type { Diff, Ignored } from '../../../core/definition/diff/diff';
import { clip } from '../../../core/util/words';
import { changeText, columns, type TextRow } from '../../../core/wording/changes';

const MAX_PATH_WIDTH = 70;
const MAX_VALUE_WIDTH = 400;
const MAX_IGNORED_VALUE_WIDTH = 60;

const valueText = (value: Ignored['before']): string =>
  value === undefined ? 'absent' : clip(JSON.stringify(value), MAX_IGNORED_VALUE_WIDTH);

function ignoredText({ reason, before, after, hidden }: Ignored): string {
  if (hidden || (before === undefined && after === undefined)) return reason;
  return `${valueText(before)} -> ${valueText(after)}: ${reason}`;
}

export const ignoredRows = (ignored: readonly Ignored[]): TextRow[] =>
  ignored.map((one) => [one.path, ignoredText(one)]);

/** The real changes by their full path, which is what the "ignore" setting takes, and the values that are unknown. */
export const differenceRows = ({ changes, unknown = [] }: Pick<Diff, 'changes' | 'unknown'>): TextRow[] => [
  ...changes.map((change): TextRow => [change.path, changeText(change, MAX_VALUE_WIDTH)]),
  ...unknown.map((path): TextRow => [path, 'cannot tell: known only after apply']),
];

export const rowLines = (rows: readonly TextRow[]): string[] => columns(rows, MAX_PATH_WIDTH);
