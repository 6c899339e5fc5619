import type { Command } from 'commander';
import { type CheckFlags, checkPaths } from '../../commands/check/check';
import { countUndecided } from '../../core/findings/report';
import { makeConfig } from '../../core/settings/config';
import { type ReportOptions, type SetExitStatus, settingsFor, withReportOptions } from '../shared/options';
import { showNoResult, showReport, STATUS, warn } from '../shared/output';

interface CheckOptions extends ReportOptions, CheckFlags {
  readonly failOnUnknown?: boolean;
}

async function check(paths: readonly string[], options: CheckOptions): Promise<number> {
  const config = makeConfig(await settingsFor(options));
  const { report, problems } = await checkPaths(paths, options, config, Date.now());
  for (const problem of problems) warn(problem);
  if (!report) return showNoResult(problems, options.format);
  const status = showReport(report, options.format, options.failOn ?? config.minSeverity);
  const failsAsUnknown = options.failOnUnknown === true && countUndecided(report) > 0;
  return failsAsUnknown ? Math.max(status, STATUS.findings) : status;
}

export function addCheck(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('check')
    .description(
      'apply the rules to saved AWS output, to Terraform source and plans, and to Pulumi and CloudFormation files; needs no AWS access',
    )
    .argument('<path...>', 'files, folders, or - for standard input')
    .option('--base <path>', 'the template, definition or folder from before the change, to compare with')
    .option('--only-new', 'do not fail for findings that were there before the change')
    .option(
      '--source <dir>',
      "the folder where terraform plan ran, if it is neither the plan's own nor the current one",
    )
    .option('--fail-on-unknown', 'also exit with 1 if anything could not be judged');
  withReportOptions(command).action(async (paths: string[], options: CheckOptions) =>
    setExitStatus(await check(paths, options)),
  );
}
