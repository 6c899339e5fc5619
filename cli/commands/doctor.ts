import type { Command } from 'commander';
import { diagnosisSchema } from '../../core/contract/schemas';
import { diagnosisText } from '../format/diagnosis';
import { askWatch } from '../shared/deployed-watch';
import { parseAccount, type SetExitStatus, type WatchCommandOptions, withWatchCommandOptions } from '../shared/options';
import { show, STATUS } from '../shared/output';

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
