// The settings, compiled into the questions that scans and rules ask of them.
import type { DiffPolicy } from '../definition/diff';
import type { Finding, Severity } from '../findings/finding';
import { globs, type Matcher } from '../util/glob';
import { digest } from '../util/json';
import { DEFAULTS, type WatchSettings } from './settings';
import { DAY } from '../util/time';

export interface Policy {
  readonly settings: WatchSettings;
  readonly minSeverity: Severity;
  readonly watches: Matcher;
  /** A launcher whose family cannot be known is watched unless the settings name the families to include. */
  watchesLauncherOf(family: string | undefined): boolean;
  /** Changes whenever a diff made under these settings could. */
  readonly diffStamp: string;
  diffPolicy(family: string): DiffPolicy;
  /** The finding as `rules` and `mute` leave it; undefined if its rule is off. */
  apply(finding: Finding, now: number): Finding | undefined;
}

export function familyFilter({ include = ['*'], exclude = [] }: WatchSettings['families'] = {}): Matcher {
  const [isIncluded, isExcluded] = [globs(include), globs(exclude)];
  return (family) => isIncluded(family) && !isExcluded(family);
}

const endOf = (until: string | undefined): number =>
  until === undefined ? Infinity : Date.parse(until) + (until.includes('T') ? 0 : DAY);
const anyIfAbsent = (pattern: string | undefined): Matcher => (pattern === undefined ? () => true : globs([pattern]));

export function makePolicy(settings: WatchSettings): Policy {
  const watches = familyFilter(settings.families);
  const reveal = globs(settings.reveal ?? []);
  const ignores = (settings.ignore ?? []).map(({ family, path }) => ({
    family: anyIfAbsent(family),
    path: globs([path]),
  }));
  const mutes = (settings.mute ?? []).map((mute) => ({
    ...mute,
    matches: anyIfAbsent(mute.resource),
    end: endOf(mute.until),
  }));
  return {
    settings,
    minSeverity: settings.minSeverity ?? DEFAULTS.minSeverity,
    watches,
    watchesLauncherOf: (family) => watches(family ?? '*'),
    diffStamp: digest([settings.ignore, settings.reveal], 8),
    diffPolicy: (family) => ({
      reveal,
      ignore: (path) => ignores.some((entry) => entry.family(family) && entry.path(path)),
    }),
    apply(finding, now) {
      const severity = settings.rules?.[finding.rule] ?? finding.severity;
      if (severity === 'off') return undefined;
      const mute = mutes.find(
        ({ rule = finding.rule, matches, end }) => rule === finding.rule && now < end && matches(finding.resource),
      );
      return { ...finding, severity, ...(mute && { muted: { until: mute.until, reason: mute.reason } }) };
    },
  };
}
