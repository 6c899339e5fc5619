import type { Severity } from '../findings/finding';
import { revisionName } from '../revision/revision';
import type { Step } from '../revision/step';
import type { Draft, Rule } from './rule';
import { changeEvidence } from './shared/step-wording';

export const revisionChanged: Rule<'revision-changed'> = {
  id: 'revision-changed',
  kind: 'event',
  severity: 'warning',
  exceptions: 'info for a plain deploy; critical for a gain of privilege',
  meaning:
    "A revision means something else than its predecessor. A plain deploy changes only images, and values that follow an image's tag, such as GIT_SHA. New credentials in an image are no plain deploy. A gain of privilege is privileged mode, an added capability or device, a host path, the host's network, PID or IPC namespace, or a secret turned into plain text.",
  why: "It is the one real change among a tool's noise, shown alone, with who made it and what runs the family.",
  howToFix:
    'Nothing, if it was meant. Otherwise restore the setting at its source and deploy again. Put paths that change on every deploy into the "ignore" setting.',
  idFromRevision: true,
  checkStep({ step, policy }) {
    // With its own rule off, a revert is still a change.
    const isReportedAsRevert = step.revert !== undefined && policy.settings.rules?.['revision-reverted'] !== 'off';
    const isChange = ['deploy', 'change', 'revert'].includes(step.comparison.kind);
    return isChange && !isReportedAsRevert ? [changeDraft(step)] : [];
  },
};

function headline({ gains, comparison }: Step): { severity: Severity; verb: string } {
  if (gains.length > 0) return { severity: 'critical', verb: 'gained privilege' };
  if (comparison.kind === 'deploy') return { severity: 'info', verb: 'has a new image' };
  return { severity: 'warning', verb: 'changed' };
}

function earlierSettings({ comparison, detailsGone }: Step): string {
  if (comparison.from === null || detailsGone) return 'the earlier settings';
  return `the settings of ${comparison.family}:${comparison.from}`;
}

function changeDraft(step: Step): Draft {
  const { severity, verb } = headline(step);
  return {
    severity,
    title: `${revisionName(step.revision)} ${verb}`,
    changes: step.comparison.changes,
    evidence: changeEvidence(step),
    fix: `if this was not meant, restore ${earlierSettings(step)} at their source and deploy again`,
  };
}
