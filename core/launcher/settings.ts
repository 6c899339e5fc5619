// A launcher's settings: read along the table, and in the form that the watch stores.
import { sameScope, type Scope, scopeOfArn } from '../util/arn';
import { groupBy, leadingWithin, type NonEmpty } from '../util/collections';
import type { Matcher } from '../util/glob';
import { byteSize, byText, digest, equal, type Json } from '../util/json';
import { holdsUnknown, isUnknown } from '../util/unknown';
import {
  DEFINITION_SETTING,
  ENABLED_SETTING,
  isRevealed,
  LAUNCHER_FIELDS,
  mayHoldSecret,
  type SettingsSource,
} from './fields';
import type { Launcher } from './launcher';
import { dig, isPresent, knownText, listItems, pick } from './loose';
import { overrideEntries, type SettingEntry } from './override-entries';
import * as values from './values';

export interface Setting {
  /** Its canonical form. Absent if it has its default, or if only its hash was stored. */
  readonly value?: Json;
  readonly written?: Json;
  readonly hash?: string;
  /** An override sets it several times, and `value` lists them all. */
  readonly isRepeated?: boolean;
}

export type SettingValues = ReadonlyMap<string, Setting>;

/** By path. A setting that has its default is left out. One that may be a secret has a value only if it is revealed. */
export type StoredSettings = Readonly<Record<string, Pick<Setting, 'value' | 'hash'>>>;

/** A launcher that has just been read, or one that was stored. */
export interface HasSettings {
  readonly values?: SettingValues;
  readonly settings?: StoredSettings;
}

export const settingsOf = ({ values: read, settings = {} }: HasSettings): SettingValues =>
  read ?? new Map(Object.entries(settings));

/** A cluster of the launcher's own scope may be given by name or by ARN. */
function clusterName(cluster: Json | undefined, scope: Scope | undefined): Json | undefined {
  const home = scopeOfArn(cluster);
  if (typeof cluster !== 'string' || !home || !scope || !sameScope(home, scope)) return cluster;
  return cluster.replace(/^[^/]*:cluster\//, '');
}

function listedEntries(source: SettingsSource): SettingEntry[] {
  const entries: SettingEntry[] = [];
  for (const { path, from, form = values.anySpelling, default: byDefault } of LAUNCHER_FIELDS) {
    const holder = source[from[0]];
    if (holder === undefined) continue;
    const written = dig(holder, ...from.slice(1));
    if (written === undefined || written === null) continue;
    const value = form(written);
    entries.push({ path, written, value: equal(value, byDefault) ? undefined : value });
  }
  return entries;
}

function toSetting(entries: NonEmpty<SettingEntry>): Setting {
  const [{ value, written = value }] = entries;
  if (entries.length === 1) return { value, written };
  const all = entries.map((entry) => entry.value ?? null);
  return { value: all, written: all, isRepeated: true };
}

export function readSettings(source: SettingsSource, scope: Scope | undefined): SettingValues {
  // An override that cannot be parsed is compared as a whole.
  const override = isUnknown(source.override) ? undefined : source.override;
  const listed = listedEntries({ ...source, override, cluster: clusterName(source.cluster, scope) });
  const unlisted = overrideEntries(source.override).filter(({ value }) => value !== undefined);
  unlisted.sort((a, b) => byText(a.path, b.path));

  // What these two mean is in the launcher's `reference` and `enabled`.
  const settings = new Map<string, Setting>([
    [DEFINITION_SETTING, { written: source.definition }],
    [ENABLED_SETTING, { written: source.state }],
  ]);
  for (const [path, entries] of groupBy([...listed, ...unlisted], (entry) => entry.path)) {
    settings.set(path, toSetting(entries));
  }
  return settings;
}

const writtenAt = (launcher: Launcher, path: string): Json | undefined => launcher.values?.get(path)?.written;

export const platformVersionOf = (launcher: Launcher): string | undefined =>
  knownText(writtenAt(launcher, 'platformVersion'));

/** False too if it has neither a launch type nor a strategy, so that the cluster's default decides. */
export function runsOnFargate(launcher: Launcher): boolean {
  const [firstProvider] = listItems(writtenAt(launcher, 'capacityProviders'));
  const capacity = writtenAt(launcher, 'launchType') ?? pick(firstProvider, 'capacityProvider');
  return capacity === 'FARGATE' || capacity === 'FARGATE_SPOT';
}

const NETWORK_PATHS = LAUNCHER_FIELDS.map(({ path }) => path).filter((path) => path.startsWith('network.'));

/** Undefined if that is not known. */
export function hasNetworkSettings(launcher: Launcher): boolean | undefined {
  if (!launcher.values || launcher.isNetworkElsewhere) return undefined;
  const parts = NETWORK_PATHS.map((path) => writtenAt(launcher, path));
  const isWhollyOpen = parts.every((part) => isUnknown(part) && part === parts[0]);
  return isWhollyOpen ? undefined : parts.some(isPresent);
}

/** 36 bits are enough to show a change, and say as little as possible of the value. */
const HASH_LENGTH = 6;
const MAX_SHOWN_BYTES = 1_000;
const MAX_SETTINGS_BYTES = 30_000;
const MAX_REVEALED_BYTES = 10_000;
const OVERFLOW_PATH = '(further settings)';

export const REVEALS_NOTHING: Matcher = () => false;

export function mayShow(path: string, { value, isRepeated }: Setting, reveal: Matcher): boolean {
  if (value === undefined || isRepeated || holdsUnknown(value) || byteSize(value) > MAX_SHOWN_BYTES) return false;
  return !mayHoldSecret(path) || isRevealed(path, reveal);
}

/** The hash is salted with the launcher, so that it does not show where else a value is used. */
function toStored(path: string, setting: Setting, salt: string): StoredSettings[string] {
  const { value, isRepeated } = setting;
  if (mayShow(path, setting, REVEALS_NOTHING)) return { value };
  return { hash: digest([salt, path, isRepeated ? value : [value]], HASH_LENGTH) };
}

/** A revealed value is stored beside its hash. Only the hash is compared, so a change of `reveal` changes no launcher. */
export function storedSettings(launcher: Launcher, reveal = REVEALS_NOTHING): StoredSettings {
  const present = [...settingsOf(launcher)].filter(([, { value }]) => value !== undefined);
  const all = present.map(([path, setting]) => [path, toStored(path, setting, launcher.resource)] as const);
  const kept = leadingWithin(all, MAX_SETTINGS_BYTES);
  const stored = Object.fromEntries(kept);
  if (kept.length < all.length) stored[OVERFLOW_PATH] = { hash: digest(all.slice(kept.length), HASH_LENGTH) };

  const revealed = present.filter(([path, setting]) => stored[path]?.hash && mayShow(path, setting, reveal));
  for (const [path, { value }] of leadingWithin(revealed, MAX_REVEALED_BYTES)) {
    stored[path] = { ...stored[path], value };
  }
  return stored;
}
