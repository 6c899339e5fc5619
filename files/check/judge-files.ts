// The scan's rules, on what files hold.
import { groupBy } from '../../core/util/collections';
import { plural } from '../../core/format/words';
import { judgeDefinition } from '../../core/rules/run/definition';
import { affectedBy, judgeLaunch } from '../../core/rules/run/launcher';
import { judgeSteps } from '../../core/rules/run/steps';
import type { Policy } from '../../core/settings/policy';
import { makeReport, type Report } from '../../core/findings/report';
import { type Observation, toFindings } from '../../core/rules/observation';
import { judgeSeries } from '../../core/revision/step';
import { isUnknown } from '../../core/util/unknown';
import type { FileDefinition, FileLauncher } from '../parse/contents';
import type { Reading } from '../read/paths';
import { Catalogue, histories } from './catalogue';
import { judgePlan } from './judge-plan';

export function judgeFiles(
  { contents, filesRead, passedOver, troubles }: Reading,
  policy: Policy,
  now: number,
): Report {
  const isWatched = ({ launcher, definition }: FileLauncher): boolean =>
    policy.watchesLauncherOf(launcher.reference?.family ?? definition?.family);
  const definitions = contents.definitions.filter(({ family }) => policy.watches(family));
  const replacements = contents.replacements.filter(({ after }) => policy.watches(after.family));
  const catalogue = new Catalogue(
    [...replacements.map(({ before }) => ({ ...before, declared: true })), ...definitions],
    policy,
  );
  const launches = contents.launchers.filter(isWatched).map((launcher) => catalogue.launchOf(launcher));
  const launchers = groupBy(
    launches.map(({ launcher }) => launcher),
    ({ reference }) => reference?.family,
  );
  const affected = (family: string): ReturnType<typeof affectedBy> => affectedBy(family, launchers.get(family) ?? []);
  const unresolved = (definition: FileDefinition): Observation[] =>
    judgeDefinition(
      definition,
      affected(definition.family),
      policy,
      definition.declared ? definition.resource : undefined,
    );

  const series = histories(definitions).map((oldestFirst) => ({
    steps: judgeSeries(oldestFirst, policy),
    newest: oldestFirst.slice(-1),
  }));
  const plan = judgePlan(replacements, contents.serviceChanges.filter(isWatched), policy);
  const observations = [
    ...launches.flatMap((launch) => judgeLaunch(launch, policy).conditions),
    ...series.flatMap(({ steps, newest }) =>
      newest.flatMap((last) => [...judgeSteps(steps, affected(last.family), policy), ...unresolved(last)]),
    ),
    ...definitions.filter(({ declared }) => declared).flatMap(unresolved),
    ...plan.observations,
  ];

  const replaced = new Set(replacements.map(({ after }) => after));
  const sealed = definitions.filter(
    (definition) => isUnknown(definition.body.containerDefinitions) && !replaced.has(definition),
  );
  const unjudged = launches.filter(({ target }) => target.state !== 'found').length;
  const notes = [
    ...plan.notes,
    ...sealed.map(
      ({ resource }) =>
        `Cannot tell what ${resource} holds: its container definitions are encrypted, or known only after apply.`,
    ),
    `Read ${plural(filesRead, 'file')}, with ${plural(definitions.length, 'task definition')} and ${plural(launches.length, 'launcher')}.`,
    ...(passedOver > 0 ? [`Passed over ${plural(passedOver, 'unrelated file')}.`] : []),
    ...(unjudged > 0
      ? [
          `${plural(unjudged, 'launcher runs', 'launchers run')} a definition that the files do not show, so the rules that need it were not applied.`,
        ]
      : []),
    ...troubles.map(({ message }) => `Not read: ${message}`),
  ];
  const comparisons = [
    ...series.flatMap(({ steps }) => steps.map(({ comparison }) => comparison)),
    ...plan.comparisons,
  ];
  const findings = [
    ...new Map(
      toFindings(observations, policy, now).map((finding) => [`${finding.key} ${finding.resource}`, finding]),
    ).values(),
  ];
  return makeReport([{ complete: troubles.length === 0, comparisons, findings, notes }]);
}
