import type { Command } from 'commander';
import { statusSchema } from '../../core/contract/schemas';
import { statusText } from '../format/status';
import { askWatch } from '../shared/deployed-watch';
import { parseAccount, type WatchCommandOptions, withWatchCommandOptions } from '../shared/options';
import { show } from '../shared/output';

async function status(options: WatchCommandOptions): Promise<void> {
  const answer = await askWatch(options, () => ({ action: 'status', account: options.account }), statusSchema);
  show(answer, options.format, { text: statusText });
}

export function addStatus(program: Command): void {
  const command = program
    .command('status')
    .description("show the deployed watch's latest scans, open findings and mutes")
    .option('--account <id>', 'only this account', parseAccount);
  withWatchCommandOptions(command).action(status);
}
