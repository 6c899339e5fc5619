// What a plan or preview would do to the definitions and services that are already there.
import type { Comparison } from '../../core/findings/report';
import { judgeStep } from '../../core/revision/step';
import { type Observation, observe } from '../../core/rules/observation';
import { planNoop, planNoopDraft } from '../../core/rules/plan-noop';
import { revisionSubject } from '../../core/rules/run/definition';
import { checkSteps } from '../../core/rules/run/steps';
import type { Policy } from '../../core/settings/policy';
import type { Contents, FileDefinition, Replacement } from '../parse/contents';
import { judgeService } from './judge-service';
import { joinVerdicts, type Verdict } from './verdict';

interface ReplacementVerdict {
  readonly comparison: Comparison;
  readonly observations: readonly Observation[];
}

function judgeReplacement({ before, after, ...reasons }: Replacement, policy: Policy): ReplacementVerdict {
  const planned = { ...after, scope: after.scope ?? before.scope };
  const { comparison, gains } = judgeStep(before, planned, [], policy);
  if (comparison.kind === 'noop') {
    const draft = planNoopDraft({ ...reasons, address: after.resource, verb: 'replaced', diff: comparison });
    return { comparison, observations: [observe(planNoop, revisionSubject(after, after.resource), draft)] };
  }
  // Changing things is what a plan is for, so only a gain of privilege is a finding.
  if (gains.length === 0) return { comparison, observations: [] };
  const { events } = checkSteps([{ revision: after, comparison, gains }], [], policy);
  return { comparison, observations: events };
}

export function judgePlan({ replacements, serviceChanges }: Contents, policy: Policy): Verdict {
  const verdicts: Partial<Verdict>[] = [];
  const comparisons = new Map<FileDefinition, Comparison>();
  for (const replacement of replacements) {
    const { comparison, observations } = judgeReplacement(replacement, policy);
    comparisons.set(replacement.after, comparison);
    verdicts.push({ comparisons: [comparison], observations });
  }
  for (const change of serviceChanges) {
    const comparison = change.definition && comparisons.get(change.definition);
    verdicts.push(judgeService(change, comparison));
  }
  return joinVerdicts(verdicts);
}
