// A function's package holds its bundle and the watch's settings. Lambda's environment, at 4 KB, is too small for them.
import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGED_SETTINGS_FILE } from '../core/contract/function-contract';
import type { DeployedSettings } from '../core/settings/settings';
import { stableJson } from '../core/util/json';

/** Lambda runs a function as a user who does not own its files. */
const READABLE_BY_ALL = 0o644;

/** Replaces whatever `folder` holds. */
export function writePackage(folder: string, bundleFolder: string, settings: DeployedSettings): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  cpSync(bundleFolder, folder, { recursive: true, dereference: true });
  const settingsFile = join(folder, PACKAGED_SETTINGS_FILE);
  writeFileSync(settingsFile, stableJson(settings));
  chmodSync(settingsFile, READABLE_BY_ALL);
}
