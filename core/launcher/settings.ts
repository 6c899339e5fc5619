// A launcher's settings in the form that is stored and compared. It holds no hidden value.
import type { Change } from '../definition/diff/diff';
import { sameScope, type Scope, scopeOfArn } from '../util/arn';
import { groupBy, leadingWithin, unique } from '../util/collections';
import { byteSize, byText, digest, equal, type Json, someLeaf } from '../util/json';
import { isUnknown } from '../util/unknown';
import type { Identity } from './descriptor';
import { LAUNCHER_FIELDS, type LauncherField, type SettingsSource } from './fields';
import { dig } from './loose';
import { overrideEntries, type SettingEntry } from './override-entries';
import { apiOverride, apiTask } from './provider-spelling';
import { anySpelling } from './values';

export type SettingValue = { readonly value: Json } | { readonly hash: string };

/** By path. A setting that has its default is left out. */
export type LauncherSettings = Readonly<Record<string, SettingValue>>;

/** Raise this when the same launcher gives other settings, so that the stored ones are not compared with them. */
export const SETTINGS_VERSION = 1;

/** 36 bits are enough to show a change, and say as little as possible of the value. */
const HASH_LENGTH = 6;
const MAX_SHOWN_BYTES = 1_000;
const MAX_SETTINGS_BYTES = 30_000;
const OVERFLOW_PATH = '(further settings)';

const FIELDS_BY_PATH = new Map(LAUNCHER_FIELDS.map((field) => [field.path, field]));

export const grantsAccess = ({ path }: Change): boolean => FIELDS_BY_PATH.get(path)?.grantsAccess === true;

/** A cluster of the launcher's own scope may be given by name or by ARN. */
function clusterName(cluster: Json | undefined, scope: Scope | undefined): Json | undefined {
  const home = scopeOfArn(cluster);
  if (typeof cluster !== 'string' || !home || !scope || !sameScope(home, scope)) return cluster;
  return cluster.replace(/^[^/]*:cluster\//, '');
}

function fieldEntry(field: LauncherField, source: SettingsSource): SettingEntry {
  const { path, from, hidden, form = anySpelling } = field;
  const written = dig(source[from[0]], ...from.slice(1));
  const value = written === undefined || written === null ? undefined : form(written);
  return { path, hidden, value: equal(value, field.default) ? undefined : value };
}

/** The hash is salted with the launcher, so that it does not show where else a value is used. */
function toSettingValue(path: string, entries: readonly SettingEntry[], salt: string): SettingValue {
  const { value = null, hidden } = entries[0] ?? {};
  const isShown = !hidden && entries.length === 1 && byteSize(value) <= MAX_SHOWN_BYTES && !someLeaf(value, isUnknown);
  if (isShown) return { value };
  return { hash: digest([salt, path, entries.map((entry) => entry.value)], HASH_LENGTH) };
}

export function readSettings(source: SettingsSource, { resource, scope, file = '' }: Identity): LauncherSettings {
  // A saved launcher without an ARN is named after its file, and is still the same one in a copy of that file.
  const salt = resource.startsWith(file) ? resource.slice(file.length) : resource;
  const wholeOverride = apiOverride(source.override);
  // An override that cannot be parsed is compared as a whole.
  const override = isUnknown(wholeOverride) ? undefined : wholeOverride;
  const named = { ...source, task: apiTask(source.task), override, cluster: clusterName(source.cluster, scope) };
  const fields = LAUNCHER_FIELDS.filter(({ from }) => named[from[0]] !== undefined);
  const listed = fields.map((field) => fieldEntry(field, named));
  const unlisted = overrideEntries(wholeOverride).sort((a, b) => byText(a.path, b.path));
  const present = [...listed, ...unlisted].filter(({ value }) => value !== undefined);
  const byPath = [...groupBy(present, ({ path }) => path)];
  const all = byPath.map(([path, entries]): [string, SettingValue] => [path, toSettingValue(path, entries, salt)]);

  const kept = leadingWithin(all, MAX_SETTINGS_BYTES);
  if (kept.length === all.length) return Object.fromEntries(all);
  return Object.fromEntries([...kept, [OVERFLOW_PATH, { hash: digest(all.slice(kept.length), HASH_LENGTH) }]]);
}

function changeAt(path: string, before: SettingValue | undefined, after: SettingValue | undefined): Change {
  const fallback = FIELDS_BY_PATH.get(path)?.default;
  let kind: Change['kind'] = 'modified';
  if (fallback === undefined && !before) kind = 'added';
  if (fallback === undefined && !after) kind = 'removed';
  if ((before && 'hash' in before) || (after && 'hash' in after)) return { path, kind, hidden: true };
  return { path, kind, before: before?.value ?? fallback, after: after?.value ?? fallback };
}

export function diffSettings(before: LauncherSettings, after: LauncherSettings): Change[] {
  const paths = unique([...Object.keys(after), ...Object.keys(before)]);
  const changed = paths.filter((path) => !equal(before[path], after[path]));
  return changed.map((path) => changeAt(path, before[path], after[path]));
}
