import { Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { LAUNCHER_DECRYPT_CONDITION } from '../core/settings/launcher-keys';
import { READ_ACTIONS } from '../core/settings/read-actions';
import { DEFAULTS, type WatchSettings } from '../core/settings/settings';
import type { WatchFunction } from './watch-function';

/** A role's inline policies hold 10 KB in all. */
const MAX_NAMED_ACCOUNTS = 40;

/** Lets a function read its own account, and assume the member role in the others. */
export function grantReadAccess(
  scanner: WatchFunction,
  { accounts = [], memberRoleName = DEFAULTS.memberRoleName }: WatchSettings,
  launcherKeyArns: readonly string[] = [],
): void {
  const stack = Stack.of(scanner);
  scanner.allow(READ_ACTIONS, '*');
  if (launcherKeyArns.length > 0) {
    scanner.role.addToPolicy(
      new PolicyStatement({
        actions: ['kms:Decrypt'],
        resources: [...launcherKeyArns],
        conditions: LAUNCHER_DECRYPT_CONDITION,
      }),
    );
  }
  const members = accounts.filter((account) => account !== stack.account);
  const allowedAccounts = members.length > MAX_NAMED_ACCOUNTS ? ['*'] : members;
  const roleArns = allowedAccounts.map((account) => `arn:${stack.partition}:iam::${account}:role/${memberRoleName}`);
  if (roleArns.length > 0) scanner.allow(['sts:AssumeRole'], ...roleArns);
  scanner.acknowledge(
    'AwsSolutions-IAM5',
    'The watch reads every definition and launcher, and most of these read-only actions take no resource. In a large fleet, the one member role is named in any account, since a list would not fit the policy.',
  );
}
