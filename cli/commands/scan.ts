import type { Command } from 'commander';
import { DEFAULT_DEPTH, scanOnce } from '../../commands/scan';
import { makeReport } from '../../core/findings/report';
import { reportWithNames } from '../../core/settings/scopes';
import { inEveryScope } from '../shared/every-scope';
import {
  type AwsOptions,
  parseCount,
  repeatable,
  type ReportOptions,
  type SetExitStatus,
  withAwsOptions,
  withReportOptions,
} from '../shared/options';
import { showReport, warn, whyIncomplete } from '../shared/output';

interface Options extends ReportOptions, AwsOptions {
  readonly family?: string[];
  readonly depth: number;
}

async function scan(options: Options): Promise<number> {
  const { results, config, names, unmatched } = await inEveryScope(options, (aws, config, listeners) =>
    scanOnce(aws, config, options.depth, { ...listeners, countsChurn: options.format === 'html' }),
  );
  const scanned = reportWithNames(makeReport(results), names);
  const problems = scanned.complete ? unmatched : [];
  if (!scanned.complete) {
    warn(whyIncomplete(scanned) ?? 'the scan is incomplete: turn on the rule scan-incomplete to see why.');
  }
  for (const problem of problems) warn(problem);
  return showReport(
    makeReport([scanned, { complete: problems.length === 0, notes: problems }]),
    options.format,
    options.failOn ?? config.minSeverity,
  );
}

export function addScan(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('scan')
    .description(
      "find an account's outages, check its launchers and compare its newest revisions; stores and sends nothing",
    )
    .option('--family <glob>', 'only these families; repeatable', repeatable())
    .option(
      '--depth <n>',
      'how many of the newest pairs of revisions to compare in each family',
      parseCount,
      DEFAULT_DEPTH,
    );
  withReportOptions(withAwsOptions(command, '; repeatable')).action(async (options: Options) =>
    setExitStatus(await scan(options)),
  );
}
