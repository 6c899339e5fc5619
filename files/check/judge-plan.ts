// What a plan or preview would do to the definitions and services that are already there.
import { parseReference } from '../../core/util/arn';
import { clip } from '../../core/format/words';
import { revisionSubject } from '../../core/rules/run/definition';
import { checkSteps } from '../../core/rules/run/steps';
import { knownText, pick } from '../../core/launcher/loose';
import type { Policy } from '../../core/settings/policy';
import type { Comparison } from '../../core/findings/report';
import { planNoop, planNoopDraft } from '../../core/rules/plan-noop';
import { type Observation, observe } from '../../core/rules/observation';
import { judgeStep } from '../../core/revision/step';
import type { FileDefinition, Replacement, ServiceChange } from '../parse/contents';
import { diffService } from './service-change';

export interface PlanVerdict {
  readonly comparisons: Comparison[];
  readonly observations: Observation[];
  readonly notes: string[];
}

function judgeReplacement(
  { before, after, ...blame }: Replacement,
  policy: Policy,
): { comparison: Comparison; observation?: Observation } {
  const { comparison, gains } = judgeStep(before, { ...after, scope: after.scope ?? before.scope }, [], policy);
  if (comparison.kind === 'noop') {
    const draft = planNoopDraft({ ...blame, address: after.resource, verb: 'replaced', diff: comparison });
    return { comparison, observation: observe(planNoop, revisionSubject(after, after.resource), draft) };
  }
  // Changing things is what a plan is for, so only a gain of privilege is a finding.
  return {
    comparison,
    observation:
      gains.length > 0 ? checkSteps([{ revision: after, comparison, gains }], [], policy).events[0] : undefined,
  };
}

type Replaced = ReadonlyMap<FileDefinition | undefined, Comparison>;

/** What its new definition means to a service. A no-op is none to a service that runs some other revision now. */
function effectOn({ before, definition }: ServiceChange, replaced: Replaced): Comparison['kind'] {
  const comparison = replaced.get(definition);
  if (comparison?.kind !== 'noop') return comparison?.kind ?? 'unknown';
  const running = parseReference(knownText(pick(before, 'taskDefinition')) ?? '');
  return running?.family === comparison.family && running.revision === comparison.from ? 'noop' : 'unknown';
}

function judgeService(change: ServiceChange, replaced: Replaced, verdict: PlanVerdict): void {
  const { launcher, definition, verb } = change;
  const { changed, unknown, ignored, awaitsDefinition } = diffService(change);
  const followed = awaitsDefinition ? effectOn(change, replaced) : undefined;
  if (changed || (followed !== undefined && followed !== 'noop' && followed !== 'unknown')) return;
  const open = [...unknown, ...(followed === 'unknown' ? ['its task definition'] : [])];
  if (open.length > 0)
    return void verdict.notes.push(
      `Cannot tell whether ${launcher.resource} changes. Known only after apply: ${clip(open.join(', '), 300)}.`,
    );

  const address = definition?.resource ?? '';
  const cause =
    change.cause ??
    (followed && {
      says: `It follows ${address}, which is replaced for nothing, so its tasks restart.`,
      fix: `mend ${address}`,
    });
  // With no difference in sight, the tool may know of one that the file does not show.
  if (ignored.length === 0 && !cause && change.unset.length === 0) return;
  const diff = { verdict: 'equivalent', changes: [], ignored } as const;
  const unset = ignored.length === 0 && !cause ? change.unset : [];
  const draft = planNoopDraft({
    address: launcher.resource,
    verb,
    diff,
    spell: (_, name) => name,
    blames: () => true,
    unset,
    cause,
  });
  const { resource, file, scope, reference } = launcher;
  verdict.observations.push(
    observe(planNoop, { id: resource, resource, file, scope, family: reference?.family ?? definition?.family }, draft),
  );
}

export function judgePlan(
  replacements: readonly Replacement[],
  serviceChanges: readonly ServiceChange[],
  policy: Policy,
): PlanVerdict {
  const verdict: PlanVerdict = { comparisons: [], observations: [], notes: [] };
  const replaced = new Map<FileDefinition, Comparison>();
  for (const replacement of replacements) {
    const { comparison, observation } = judgeReplacement(replacement, policy);
    replaced.set(replacement.after, comparison);
    verdict.comparisons.push(comparison);
    if (observation) verdict.observations.push(observation);
  }
  for (const change of serviceChanges) judgeService(change, replaced, verdict);
  return verdict;
}
