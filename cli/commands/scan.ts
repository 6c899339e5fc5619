import type { Command } from 'commander';
import pMap from 'p-map';
import { scopeName } from '../../core/util/arn';
import { globs } from '../../core/util/glob';
import { makePolicy } from '../../core/settings/policy';
import { makeReport, type Report } from '../../core/findings/report';
import { watchedScopes } from '../../core/settings/scopes';
import { withAccount } from '../../scan/aws/connect';
import { DEFAULT_DEPTH, scanOnce } from '../../scan/scan-once';
import { SCOPES_AT_ONCE, signIn } from '../aws';
import {
  type AwsOptions,
  type Finish,
  parseCount,
  repeatable,
  type ReportOptions,
  settingsFor,
  withAwsOptions,
  withReportOptions,
} from '../options';
import { showReport } from '../output';
import { startProgress } from '../progress';
import { warn } from '../errors';

interface Options extends ReportOptions, AwsOptions {
  readonly family?: string[];
  readonly depth: number;
}

function whyIncomplete({ findings }: Report): string {
  const [first, ...others] = findings.filter(({ rule }) => rule === 'scan-incomplete');
  if (!first) return 'the scan is incomplete: switch the rule scan-incomplete on to see why.';
  const reason = `${first.title}: ${first.fix}.`;
  return others.length > 0 ? `${reason} The report names ${others.length} more.` : reason;
}

async function scan(options: Options): Promise<number> {
  const given = await settingsFor(options);
  const { region: regions = given.regions, account: accounts = given.accounts, family: wanted } = options;
  const settings = { ...given, regions, accounts, families: wanted ? { include: wanted } : given.families };
  const { own, access } = await signIn(regions?.[0], options, settings);

  const policy = makePolicy(settings);
  const listings: (readonly string[])[] = [];
  const progress = startProgress();
  const reports = await pMap(
    watchedScopes(settings, own),
    (scope) =>
      withAccount(scope, access, (account) =>
        scanOnce(account, policy, options.depth, {
          onProgress: (done, total) => progress.update(scopeName(scope), done, total),
          onListed: (families) => listings.push(families),
        }),
      ),
    { concurrency: SCOPES_AT_ONCE },
  ).finally(() => progress.stop());

  const scanned = makeReport(reports);
  // A misspelt family must not pass for a healthy one.
  const unmatched = scanned.complete ? (wanted ?? []).filter((glob) => !listings.flat().some(globs([glob]))) : [];
  const problems = unmatched.map(
    (glob) => `No family with an ACTIVE revision matches "${glob}": check the name, the region and the account.`,
  );
  if (!scanned.complete) warn(whyIncomplete(scanned));
  for (const problem of problems) warn(problem);
  return showReport(
    makeReport([scanned, { complete: problems.length === 0, notes: problems }]),
    options.format,
    options.failOn ?? policy.minSeverity,
  );
}

export function addScan(program: Command, finish: Finish): void {
  const command = program
    .command('scan')
    .description('read an account, compare its newest revisions and judge its launchers; keeps and sends nothing')
    .option('--family <glob>', 'only these families; repeatable', repeatable())
    .option('--depth <n>', 'newest pairs of revisions to compare in each family', parseCount, DEFAULT_DEPTH);
  withReportOptions(withAwsOptions(command, '; repeatable')).action(async (options: Options) =>
    finish(await scan(options)),
  );
}
