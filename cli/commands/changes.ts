import { type Command, InvalidArgumentError } from 'commander';
import { readRecentChanges } from '../../commands/changes';
import { openOutages } from '../../commands/failures';
import { statusSchema } from '../../core/contract/schemas';
import { type ChangeList, changeListSchema, makeChangeList, type TimeWindow } from '../../core/journal/changes';
import { type GivenTimes, parseWindow } from '../../core/journal/window';
import { changesWithNames, withAccountName } from '../../core/settings/scopes';
import { UserError } from '../../core/util/errors';
import { globs } from '../../core/util/glob';
import { changesHtml, type ChangesPage } from '../format/html/changes';
import { changeListText } from '../format/text';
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

/** Only the page shows failures, so they are read only for it. */
async function readWatch(options: Options, window: TimeWindow): Promise<ChangesPage> {
  const list = await askJournal(options);
  if (options.format !== 'html') return { list, failures: [] };
  const status = await askWatch(options, () => ({ action: 'status', account: options.account?.[0] }), statusSchema);
  const isAskedFor = options.family ? globs(options.family) : () => true;
  const failures = openOutages(status, window).filter(({ family = '' }) => isAskedFor(family));
  return {
    list,
    failures,
    failuresNote:
      'Failures are the outages that are still open, from when the watch saw them. The journal keeps none that ended.',
  };
}

async function readAccounts(options: Options, window: TimeWindow): Promise<ChangesPage> {
  const { results, names, unmatched } = await inEveryScope(options, (aws, config, listeners) =>
    readRecentChanges(aws, config, window, { ...listeners, readsFailures: options.format === 'html' }),
  );
  // A family may only seem to be missing, where something could not be read.
  const gaps = makeChangeList(window, results).complete ? unmatched : [];
  return {
    list: changesWithNames(makeChangeList(window, [...results, { gaps }]), names),
    failures: results.flatMap(({ failed }) => failed.map((one) => withAccountName(one, names))),
    failuresNote: 'Failures come from the stopped tasks, which ECS keeps for about an hour.',
  };
}

async function changes(options: Options): Promise<number> {
  const window = parseWindow(options, Date.now(), '--');
  const hasWatch = options.stack !== undefined || options.function !== undefined;
  const page = hasWatch ? await readWatch(options, window) : await readAccounts(options, window);
  const { list } = page;

  show(list, options.format, { text: changeListText, html: (_, { now }) => changesHtml(page, now) });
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
    .option(
      '--since <time>',
      'the start of the period: a duration such as 90m or 2d, a date, or an ISO 8601 time with its zone',
      '1h',
    )
    .option('--until <time>', 'the end of the period, in the same form as --since (default: now)')
    .option('--family <glob>', 'only these families and their launchers; repeatable', repeatable(parseGlob))
    .addOption(formatOption('text', 'json', 'html'));
  withSettingsOptions(withAwsOptions(withWatchOptions(command), '; repeatable, unless a watch is asked')).action(
    async (options: Options) => setExitStatus(await changes(options)),
  );
}
