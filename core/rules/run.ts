// Runs the rules over a launcher or a family. The command, the on-demand function and the watch all come through here.
import { unique } from '../util/collections';
import type { Facts } from '../definition/facts';
import type { Affected, Finding, RuleId } from '../findings/finding';
import { type Launch, type Launcher, launcherId } from '../launcher/launcher';
import type { Policy } from '../settings/policy';
import { type Revision, revisionName } from '../revision/revision';
import { LAUNCHER_RULES } from '.';
import { definitionUnresolvedValue, unresolvedDrafts } from './definition-unresolved-value';
import { changeDraft, revisionChanged } from './revision-changed';
import { noopDraft, revisionNoop } from './revision-noop';
import { revertDraft, revisionReverted } from './revision-reverted';
import { isDue, type Observation, observe, type Subject } from './rule';
import type { Step } from '../revision/step';
import { iso } from '../util/time';

export interface Judgement {
  readonly observations: readonly Observation[];
  /** Rules that could not tell. */
  readonly undecided: readonly RuleId[];
}

/** A definition has at most 10 containers, so this only bounds what is stored of an absurd override. */
const MOST_A_RULE = 20;

export function judgeLaunch(launch: Launch): Judgement {
  const { launcher } = launch;
  const { scope, resource, file, reference, modifiedAt, enabled } = launcher;
  const subject: Subject = {
    id: launcherId(launcher),
    scope,
    resource,
    file,
    family: reference?.family,
    at: iso(modifiedAt),
  };
  const verdicts = LAUNCHER_RULES.map((rule) => ({ rule, drafts: rule.check(launch) }));
  return {
    observations: verdicts.flatMap(({ rule, drafts = [] }) =>
      [...new Map(drafts.map((draft) => [draft.part, draft])).values()]
        .slice(0, MOST_A_RULE)
        .map((draft) =>
          observe(
            rule,
            subject,
            enabled
              ? draft
              : { ...draft, severity: 'info', evidence: [...draft.evidence, `The ${launcher.kind} is switched off.`] },
          ),
        ),
    ),
    undecided: verdicts.filter(({ drafts }) => !drafts).map(({ rule }) => rule.id),
  };
}

export type RevisionHead = Pick<
  Revision,
  'family' | 'number' | 'resource' | 'scope' | 'file' | 'registeredAt' | 'registeredBy'
>;

export function subjectOf(
  { family, resource, scope, file, registeredAt, registeredBy }: RevisionHead,
  id = family,
): Subject {
  return { id, scope, resource, family, file, by: registeredBy, at: iso(registeredAt) };
}

/** The launchers that run a family, and on which revision. */
export function affectedBy(family: string, launchers: readonly Launcher[]): Affected[] {
  return launchers.flatMap(({ kind, name, resource, reference, alsoRuns = [] }) => {
    const revisions = [reference, ...alsoRuns]
      .filter((run) => run?.family === family)
      .map((run) => run?.revision ?? 'newest');
    return unique(revisions).map((revision): Affected => ({ kind, name, resource, revision }));
  });
}

/** The event that a step raises, if it is a change. */
export function judgeChange(step: Step, affected: readonly Affected[], policy: Policy): Observation | undefined {
  if (!['deploy', 'change', 'revert'].includes(step.comparison.kind)) return undefined;
  const subject = subjectOf(step.revision, revisionName(step.revision));
  // With its own rule off, a revert is still a change.
  const revert = policy.settings.rules?.['revision-reverted'] === 'off' ? undefined : step.revert;
  return revert
    ? observe(revisionReverted, subject, { ...revertDraft(step, revert), affected })
    : observe(revisionChanged, subject, { ...changeDraft(step), affected });
}

/** The family's no-op condition, if any of the steps is a no-op. `earlier` counts those already seen. */
export function judgeNoops(
  steps: readonly Step[],
  affected: readonly Affected[],
  earlier = 0,
): Observation | undefined {
  const noops = steps.filter(({ comparison }) => comparison.kind === 'noop');
  const last = noops.at(-1);
  return (
    last && observe(revisionNoop, subjectOf(last.revision), { ...noopDraft(last, earlier + noops.length), affected })
  );
}

export function judgeNewest(
  newest: RevisionHead,
  facts: Facts,
  affected: readonly Affected[],
  id?: string,
): Observation[] {
  return unresolvedDrafts(revisionName(newest), facts.placeholders).map((draft) =>
    observe(definitionUnresolvedValue, subjectOf(newest, id), { ...draft, affected }),
  );
}

/** All that a series of steps raises. */
export function judgeSteps(steps: readonly Step[], affected: readonly Affected[], policy: Policy): Observation[] {
  return [...steps.map((step) => judgeChange(step, affected, policy)), judgeNoops(steps, affected)].filter(
    (observation) => observation !== undefined,
  );
}

/** The findings of a scan or check that keeps no state. */
export function toFindings(observations: readonly Observation[], policy: Policy, now: number): Finding[] {
  return observations
    .filter((observation) => isDue(observation, now))
    .flatMap(({ finding }) => policy.apply(finding, now) ?? []);
}
