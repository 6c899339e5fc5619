import type { Command } from 'commander';
import { memberRoleTemplate } from '../../core/settings/member-role';
import { DEFAULTS } from '../../core/settings/settings';
import { parseAccount } from '../options';
import { print, toJsonText } from '../output';
import { loadSettings } from '../settings-file';

async function memberRole({ hubAccount, config }: { hubAccount?: string; config?: string }): Promise<void> {
  const { memberRoleName = DEFAULTS.memberRoleName, launcherKeyArns } = await loadSettings(config);
  print(toJsonText(memberRoleTemplate(memberRoleName, hubAccount, launcherKeyArns)));
}

export function addMemberRole(program: Command): void {
  program
    .command('member-role')
    .description('print the CloudFormation template of the read-only role for other accounts')
    .option(
      '--hub-account <id>',
      'the account that the watch runs in (default: asked for when the template is deployed)',
      parseAccount,
    )
    .option('--config <file>', 'settings file, for memberRoleName and launcherKeyArns')
    .action(memberRole);
}
