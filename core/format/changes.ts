import { type Change, type Diff, ignoredBySetting, noise } from '../definition/diff';
import type { Json } from '../util/json';
import { clip, plural, printable } from './words';

/** `web  env LOG_LEVEL` for `containerDefinitions[web].environment[LOG_LEVEL]`: an alert is read on a phone. */
export const shortPath = (path: string): string =>
  path
    .replace(/^containerDefinitions\[([^\]]*)\]$/, 'container $1')
    .replace(/^containerDefinitions\[([^\]]*)\]\.environment\[(.*)\]$/s, '$1  env $2')
    .replace(/^containerDefinitions\[([^\]]*)\]\./, '$1  ');

const valueText = (value: Json | undefined): string =>
  typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value ?? null);

/** Drops the registry that two images share, which would push their tags off the screen. */
function imageMove(before: string, after: string): [string, string] {
  const [registry] = /^.*\//.exec(before) ?? [''];
  return after.startsWith(registry) ? [before.slice(registry.length), after.slice(registry.length)] : [before, after];
}

/** `2048 -> 512`, `added 30` or `changed (value hidden)`. `width` bounds each value. */
export function changeText({ path, kind, before, after, hidden, note }: Change, width: number): string {
  const remark = note === undefined ? '' : ` (${note})`;
  if (hidden) return `${kind === 'modified' ? 'changed' : kind} (value hidden)${remark}`;
  if (kind !== 'modified') return `${kind} ${clip(valueText(after ?? before), width)}${remark}`;
  const values = [valueText(before), valueText(after)] as const;
  const [was, is] = path.endsWith('.image') ? imageMove(...values) : values;
  return `${clip(was, width)} -> ${clip(is, width)}${remark}`;
}

/** Two columns, the first padded to its longest entry within reason. */
export function columns(rows: readonly (readonly [string, string])[], most = 36): string[] {
  const width = rows.reduce((widest, [left]) => (left.length <= most ? Math.max(widest, left.length) : widest), 0);
  return rows.map(([left, right]) => printable(`${left.padEnd(width)}  ${right}`));
}

export const changeLines = (changes: readonly Change[]): string[] =>
  columns(changes.map((change) => [shortPath(change.path), changeText(change, 160)]));

/** A line that counts the differences which mean nothing, if there are any. */
export function noiseLine(diff: Diff): string[] {
  const count = noise(diff).length - ignoredBySetting(diff).length;
  return count > 0
    ? [`${plural(count, 'other difference means', 'other differences mean')} nothing (order, defaults).`]
    : [];
}
