import { Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { requireScopes, watchedScopes } from '../core/settings/scopes';
import { type DeployedSettings, deployedSettingsSchema, parseSettings } from '../core/settings/settings';
import { validate } from '../core/util/errors';
import { type Json, someLeaf } from '../core/util/json';
import type { DriftWatchProps } from './props';

const literals = (values: readonly string[]): string[] => values.filter((value) => !Token.isUnresolved(value));

/** Checks the props against the one schema, and keeps what the functions need. */
export function deployedSettings(scope: Construct, props: DriftWatchProps): DeployedSettings {
  const {
    interval,
    emails = [],
    slack = [],
    launcherKeyArns = [],
    topic,
    encryptionKey,
    logRetention,
    removalPolicy,
    ...rest
  } = props;
  const subject = `Props of ${scope.node.path}`;
  const intervalMinutes = interval?.toMinutes({ integral: false });
  const watch = { intervalMinutes, ...rest };
  const filters = slack.map(({ secret, ...filter }) => filter);
  for (const [name, value] of Object.entries({ ...watch, slack: filters })) {
    if (someLeaf(value as Json, (leaf) => Token.isUnresolved(leaf))) {
      throw new Error(
        `${subject}: ${name} holds a value that is known only at deploy time. Settings are fixed at synth, so give a literal.`,
      );
    }
  }
  parseSettings({ ...watch, emails: literals(emails), launcherKeyArns: literals(launcherKeyArns) }, subject);
  const settings = validate(deployedSettingsSchema, { schemaVersion: 1, ...watch, slack: filters }, subject);
  if (!settings.organization) requireScopes(watchedScopes(settings, Stack.of(scope)));
  return settings;
}
