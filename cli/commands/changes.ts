import { type Command, InvalidArgumentError } from 'commander';
import { readRecentChanges } from '../../commands/changes';
import { type ChangeList, changeListSchema, makeChangeList, type TimeWindow } from '../../core/journal/changes';
import { type GivenTimes, parseWindow } from '../../core/journal/window';
import { changesWithNames } from '../../core/settings/scopes';
import { UserError } from '../../core/util/errors';
import { changeListText } from '../format/change-list';
import { changesHtml } from '../format/html/changes';
import { askWatch } from '../shared/deployed-watch';
import { inEveryScope } from '../shared/every-scope';
import {
  type AwsOptions,
  type CommonOptions,
  formatOption,
  repeatable,
  type SetExitStatus,
  type WatchOptions,
  withAwsOptions,
  withSettingsOptions,
  withWatchOptions,
} from '../shared/options';
import { show, STATUS, warn } from '../shared/output';

interface Options extends CommonOptions, AwsOptions, WatchOptions, GivenTimes {
  readonly family?: string[];
}

function askJournal(options: Options): Promise<ChangeList> {
  const { since, until, family = [], account = [], reveal } = options;
  if (reveal) {
    throw new UserError(
      '--reveal does not work with --stack or --function, because the journal does not store hidden values: leave out --reveal, or read the account directly.',
    );
  }
  if (account.length > 1) throw new UserError('give --account once, or leave it out for every watched account.');
  const glob = family.length > 1 ? `{${family.join(',')}}` : family[0];
  const payload = { action: 'changes', since, until, family: glob, account: account[0] };
  return askWatch(options, () => payload, changeListSchema);
}

async function readAccounts(options: Options, window: TimeWindow): Promise<ChangeList> {
  const { results, names, unmatched } = await inEveryScope(options, (aws, config, listeners) =>
    readRecentChanges(aws, config, window, listeners),
  );
  // A family may only seem to be missing, where something could not be read.
  const gaps = makeChangeList(window, results).complete ? unmatched : [];
  return changesWithNames(makeChangeList(window, [...results, { gaps }]), names);
}

async function changes(options: Options): Promise<number> {
  const window = parseWindow(options, Date.now(), '--');
  const hasWatch = options.stack !== undefined || options.function !== undefined;
  const list = hasWatch ? await askJournal(options) : await readAccounts(options, window);

  show(list, options.format, { text: changeListText, html: (value, { now }) => changesHtml(value, now) });
  if (list.complete) return STATUS.clean;
  warn(`the list is incomplete. ${list.notes[0] ?? ''}`);
  return STATUS.error;
}

function parseGlob(text: string): string {
  if (text === '') throw new InvalidArgumentError("Give a family's name, or a glob such as 'web*'.");
  return text;
}

export function addChanges(program: Command, setExitStatus: SetExitStatus): void {
  const command = program
    .command('changes')
    .description(
      "list what changed, newest first; reads the account, or with --stack or --function a deployed watch's journal",
    )
    .option('--since <time>', 'the start of the period: a duration such as 90m or 2d, or an ISO 8601 time', '1h')
    .option('--until <time>', 'the end of the period, in the same form as --since (default: now)')
    .option('--family <glob>', 'only these families and their launchers; repeatable', repeatable(parseGlob))
    .addOption(formatOption('text', 'json', 'html'));
  withSettingsOptions(withAwsOptions(withWatchOptions(command))).action(async (options: Options) =>
    setExitStatus(await changes(options)),
  );
}
