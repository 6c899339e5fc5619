// Where each row is in the table.
import { launcherId, type LauncherName } from '../../core/launcher/launcher';
import { type Scope, scopeName } from '../../core/util/arn';
import { digestText } from '../../core/util/json';
import type { ItemKey } from './table';

/** All scopes' own rows share a partition, so that one query shows the health of the whole fleet. */
export const SCOPES_PARTITION = 'scopes';
export const SCOPE_KEY = 'scope';
const FAMILY_PREFIX = 'family#';
const LAUNCHER_PREFIX = 'launcher#';
const SHARED_PREFIX = 'shared#';
const RESOURCE_PREFIX = 'resource#';

export const familyKey = (family: string): string => FAMILY_PREFIX + family;
export const familyOfKey = (key: string): string => key.slice(FAMILY_PREFIX.length);
export const isFamilyKey = (key: string): boolean => key.startsWith(FAMILY_PREFIX);
export const launcherKey = (launcher: LauncherName): string => LAUNCHER_PREFIX + launcherId(launcher);
export const launcherIdOfKey = (key: string): string => key.slice(LAUNCHER_PREFIX.length);
/** Without the target or the cluster that may follow it. */
export const launcherArnOfKey = (key: string): string => launcherIdOfKey(key).replace(/#.*/s, '');

/** For a thing that several launchers may share, such as a role. Such a row is planned by whatever writes it. */
export const sharedKey = (arn: string): string => SHARED_PREFIX + arn;
export const arnOfSharedKey = (key: string): string => key.slice(key.indexOf('#') + 1);

/** For a shared thing that is missing or expiring. A role may have both kinds of row. */
export const resourceKey = (id: string): string => RESOURCE_PREFIX + id;
export const isResourceKey = (key: string): boolean => key.startsWith(RESOURCE_PREFIX);
export const isSharedKey = (key: string): boolean => key.startsWith(SHARED_PREFIX) || isResourceKey(key);

/** Stands for a launcher's key in a shared row, which may name thousands. */
export const markOfKey = (key: string): string => digestText(key, 8);

export const indexPartition = (scope: Scope): string => `index#${scopeName(scope)}`;

export function itemKeyOf(scope: Scope, key: string): ItemKey {
  if (key === SCOPE_KEY) return { partition: SCOPES_PARTITION, key: scopeName(scope) };
  return { partition: scopeName(scope), key };
}
