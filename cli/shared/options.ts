// The flags that several commands share, and the settings file that they lie over.
import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type * as z from 'zod/mini';
import { SEVERITIES, type Severity } from '../../core/findings/finding';
import { parseSettings, type Settings, SETTINGS_FILE } from '../../core/settings/settings';
import { accountId, regionName } from '../../core/settings/values';
import { UserError } from '../../core/util/errors';
import { parseJson } from '../../iac/text/json';
import { readText } from '../../iac/text/text';
import type { Format } from './output';

/** The named settings file, or else the usual one if the current folder has it. */
export async function loadSettings(path?: string): Promise<Settings> {
  if (path === undefined && !existsSync(SETTINGS_FILE)) return {};
  const file = path ?? SETTINGS_FILE;
  const documents = parseJson(await readText(file), file);
  if (documents.length !== 1) throw new UserError(`${file}: must hold one JSON object; {} gives the defaults.`);
  return parseSettings(documents[0], file);
}

export interface CommonOptions {
  readonly format: Format;
  readonly config?: string;
  readonly reveal?: string[];
}

export interface ReportOptions extends CommonOptions {
  readonly failOn?: Severity;
}

export interface AwsOptions {
  readonly region?: string[];
  readonly account?: string[];
  readonly profile?: string;
  readonly rate?: number;
}

/** Commander ignores what an action returns, so a command reports its exit status through this. */
export type SetExitStatus = (status: number) => void;

export const repeatable =
  (parse: (text: string) => string = String) =>
  (text: string, earlier: string[] = []): string[] => [...earlier, parse(text)];

const parserFor =
  (schema: z.ZodMiniString, what: string) =>
  (text: string): string => {
    if (!schema.safeParse(text).success) throw new InvalidArgumentError(`Give ${what}.`);
    return text;
  };

export const parseAccount = parserFor(accountId, 'an account id of 12 digits');
const parseRegion = parserFor(regionName, 'a region such as us-east-1');

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number of 1 or more.');
  return Number(text);
}

function parseRate(text: string): number {
  if (!Number.isFinite(Number(text)) || Number(text) <= 0) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

export const formatOption = (...formats: Format[]): Option =>
  new Option('--format <format>', 'how to print the result').choices(formats).default('text');

export const withSettingsOptions = (command: Command): Command =>
  command
    .option('--config <file>', `settings file (default: ${SETTINGS_FILE}, if it exists)`)
    .option('--reveal <glob>', 'show the values of these variables, labels or options; repeatable', repeatable());

export const withCommonOptions = (command: Command, ...moreFormats: Format[]): Command =>
  withSettingsOptions(command.addOption(formatOption('text', 'json', 'markdown', ...moreFormats)));

export const withReportOptions = (command: Command): Command =>
  withCommonOptions(command, 'html', 'github').addOption(
    new Option(
      '--fail-on <severity>',
      'exit with 1 if a finding has this severity or higher (default: the minSeverity setting, or warning)',
    ).choices(SEVERITIES),
  );

export const withAwsOptions = (command: Command, note = ''): Command =>
  command
    .option('--region <region>', `AWS region${note}`, repeatable(parseRegion))
    .option('--account <id>', `another account, read through the member role${note}`, repeatable(parseAccount))
    .option('--profile <name>', 'AWS profile')
    .option(
      '--rate <n>',
      'the maximum number of ECS read calls per second (default: the readsPerSecond setting, or 10)',
      parseRate,
    );

/** The settings file, with the flags laid over it. */
export async function settingsFor({
  config,
  reveal = [],
  rate,
}: CommonOptions & Pick<AwsOptions, 'rate'>): Promise<Settings> {
  const settings = await loadSettings(config);
  return {
    ...settings,
    reveal: [...(settings.reveal ?? []), ...reveal],
    readsPerSecond: rate ?? settings.readsPerSecond,
  };
}

export const DEFAULT_STACK = 'DriftWatch';

export interface WatchOptions extends Pick<AwsOptions, 'region' | 'profile'> {
  readonly stack?: string;
  readonly function?: string;
}

export interface WatchCommandOptions extends WatchOptions {
  readonly format: 'text' | 'json';
  readonly account?: string;
}

export const withWatchOptions = (command: Command, note = ''): Command =>
  command
    .option('--stack <name>', `the CloudFormation stack of the deployed watch${note}`)
    .addOption(
      new Option('--function <name>', "the name or ARN of the deployed watch's on-demand function").conflicts('stack'),
    );

/** For a command that does nothing but ask the watch. */
export const withWatchCommandOptions = (command: Command): Command =>
  withWatchOptions(command, ` (default: ${DEFAULT_STACK})`)
    .option('--region <region>', 'the region that the watch is deployed in', repeatable(parseRegion))
    .option('--profile <name>', 'AWS profile')
    .addOption(formatOption('text', 'json'));
