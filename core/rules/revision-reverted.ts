import { revisionName } from '../revision/revision';
import type { Revert, Step } from '../revision/step';
import type { Draft, Rule } from './rule';
import { changeEvidence } from './shared/step-wording';

export const revisionReverted: Rule<'revision-reverted'> = {
  id: 'revision-reverted',
  kind: 'event',
  severity: 'warning',
  exceptions: 'critical for a gain of privilege',
  meaning:
    'An image, or the whole definition, goes back to that of one of the last 10 revisions, and another role registered it than the one whose revision it undoes. It is sent in place of revision-changed.',
  why: 'Two tools own one family. Typically Terraform applies its own, older image over a deploy from CI, and old code goes live unnoticed.',
  howToFix:
    'Deploy the undone revision again, and give the image one owner: have Terraform read the current image, or set track_latest or ignore_changes.',
  idFromRevision: true,
  checkStep: ({ step }) => (step.revert ? [revertDraft(step, step.revert)] : []),
};

function revertDraft(step: Step, { what, backTo, undone }: Revert): Draft {
  const { family } = step.revision;
  return {
    severity: step.gains.length > 0 ? 'critical' : 'warning',
    changes: step.comparison.changes,
    title: `${revisionName(step.revision)} goes back to the ${what} of ${family}:${backTo}`,
    evidence: [
      `It undoes ${family}:${undone.number}, which ${undone.role ?? 'another role'} registered.`,
      ...changeEvidence(step),
    ],
    fix: `if this was no rollback, deploy ${family}:${undone.number} again, and let only one tool set the ${what}`,
  };
}
