import { ignoredBySetting } from '../definition/diff';
import { noiseLine } from '../format/changes';
import { describeGain } from '../format/privilege';
import { plural } from '../format/words';
import { revisionName } from '../revision/revision';
import type { Step } from '../revision/step';
import type { Draft, Rule } from './rule';

export const revisionChanged: Rule<'revision-changed'> = {
  id: 'revision-changed',
  kind: 'event',
  severity: 'warning',
  exceptions: 'info for a plain deploy; critical for a gain of privilege',
  meaning:
    "A revision means something else than its predecessor. A plain deploy changes only images, and values that follow an image's tag, such as GIT_SHA. A gain of privilege is privileged mode, an added capability or device, a host path, the host's network, PID or IPC namespace, or a secret turned into plain text.",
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

export function gapNotes({ comparison: { family, from, to }, detailsGone }: Step): string[] {
  if (from === null || to === null) return [];
  if (!detailsGone)
    return to - from > 1 ? [`Compared with ${family}:${from}: the revisions between were deleted or not given.`] : [];
  const instead =
    detailsGone.against === undefined ? '' : ` The changes shown are against ${family}:${detailsGone.against}.`;
  return [`${family}:${from} was deleted, so the details are gone; judged by its fingerprint.${instead}`];
}

export function changeDraft(step: Step): Draft {
  const { revision, comparison, gains } = step;
  const bySetting = ignoredBySetting(comparison).length;
  const name = revisionName(revision);
  const isDeploy = comparison.kind === 'deploy';
  return {
    severity: gains.length > 0 ? 'critical' : isDeploy ? 'info' : 'warning',
    title: `${name} ${gains.length > 0 ? 'gained privilege' : isDeploy ? 'has a new image' : 'changed'}`,
    changes: comparison.changes,
    evidence: [
      ...gains.map((gain) => `Now ${describeGain(gain)}.`),
      ...gapNotes(step),
      ...noiseLine(comparison),
      ...(bySetting > 0 ? [`${plural(bySetting, 'change is', 'changes are')} ignored by the settings.`] : []),
    ],
    fix: `if this was not meant, restore ${comparison.from === null || step.detailsGone ? 'the earlier settings' : `the settings of ${revision.family}:${comparison.from}`} at their source and deploy again`,
  };
}
