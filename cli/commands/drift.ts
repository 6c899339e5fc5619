import type { Command } from 'commander';
import pMap from 'p-map';
import { withClient } from '../../aws/client/connect';
import { onePerResource } from '../../commands/check/coverage';
import { type Declarations, declarationsOf } from '../../commands/drift/declarations';
import { judgeScope } from '../../commands/drift/judge-scope';
import { readStates } from '../../commands/drift/read-states';
import { makeReport, type Report } from '../../core/findings/report';
import { type Config, makeConfig } from '../../core/settings/config';
import { accountNamesOf, reportWithNames } from '../../core/settings/scopes';
import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import type { State } from '../../iac/model/resource';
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

function scopesOf({ definitions, resources }: Declarations): Scope[] {
  const byName = new Map([...definitions, ...resources].map(({ scope }) => [scopeName(scope), scope]));
  return [...byName.values()];
}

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

async function judgeStates(states: readonly State[], options: Options, config: Config): Promise<Report> {
  const declarations = declarationsOf(states, config, await scopeInFlags(options, config));
  const { complete, unjudged } = declarations;
  const unread = makeReport([{ complete, unjudged }]);
  const scopes = scopesOf(declarations);
  if (!scopes[0]) return unread;

  const { access } = await signIn(options.region?.[0] ?? scopes[0].region, options, config.settings);
  const reports = await pMap(
    scopes,
    (scope) => withClient(scope, access, (aws) => judgeScope(aws, declarations, config)),
    { concurrency: SCOPES_AT_ONCE },
  );
  return makeReport([...reports, unread]);
}

async function drift(paths: readonly string[], options: Options): Promise<number> {
  const config = makeConfig(await settingsFor(options));
  const { contents, errors } = await readStates(paths);
  const { states = [], unread } = contents;
  for (const { message } of errors) warn(message);
  if (states.length === 0) return showNoResult(errors.map(errorLine), options.format);

  const judged = await judgeStates(states, options, config);
  if (!judged.complete) warn(whyIncomplete(judged) ?? SOME_NOT_READ);
  const unjudged = onePerResource([...judged.unjudged, ...unread]);
  // The wrong workspace must not pass for one without drift.
  if (judged.notes.length + unjudged.length === 0) {
    const files = states.map(({ file }) => file).join(', ');
    throw new UserError(
      `${files}: no task definition or launcher to compare; check the workspace or stack, and the "families" setting.`,
    );
  }

  const notes = errors.map(notReadNote);
  const report = makeReport([
    { ...judged, unjudged },
    { complete: errors.length === 0, notes },
  ]);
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
