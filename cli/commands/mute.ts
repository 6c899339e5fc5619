import { type Command, Option } from 'commander';
import type { MuteAnswer } from '../../core/contract/answers';
import { muteAnswerSchema } from '../../core/contract/schemas';
import { SEVERITIES, type Severity } from '../../core/findings/finding';
import { muteTarget } from '../../core/settings/mute';
import { timestamp } from '../../core/util/time';
import { printable } from '../../core/util/words';
import { askWatch } from '../shared/deployed-watch';
import { parseAccount, repeatable, type WatchCommandOptions, withWatchCommandOptions } from '../shared/options';
import { show } from '../shared/output';

interface UnmuteOptions extends WatchCommandOptions {
  readonly rule?: string[];
  readonly part?: string;
  readonly maxSeverity?: Severity;
}

interface MuteOptions extends UnmuteOptions {
  readonly for: string;
  readonly reason: string;
}

function mutedText({ mutes, note }: MuteAnswer): string {
  const lines = mutes.map((mute) => printable(`Muted ${muteTarget(mute)} until ${timestamp(mute.until ?? '')}.`));
  if (note !== undefined) lines.push(printable(note));
  return [
    ...lines,
    'This was announced on every channel. When the mute ends, an alert is sent for each finding that is still open.',
  ].join('\n');
}

function unmutedText({ mutes }: MuteAnswer): string {
  const lines = mutes.map((mute) => printable(`Ended the mute of ${muteTarget(mute)}.`));
  return [...lines, 'The next scan sends an alert for each finding that is still open.'].join('\n');
}

async function mute(resource: string, options: MuteOptions): Promise<void> {
  const { rule, part, maxSeverity, account, reason } = options;
  const payload = { action: 'mute', resource, rule, part, maxSeverity, account, for: options.for, reason };
  const answer = await askWatch(options, (caller) => ({ ...payload, by: caller }), muteAnswerSchema);
  show(answer, options.format, { text: mutedText });
}

async function unmute(resource: string, options: UnmuteOptions): Promise<void> {
  const { rule, part, maxSeverity, account } = options;
  const payload = { action: 'unmute', resource, rule, part, maxSeverity, account };
  const answer = await askWatch(options, () => payload, muteAnswerSchema);
  show(answer, options.format, { text: unmutedText });
}

const withFindingOptions = (command: Command): Command =>
  command
    .argument('<resource>', "a launcher's or a family's name, an ARN, or a glob of either")
    .option('--rule <id>', 'only this rule; repeatable (default: every rule)', repeatable())
    .option('--part <name>', 'only this part, such as a container (default: every part)')
    .addOption(new Option('--max-severity <severity>', 'only up to this severity (default: all)').choices(SEVERITIES))
    .option('--account <id>', 'only in this account (default: every account)', parseAccount);

export function addMute(program: Command): void {
  const command = program
    .command('mute')
    .description("mute the deployed watch's alerts for a resource, without redeploying it");
  withFindingOptions(command)
    .requiredOption('--for <duration>', 'how long, such as 12h or 2d; 30 days at most')
    .requiredOption('--reason <text>', 'the reason for the mute, which is announced on every alert channel');
  withWatchCommandOptions(command).action(mute);
}

export function addUnmute(program: Command): void {
  const command = program.command('unmute').description('end a mute early');
  withWatchCommandOptions(withFindingOptions(command)).action(unmute);
}
