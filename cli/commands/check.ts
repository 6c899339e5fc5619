import type { Command } from 'commander';
import { readBase } from '../../commands/check/base';
import { whyNothingIsJudged } from '../../commands/check/coverage';
import { judgeChange } from '../../commands/check/judge-change';
import { countUndecided } from '../../core/findings/report';
import { makeConfig } from '../../core/settings/config';
import { UserError } from '../../core/util/errors';
import { plural } from '../../core/util/words';
import { readPaths } from '../../iac/paths';
import type { TerraformSource } from '../../iac/terraform/hcl/source';
import { type ReportOptions, type SetExitStatus, settingsFor, withReportOptions } from '../shared/options';
import { errorLine, showNoResult, showReport, STATUS, warn } from '../shared/output';

interface CheckOptions extends ReportOptions {
  readonly failOnUnknown?: boolean;
  readonly source?: string;
  readonly base?: string;
  readonly onlyNew?: boolean;
}

/** The HCL parser is loaded only when it is needed. */
async function readSource(folder: string): Promise<TerraformSource> {
  const { TerraformSource } = await import('../../iac/terraform/hcl/source.js');
  return TerraformSource.read(folder);
}

async function check(paths: readonly string[], options: CheckOptions): Promise<number> {
  const config = makeConfig(await settingsFor(options));
  const source = options.source === undefined ? undefined : await readSource(options.source);
  const read = await readPaths(paths, source);
  const { filesRead, filesSkipped, errors } = read;
  const unread = whyNothingIsJudged(read);
  const problems = errors.map(errorLine);
  if (unread.length > 0) problems.push('nothing was judged, although these files declare ECS.', ...unread);
  for (const problem of problems) warn(problem);
  if (unread.length > 0 || (filesRead === 0 && errors.length > 0)) return showNoResult(problems, options.format);
  if (filesRead === 0) {
    throw new UserError(
      `${paths.join(', ')}: no task definition, launcher, plan, state or template among ${plural(filesSkipped, 'file')}; check the path, or pass one file by name to see why it is not recognised.`,
    );
  }

  const base = options.base === undefined ? undefined : await readBase(options.base, paths, read.contents);
  const report = judgeChange(read, { base, onlyNew: options.onlyNew }, config, Date.now());
  const status = showReport(source?.locate(report) ?? report, options.format, options.failOn ?? config.minSeverity);
  const failsAsUnknown = options.failOnUnknown === true && countUndecided(report) > 0;
  return failsAsUnknown ? Math.max(status, STATUS.findings) : status;
}

export function addCheck(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('check')
    .description(
      'apply the rules to saved AWS output and to Terraform, Pulumi and CloudFormation files; needs no AWS access',
    )
    .argument('<path...>', 'files, folders, or - for standard input')
    .option('--base <path>', 'the template, definition or folder from before the change, to compare with')
    .option('--only-new', 'do not fail for findings that were there before the change')
    .option(
      '--source <dir>',
      'the folder where terraform plan ran; resolves values that the plan leaves unknown, and adds line numbers',
    )
    .option('--fail-on-unknown', 'also exit with 1 if anything could not be judged');
  withReportOptions(command).action(async (paths: string[], options: CheckOptions) =>
    setExitStatus(await check(paths, options)),
  );
}
