import { Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { byChannel } from '../core/settings/channels';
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
    launcherKeyArns = [],
    topic,
    encryptionKey,
    logRetention,
    removalPolicy,
    ...rest
  } = props;
  const subject = `Props of ${scope.node.path}`;
  const intervalMinutes = interval?.toMinutes({ integral: false });
  const routes = byChannel((channel) => props[channel]?.map(({ secret, ...route }) => route));
  const watch = { intervalMinutes, ...rest, ...routes };
  for (const [name, value] of Object.entries(watch)) {
    if (someLeaf(value as Json, (leaf) => Token.isUnresolved(leaf))) {
      throw new Error(
        `${subject}: ${name} holds a value that is known only at deploy time. Settings are fixed at synth, so give a literal.`,
      );
    }
  }
  // A settings file's routes have a secretArn, so the second schema checks these.
  const noRoutes = byChannel(() => undefined);
  parseSettings(
    { ...watch, ...noRoutes, emails: literals(emails), launcherKeyArns: literals(launcherKeyArns) },
    subject,
  );
  const settings = validate(deployedSettingsSchema, { schemaVersion: 1, ...watch }, subject);
  if (!settings.organization) requireScopes(watchedScopes(settings, Stack.of(scope)));
  return settings;
}
