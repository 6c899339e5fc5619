// From the flags and the usual AWS settings to a connected account.
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from '@smithy/core/config';
import { type Access, withClient } from '../../aws/client/connect';
import { whoAmI } from '../../aws/client/credentials';
import { listAccounts } from '../../aws/client/organizations';
import type { ScopeClient } from '../../aws/client/scope-client';
import { stsRegion } from '../../aws/client/sts-region';
import { systemClock } from '../../aws/client/timing';
import { describeFailure } from '../../core/reads/failure';
import type { ListedAccount } from '../../core/settings/scopes';
import type { OrganizationSettings, Settings } from '../../core/settings/settings';
import type { Scope } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import type { AwsOptions } from './options';

/** The AWS CLI reads AWS_DEFAULT_REGION, and the SDK does not. */
const regionFromEnvironment = (): string | undefined => process.env.AWS_REGION ?? process.env.AWS_DEFAULT_REGION;

/** Where to call STS, when a region to scan is named. */
async function signInRegion(scannedRegion: string, profile: string | undefined): Promise<string> {
  const readRegion = loadConfig(
    { ...NODE_REGION_CONFIG_OPTIONS, environmentVariableSelector: regionFromEnvironment, default: scannedRegion },
    { ...NODE_REGION_CONFIG_FILE_OPTIONS, profile },
  );
  return stsRegion(await readRegion(), scannedRegion);
}

export async function signIn(
  scannedRegion: string | undefined,
  { profile }: AwsOptions,
  settings: Settings,
): Promise<{ own: Scope; caller?: string; access: Access }> {
  const wantedRegion = scannedRegion ? await signInRegion(scannedRegion, profile) : regionFromEnvironment();
  const { account, arn, region, credentials } = await whoAmI(wantedRegion, profile);
  return {
    own: { account, region: scannedRegion ?? region },
    caller: arn,
    access: {
      ...settings,
      ownAccount: account,
      ownRegion: region,
      ownCredentials: credentials,
      profile,
      clock: systemClock,
    },
  };
}

export async function organizationAccounts(
  organization: OrganizationSettings,
  access: Access,
): Promise<readonly ListedAccount[]> {
  const listing = await listAccounts(organization, access);
  if ('accounts' in listing) return listing.accounts;
  const { problem, fix } = describeFailure(listing.failure);
  throw new UserError(
    `could not list the organisation's accounts, since ${problem}: ${fix}. Or name them with --account.`,
  );
}

const onlyOne = <T>(values: readonly T[] | undefined): T | undefined => (values?.length === 1 ? values[0] : undefined);

/** For commands that read one scope. An ARN's own scope wins over the flags. */
export async function inOneScope<T>(
  named: Scope | undefined,
  options: AwsOptions,
  settings: Settings,
  work: (aws: ScopeClient) => Promise<T>,
): Promise<T> {
  const { region = [], account = [] } = options;
  if (region.length > 1 || account.length > 1) {
    throw new UserError('this command reads one account and region: give --region and --account once, or use ARNs.');
  }
  const { own, access } = await signIn(named?.region ?? region[0] ?? onlyOne(settings.regions), options, settings);
  const scope = named ?? { account: account[0] ?? onlyOne(settings.accounts) ?? own.account, region: own.region };
  return withClient(scope, access, work);
}
