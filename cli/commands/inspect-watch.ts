// The commands that ask a deployed watch how it is doing: status and doctor.
import type { Command } from 'commander';
import { diagnosisSchema, statusSchema } from '../../core/contract/schemas';
import { diagnosisText, statusText } from '../format/status';
import { askWatch } from '../shared/deployed-watch';
import { parseAccount, type SetExitStatus, type WatchCommandOptions, withWatchCommandOptions } from '../shared/options';
import { show, STATUS } from '../shared/output';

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

async function doctor(options: WatchCommandOptions): Promise<number> {
  const diagnosis = await askWatch(options, () => ({ action: 'doctor', account: options.account }), diagnosisSchema);
  show(diagnosis, options.format, { text: diagnosisText });
  return diagnosis.ok ? STATUS.clean : STATUS.findings;
}

export function addDoctor(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('doctor')
    .description('check that the deployed watch can read its accounts, run scans and deliver alerts; changes nothing')
    .option('--account <id>', 'only this account', parseAccount);
  withWatchCommandOptions(command).action(async (options: WatchCommandOptions) => setExitStatus(await doctor(options)));
}
