// The settings, compiled into the questions that scans and rules ask of them.
import { needsOf } from '../engine/evaluate';
import type { RuleConfig } from '../engine/rule';
import type { Severity } from '../findings/finding';
import { type ReadAction, REQUIRED_READ_ACTIONS } from '../kinds/read-actions';
import { RULES } from '../rules';
import { unique } from '../util/collections';
import { globs, type Matcher, optionalGlob } from '../util/glob';
import { digest } from '../util/json';
import { allRoutes, type RouteLists } from './channels';
import { type Mute, muteMatcher } from './mute';
import { type ProductionTest, productionTest } from './production';
import type { WatchSettings } from './settings';
import { DEFAULTS } from './values';

export interface Config extends RuleConfig {
  readonly settings: WatchSettings;
  readonly minSeverity: Severity;
  readonly watches: Matcher;
  readonly isProduction: ProductionTest;
  /** The tags that routes and `production` name. No other is kept. */
  readonly tagKeys: readonly string[];
  /** A launcher whose family cannot be known is watched unless the settings name the families to include. */
  watchesLauncherOf(family: string | undefined): boolean;
  /** Changes with the release. What was cached of a revision under another is read again. */
  readonly analysisVersion: string;
  /** Changes whenever a diff made under these settings could. */
  readonly diffVersion: string;
}

export function familyFilter({ include = ['*'], exclude = [] }: WatchSettings['families'] = {}): Matcher {
  const isIncluded = globs(include);
  const isExcluded = globs(exclude);
  return (family) => isIncluded(family) && !isExcluded(family);
}

/** The tags that have to be read. */
export function selectedTagKeys(settings: WatchSettings & RouteLists): string[] {
  const filters = [...allRoutes(settings).map(({ route }) => route), settings.production];
  return unique(filters.flatMap((filter) => Object.keys(filter?.tags ?? {}))).sort();
}

/** What the `rules` setting says of a rule. */
function levelOf({ rules = {} }: WatchSettings, ruleId: string): Severity | 'off' | undefined {
  const levels: Readonly<Record<string, Severity | 'off' | undefined>> = rules;
  return levels[ruleId];
}

function compileApply(settings: WatchSettings, rules: Config['rules']): Config['apply'] {
  const conditions = new Set(rules.filter(({ kind }) => kind === 'condition').map(({ id }) => id));
  const mutes = (settings.mute ?? []).map((mute) => ({ ...mute, matches: muteMatcher(mute) }));
  return (finding, now) => {
    const severity = levelOf(settings, finding.rule) ?? finding.severity;
    if (severity === 'off') return undefined;
    const isCapped = severity === 'critical' && finding.inProduction === false && conditions.has(finding.rule);
    const graded = { ...finding, severity: isCapped ? 'warning' : severity };
    const mute = mutes.find(({ matches }) => matches(graded, now));
    if (!mute) return graded;
    return { ...graded, muted: { until: mute.until, reason: mute.reason } };
  };
}

/** A caller chooses the name of its own session, so that name must earn it no trust. */
const withoutSessionName = (arn: string): string => arn.replace(/(:assumed-role\/[^/]+\/|:federated-user\/).*/, '$1');

/** `release` matters only to the watch, which keeps what it has worked out from one release to the next. */
export function makeConfig(settings: WatchSettings & RouteLists, rules: Config['rules'] = RULES, release = ''): Config {
  const watches = familyFilter(settings.families);
  const reveal = globs(settings.reveal ?? []);
  const isTrusted = globs(settings.trustedDeployers ?? []);
  const deployStamps = globs(settings.deployStamps ?? []);
  const ignores = (settings.ignore ?? []).map(({ family, path }) => ({
    matchesFamily: optionalGlob(family),
    matchesPath: globs([path]),
  }));

  return {
    settings,
    rules,
    minSeverity: settings.minSeverity ?? DEFAULTS.minSeverity,
    watches,
    isProduction: productionTest(settings),
    tagKeys: selectedTagKeys(settings),
    trusts: (arn) => isTrusted(withoutSessionName(arn)),
    watchesLauncherOf: (family) => watches(family ?? '*'),
    analysisVersion: digest([release, rules.map(({ id }) => id)], 8),
    diffVersion: digest([release, settings.ignore, settings.reveal, settings.deployStamps], 8),
    diffFilters: (family) => ({
      reveal,
      deployStamps,
      ignore: (path) => ignores.some((entry) => entry.matchesFamily(family) && entry.matchesPath(path)),
    }),
    isOff: (ruleId) => levelOf(settings, ruleId) === 'off',
    apply: compileApply(settings, rules),
  };
}

/** The config, with mutes beside those of its settings. */
export function withMutes(config: Config, mutes: readonly Mute[]): Config {
  const { settings } = config;
  return { ...config, apply: compileApply({ ...settings, mute: [...(settings.mute ?? []), ...mutes] }, config.rules) };
}

/** The actions to grant under these settings. A rule that is off is granted no reads. */
export function grantedReadActions(settings: WatchSettings): ReadAction[] {
  return unique([...REQUIRED_READ_ACTIONS, ...needsOf(makeConfig(settings)).flatMap(({ actions }) => actions)]);
}
