import { type Command, InvalidArgumentError } from 'commander';
import { type Hub, memberRoleTemplate } from '../../core/contract/member-role';
import { EVENT_QUEUES_PATTERN } from '../../core/events/forwarding';
import { loadSettings, parseAccount } from '../shared/options';
import { print, toJsonText } from '../shared/output';

interface MemberRoleOptions extends Hub {
  readonly config?: string;
}

function parseEventQueues(text: string): string {
  if (new RegExp(`^${EVENT_QUEUES_PATTERN}$`).test(text)) return text;
  throw new InvalidArgumentError("Give the value of the watch's stack output EventQueueArnPrefix.");
}

async function memberRole({ config, ...hub }: MemberRoleOptions): Promise<void> {
  print(toJsonText(memberRoleTemplate(await loadSettings(config), hub)));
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
    .option(
      '--event-queues <prefix>',
      "the watch's stack output EventQueueArnPrefix, to forward events to it (default: asked for when the template is deployed)",
      parseEventQueues,
    )
    .option('--config <file>', 'settings file, for memberRoleName, launcherKeyArns, rules and events')
    .action(memberRole);
}
