// The deployed settings, and what follows from them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from 'aws-lambda';
import type { Access } from '../../aws/client/connect';
import { systemClock } from '../../aws/client/timing';
import { PACKAGED_SETTINGS_FILE } from '../../core/contract/function-contract';
import { type Config, makeConfig } from '../../core/settings/config';
import type { DeployedSettings } from '../../core/settings/settings';
import { parseArn, type Scope } from '../../core/util/arn';

export interface Setup {
  readonly settings: DeployedSettings;
  readonly config: Config;
  /** Where the stack is deployed. */
  readonly own: Scope;
}

/** The construct has checked them, and has packaged them with this very bundle. */
function readSettings(): DeployedSettings {
  const text = readFileSync(join(__dirname, PACKAGED_SETTINGS_FILE), 'utf8');
  return JSON.parse(text) as DeployedSettings;
}

let cached: Setup | undefined;

/** Loads once: new settings come with a new package, and so with a new process. */
export function loadSetup({ invokedFunctionArn }: Context): Setup {
  if (cached) return cached;
  const settings = readSettings();
  const { account = '', region = '' } = parseArn(invokedFunctionArn) ?? {};
  cached = { settings, config: makeConfig(settings), own: { account, region } };
  return cached;
}

/** How this function reads the watched accounts. */
export const accessOf = ({ settings, own }: Setup, deadline: number): Access => ({
  ...settings,
  ownAccount: own.account,
  ownRegion: own.region,
  clock: systemClock,
  deadline,
});
