// The deployed settings, and what follows from them.
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import type { Context } from 'aws-lambda';
import { makePolicy, type Policy } from '../../core/settings/policy';
import { watchedScopes } from '../../core/settings/scopes';
import { type DeployedSettings, deployedSettingsSchema } from '../../core/settings/settings';
import { homeOf, sameScope, type Scope } from '../../core/util/arn';
import { tryParse } from '../../core/util/json';
import { validate } from '../../core/util/validate';
import { awsCall, CLIENT_CONFIG, required } from './aws-call';
import { environment } from './environment';

export interface WatchConfig {
  readonly settings: DeployedSettings;
  readonly policy: Policy;
  readonly ownAccount: string;
  readonly ownRegion: string;
  readonly scopes: readonly Scope[];
  /** The stack's own scope if that is watched, or else the first that is. */
  readonly home: Scope;
}

/** The SDK's retries end with the headers, because S3 streams the body. So a body that breaks off is asked for again. */
async function download(client: S3Client, command: GetObjectCommand): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const { Body } = await client.send(command);
    try {
      return required(await Body?.transformToString());
    } catch (error) {
      if (attempt === CLIENT_CONFIG.maxAttempts) throw error;
    }
  }
}

async function downloadSettings(): Promise<DeployedSettings> {
  const client = new S3Client(CLIENT_CONFIG);
  const command = new GetObjectCommand({ Bucket: environment('SETTINGS_BUCKET'), Key: environment('SETTINGS_KEY') });
  const text = await awsCall('s3:GetObject on the settings', download(client, command)).finally(() => client.destroy());
  return validate(deployedSettingsSchema, tryParse(text), 'The deployed settings');
}

let cached: WatchConfig | undefined;

/** Loads once: new settings come with a new object key, and so with a new process. */
export async function loadConfig({ invokedFunctionArn }: Context): Promise<WatchConfig> {
  if (cached) return cached;
  const settings = await downloadSettings();
  const { account = '', region = '' } = homeOf(invokedFunctionArn) ?? {};
  const ownScope = { account, region };
  const scopes = watchedScopes(settings, ownScope);
  const home = scopes.find((scope) => sameScope(scope, ownScope)) ?? scopes[0] ?? ownScope;
  cached = { settings, policy: makePolicy(settings), ownAccount: account, ownRegion: region, scopes, home };
  return cached;
}
