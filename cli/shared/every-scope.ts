// For commands that read every account and region that the flags and the settings name.
import { SingleBar } from 'cli-progress';
import pMap from 'p-map';
import { withClient } from '../../aws/client/connect';
import type { ScopeClient } from '../../aws/client/scope-client';
import type { ScanListeners } from '../../commands/scan';
import { type Config, makeConfig } from '../../core/settings/config';
import { type AccountNames, accountNamesOf, requireScopes, watchedScopes } from '../../core/settings/scopes';
import { scopeName } from '../../core/util/arn';
import { sum } from '../../core/util/collections';
import { globs } from '../../core/util/glob';
import { organizationAccounts, signIn } from './aws';
import { type AwsOptions, type CommonOptions, settingsFor } from './options';

interface ProgressBar {
  /** Reports how far one of the scopes has come. */
  update(scope: string, done: number, total: number): void;
  stop(): void;
}

interface Counts {
  readonly done: number;
  readonly total: number;
}

const QUIET_MILLISECONDS = 1_000;

/** A bar on standard error, if that is a terminal and the scan turns out to be long. */
function startProgress(): ProgressBar {
  const bar = new SingleBar({
    stream: process.stderr,
    clearOnComplete: true,
    format: 'Scanning {bar} {value}/{total} families',
    barsize: 30,
    linewrap: true,
    emptyOnZero: true,
  });
  const scopes = new Map<string, Counts>();
  const count = (which: keyof Counts): number => sum([...scopes.values()].map((counts) => counts[which]));
  const timer = setTimeout(() => bar.start(count('total'), count('done')), QUIET_MILLISECONDS);
  return {
    update(scope, done, total) {
      scopes.set(scope, { done, total });
      if (!bar.isActive) return;
      bar.setTotal(count('total'));
      bar.update(count('done'));
    },
    stop() {
      clearTimeout(timer);
      bar.stop();
    },
  };
}

/** Each scope has quotas of its own. */
export const SCOPES_AT_ONCE = 8;

type Options = AwsOptions & CommonOptions & { readonly family?: string[] };

interface ScopeResults<T> {
  readonly results: T[];
  readonly config: Config;
  readonly names: AccountNames;
  /** A sentence for each `--family` that matched nothing. A misspelt family must not pass for a healthy one. */
  readonly unmatched: string[];
}

export async function inEveryScope<T>(
  options: Options,
  work: (aws: ScopeClient, config: Config, listeners: ScanListeners) => Promise<T>,
): Promise<ScopeResults<T>> {
  const given = await settingsFor(options);
  const { region: regions = given.regions, account: accounts = given.accounts, family: wanted } = options;
  // --account stands for both ways in which the settings name accounts.
  const organization = options.account ? undefined : given.organization;
  const settings = {
    ...given,
    regions,
    accounts,
    organization,
    families: wanted ? { include: wanted } : given.families,
  };
  const { own, access } = await signIn(regions?.[0], options, settings);
  const members = organization && (await organizationAccounts(organization, access));
  const scopes = watchedScopes(settings, own, members);
  requireScopes(scopes);

  const config = makeConfig(settings);
  const listings: (readonly string[])[] = [];
  const progress = startProgress();
  const results = await pMap(
    scopes,
    (scope) =>
      withClient(scope, access, (aws) =>
        work(aws, config, {
          onProgress: (done, total) => progress.update(scopeName(scope), done, total),
          onListed: (families) => listings.push(families),
        }),
      ),
    { concurrency: SCOPES_AT_ONCE },
  ).finally(() => progress.stop());

  const listed = listings.flat();
  const unmatched = (wanted ?? [])
    .filter((glob) => !listed.some(globs([glob])))
    .map((glob) => `No family with an ACTIVE revision matches "${glob}": check the name, the region and the account.`);
  return { results, config, names: accountNamesOf(settings, members), unmatched };
}
