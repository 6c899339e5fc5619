import { type Change, type Diff, ignoredBySetting, noise } from '../definition/diff/diff';
import { IMAGE_PATH } from '../definition/schema/image';
import { affectsAccess } from '../findings/group';
import type { Json } from '../util/json';
import { clip, plural, printable, shortDigests } from '../util/words';

export const MAX_VALUE_WIDTH = 160;
const MAX_COLUMN_WIDTH = 36;

/** `web  env LOG_LEVEL` for `containerDefinitions[web].environment[LOG_LEVEL]`: an alert is read on a phone. */
export const shortPath = (path: string): string =>
  path
    .replace(/^containerDefinitions\[([^\]]*)\]$/, 'container $1')
    .replace(/^containerDefinitions\[([^\]]*)\]\.environment\[(.*)\]$/s, '$1  env $2')
    .replace(/^containerDefinitions\[([^\]]*)\]\./, '$1  ')
    .replace(/^overrides\.containerOverrides\[([^\]]*)\]$/, 'container $1 (override)')
    .replace(/^overrides\.containerOverrides\[([^\]]*)\]\.environment\[(.*)\]$/s, '$1  env $2 (override)')
    .replace(/^overrides\.containerOverrides\[([^\]]*)\]\.(.*)$/s, '$1  $2 (override)');

/** A single word is shown bare, and anything else as JSON. */
function valueText(value: Json | undefined): string {
  if (typeof value === 'string' && /^\S+$/.test(value)) return value;
  return JSON.stringify(value ?? null);
}

/** Drops the registry that two images share, which would push their tags off the screen. */
function withoutSharedRegistry(before: string, after: string): [string, string] {
  const [registry] = /^.*\//.exec(before) ?? [''];
  if (!after.startsWith(registry)) return [before, after];
  return [before.slice(registry.length), after.slice(registry.length)];
}

/** Drops the start of two ARNs, if they are of the same service, region and account. */
function withoutSharedAccount(before: string, after: string): [string, string] {
  const [prefix] = /^arn:(?:[^:]*:){4}/.exec(before) ?? [''];
  if (!after.startsWith(prefix)) return [before, after];
  return [before.slice(prefix.length), after.slice(prefix.length)];
}

function valuesText({ path, kind, before, after, hidden }: Change, width: number): string {
  if (kind !== 'modified') {
    if (hidden) return `${kind} (value hidden)`;
    return `${kind} ${clip(shortDigests(valueText(after ?? before)), width)}`;
  }
  if (hidden) return 'changed (value hidden)';

  let from = valueText(before);
  let to = valueText(after);
  if (path.endsWith('.image')) [from, to] = withoutSharedRegistry(from, to);
  [from, to] = withoutSharedAccount(from, to);
  const both = `${from} ${to}`;
  return `${clip(shortDigests(from, both), width)} -> ${clip(shortDigests(to, both), width)}`;
}

/** `2048 -> 512`, `added 30` or `changed (value hidden)`. `width` bounds each value. */
export function changeText(change: Change, width: number): string {
  const text = valuesText(change, width);
  if (change.note === undefined) return text;
  return change.hidden ? text.replace(/\)$/, () => `; ${change.note})`) : `${text} (${change.note})`;
}

/** A name, and what is said of it. */
export type TextRow = readonly [name: string, text: string];

/** Two columns. The first is padded to its longest entry that fits in `maxWidth`. */
export function columns(rows: readonly TextRow[], maxWidth = MAX_COLUMN_WIDTH): string[] {
  let width = 0;
  for (const [left] of rows) {
    if (left.length <= maxWidth) width = Math.max(width, left.length);
  }
  return rows.map(([left, right]) => printable(`${left.padEnd(width)}  ${right}`));
}

/** Keeps an image's new tag, and a launcher's new revision. */
export const withoutBuildStamps = (changes: readonly Change[]): Change[] =>
  changes.filter(({ stamp, path }) => !stamp || IMAGE_PATH.test(path) || path === 'taskDefinition');

/** Beside a real change, the stamps of a build help nobody. */
export const shownChanges = (changes: readonly Change[]): readonly Change[] =>
  changes.every(({ stamp }) => stamp) ? changes : withoutBuildStamps(changes);

export const changeRows = (changes: readonly Change[]): TextRow[] =>
  shownChanges(changes).map((change) => [
    shortPath(change.path),
    changeText(change, affectsAccess(change) ? Infinity : MAX_VALUE_WIDTH),
  ]);

export const changeLines = (changes: readonly Change[]): string[] => columns(changeRows(changes));

/** A line that counts the differences which mean nothing, if there are any. */
export function noiseLine(diff: Diff): string[] {
  const count = noise(diff).length - ignoredBySetting(diff).length;
  if (count === 0) return [];
  return [`${plural(count, 'other difference means', 'other differences mean')} nothing (order, defaults).`];
}
