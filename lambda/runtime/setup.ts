// The deployed settings, and what follows from them.
import type { Context } from 'aws-lambda';
import type { Access } from '../../aws/client/connect';
import { systemClock } from '../../aws/client/timing';
import { RULES } from '../../core/rules';
import { type Config, makeConfig } from '../../core/settings/config';
import type { DeployedSettings } from '../../core/settings/settings';
import type { Scope } from '../../core/util/arn';
import { version as release } from '../../package.json';
import { ownScope, readSettings } from './environment';

export interface Setup {
  readonly settings: DeployedSettings;
  readonly config: Config;
  /** Where the stack is deployed. */
  readonly own: Scope;
}

let cached: Setup | undefined;

/** Loads once: new settings come with a new package, and so with a new process. */
export function loadSetup(context: Context): Setup {
  if (cached) return cached;
  const settings = readSettings();
  cached = { settings, config: makeConfig(settings, RULES, release), own: ownScope(context) };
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
