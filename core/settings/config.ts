// The settings, compiled into the questions that scans and rules ask of them.
import type { DiffFilters } from '../definition/diff/diff';
import type { Rule } from '../engine/rule';
import type { Finding, Severity } from '../findings/finding';
import { type RuleId, RULES } from '../rules';
import { unique } from '../util/collections';
import { globs, type Matcher, optionalGlob } from '../util/glob';
import { digest } from '../util/json';
import { DEFAULTS } from './defaults';
import { type Mute, muteMatcher } from './mute';
import type { SlackFilter, WatchSettings } from './settings';

/** Raise this when `factsOf`, or the check of a listed definition rule, answers differently. */
const ANALYSIS_VERSION = 3;
/** Raise this when a diff hides or marks more, so that stored changes are worded again. */
const DIFF_VERSION = 3;

export interface Config {
  readonly settings: WatchSettings;
  readonly rules: readonly Rule<RuleId>[];
  readonly minSeverity: Severity;
  readonly watches: Matcher;
  /** The tags that Slack routes name. No other is kept. */
  readonly tagKeys: readonly string[];
  /** Whether a revision's `registeredBy` is one of the `trustedDeployers`. */
  readonly trusts: Matcher;
  /** A launcher whose family cannot be known is watched unless the settings name the families to include. */
  watchesLauncherOf(family: string | undefined): boolean;
  /** Changes whenever what is cached of a revision could, as when a definition rule is added. */
  readonly analysisVersion: string;
  /** Changes whenever a diff made under these settings could. */
  readonly diffVersion: string;
  diffFilters(family: string): DiffFilters;
  /** The finding as `rules` and `mute` leave it; undefined if its rule is off. */
  apply(finding: Finding, now: number): Finding | undefined;
}

export function familyFilter({ include = ['*'], exclude = [] }: WatchSettings['families'] = {}): Matcher {
  const isIncluded = globs(include);
  const isExcluded = globs(exclude);
  return (family) => isIncluded(family) && !isExcluded(family);
}

function compileApply(settings: WatchSettings): Config['apply'] {
  const mutes = (settings.mute ?? []).map((mute) => ({ ...mute, matches: muteMatcher(mute) }));
  return (finding, now) => {
    const severity = settings.rules?.[finding.rule] ?? finding.severity;
    if (severity === 'off') return undefined;
    const graded = { ...finding, severity };
    const mute = mutes.find(({ matches }) => matches(graded, now));
    if (!mute) return graded;
    return { ...graded, muted: { until: mute.until, reason: mute.reason } };
  };
}

export function makeConfig(
  settings: WatchSettings & { slack?: readonly SlackFilter[] },
  rules: Config['rules'] = RULES,
): Config {
  const watches = familyFilter(settings.families);
  const reveal = globs(settings.reveal ?? []);
  const deployStamps = globs(settings.deployStamps ?? []);
  const ignores = (settings.ignore ?? []).map(({ family, path }) => ({
    matchesFamily: optionalGlob(family),
    matchesPath: globs([path]),
  }));
  const definitionRules = rules.filter((rule) => 'checkDefinition' in rule).map((rule) => rule.id);
  return {
    settings,
    rules,
    minSeverity: settings.minSeverity ?? DEFAULTS.minSeverity,
    watches,
    tagKeys: unique((settings.slack ?? []).flatMap(({ tags = {} }) => Object.keys(tags))).sort(),
    trusts: globs(settings.trustedDeployers ?? []),
    watchesLauncherOf: (family) => watches(family ?? '*'),
    analysisVersion: digest([ANALYSIS_VERSION, definitionRules], 8),
    diffVersion: digest([DIFF_VERSION, settings.ignore, settings.reveal, settings.deployStamps], 8),
    diffFilters: (family) => ({
      reveal,
      deployStamps,
      ignore: (path) => ignores.some((entry) => entry.matchesFamily(family) && entry.matchesPath(path)),
    }),
    apply: compileApply(settings),
  };
}

/** The policy, with mutes beside those of its settings. */
export function withMutes(config: Config, mutes: readonly Mute[]): Config {
  const { settings } = config;
  return { ...config, apply: compileApply({ ...settings, mute: [...(settings.mute ?? []), ...mutes] }) };
}
