// What a function knows of the stack that it runs in.
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import type { Context } from 'aws-lambda';
import { homeOf, sameScope, type Scope } from '../../core/util/arn';
import type { EnvironmentName } from '../../core/settings/function-contract';
import { UserError } from '../../core/util/errors';
import { tryParse } from '../../core/util/json';
import { makePolicy, type Policy } from '../../core/settings/policy';
import { watchedScopes } from '../../core/settings/scopes';
import { type DeployedSettings, deployedSettingsSchema } from '../../core/settings/settings';
import { validate } from '../../core/util/validate';
import { call, CLIENT_CONFIG } from './call';

export interface Deployment {
  readonly settings: DeployedSettings;
  readonly policy: Policy;
  readonly ownAccount: string;
  readonly scopes: readonly Scope[];
  /** The stack's own scope if that is watched, or else the first that is. */
  readonly home: Scope;
}

export function environment(name: EnvironmentName): string {
  const value = process.env[name];
  if (value === undefined)
    throw new UserError(
      `The environment variable ${name} is not set: deploy this function with the DriftWatch construct.`,
    );
  return value;
}

/** Made on first use, and kept for as long as Lambda keeps the process. */
export function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

async function download(): Promise<string | undefined> {
  const client = new S3Client(CLIENT_CONFIG);
  const command = new GetObjectCommand({ Bucket: environment('SETTINGS_BUCKET'), Key: environment('SETTINGS_KEY') });
  const text = client.send(command).then(({ Body }) => Body?.transformToString());
  return call('s3:GetObject on the settings', text).finally(() => client.destroy());
}

let loaded: Deployment | undefined;

/** New settings come with a new object key, and so with a new process. */
export async function loadDeployment({ invokedFunctionArn }: Context): Promise<Deployment> {
  if (loaded) return loaded;
  const settings = validate(deployedSettingsSchema, tryParse((await download()) ?? ''), 'The deployed settings');
  const { account = '', region = '' } = homeOf(invokedFunctionArn) ?? {};
  const own = { account, region };
  const scopes = watchedScopes(settings, own);
  const home = scopes.find((scope) => sameScope(scope, own)) ?? scopes[0] ?? own;
  return (loaded = { settings, policy: makePolicy(settings), ownAccount: account, scopes, home });
}

/** When reading must stop, to leave time for the last writes and alerts. */
export function deadlineOf(context: Context, now: number): number {
  const left = context.getRemainingTimeInMillis();
  return now + left - Math.min(45_000, left / 4);
}
