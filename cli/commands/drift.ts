import type { Command } from 'commander';
import pMap from 'p-map';
import { withClient } from '../../aws/client/connect';
import { compareStates, type ReadScopes, readStates } from '../../commands/drift/drift';
import { makeReport } from '../../core/findings/report';
import { type Config, makeConfig } from '../../core/settings/config';
import { accountNamesOf, reportWithNames } from '../../core/settings/scopes';
import type { Scope } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { notReadNote } from '../../iac/text/file-error';
import { signIn } from '../shared/aws';
import { SCOPES_AT_ONCE } from '../shared/every-scope';
import {
  type AwsOptions,
  type ReportOptions,
  type SetExitStatus,
  settingsFor,
  withAwsOptions,
  withReportOptions,
} from '../shared/options';
import { errorLine, showNoResult, showReport, warn, whyIncomplete } from '../shared/output';

type Options = ReportOptions & AwsOptions;

const SOME_NOT_READ = 'some resources could not be read; the report lists each as not judged, with the reason.';

/** Where the flags say to look for a resource whose ARN the state lacks. Without them it is not looked for. */
async function scopeInFlags(options: Options, { settings }: Config): Promise<Scope | undefined> {
  const { region = [], account = [] } = options;
  if (region.length > 1 || account.length > 1) {
    throw new UserError(
      'give --region and --account at most once: they apply only to resources that have no ARN in the state.',
    );
  }
  if (region.length + account.length === 0) return undefined;
  const { own } = await signIn(region[0], options, settings);
  return { account: account[0] ?? own.account, region: own.region };
}

async function drift(paths: readonly string[], options: Options): Promise<number> {
  const config = makeConfig(await settingsFor(options));
  const { contents, errors } = await readStates(paths);

  for (const { message } of errors) warn(message);
  if (!contents.states?.length) return showNoResult(errors.map(errorLine), options.format);

  const readScopes: ReadScopes = async (scopes, read) => {
    const { access } = await signIn(options.region?.[0] ?? scopes[0].region, options, config.settings);
    return pMap(scopes, (scope) => withClient(scope, access, read), { concurrency: SCOPES_AT_ONCE });
  };
  const compared = await compareStates(contents, config, await scopeInFlags(options, config), readScopes);
  if (!compared.complete) warn(whyIncomplete(compared) ?? SOME_NOT_READ);
  const unread = errors.map(notReadNote);
  const report = makeReport([compared, { complete: unread.length === 0, notes: unread, unread }]);
  const named = reportWithNames(report, accountNamesOf(config.settings));
  return showReport(named, options.format, options.failOn ?? config.minSeverity);
}

export function addDrift(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('drift')
    .description('compare what a Terraform or Pulumi state declares with what runs in AWS')
    .argument('<state...>', 'a .tfstate, terraform show -json, pulumi stack export, or - for standard input');
  withReportOptions(withAwsOptions(command, ', for a resource whose ARN the state lacks')).action(
    async (paths: string[], options: Options) => setExitStatus(await drift(paths, options)),
  );
}
