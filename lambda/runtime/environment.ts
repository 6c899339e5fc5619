// What Lambda gives a function: its variables, its package, its place and its time.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from 'aws-lambda';
import { type EnvironmentName, PACKAGED_SETTINGS_FILE } from '../../core/contract/function-contract';
import type { DeployedSettings } from '../../core/settings/settings';
import { parseArn, type Scope } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';

export function environment(name: EnvironmentName): string {
  const value = process.env[name];
  if (value === undefined) {
    throw new UserError(
      `The environment variable ${name} is not set: deploy this function with the DriftWatch construct.`,
    );
  }
  return value;
}

const MAX_RESERVE_MS = 45_000;

/** When reading must stop, to leave time for the last writes and alerts. */
export function deadlineOf(context: Context, now: number): number {
  const remaining = context.getRemainingTimeInMillis();
  const reserve = Math.min(MAX_RESERVE_MS, remaining / 4);
  return now + remaining - reserve;
}

/** The construct has checked them, and has packaged them with this very bundle. */
export function readSettings(): DeployedSettings {
  const text = readFileSync(join(__dirname, PACKAGED_SETTINGS_FILE), 'utf8');
  return JSON.parse(text) as DeployedSettings;
}

/** Where the stack is deployed. */
export function ownScope({ invokedFunctionArn }: Context): Scope {
  const { account = '', region = '' } = parseArn(invokedFunctionArn) ?? {};
  return { account, region };
}
