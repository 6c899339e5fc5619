// What the rules on a pair of revisions say alike.
import { ignoredBySetting } from '../../definition/diff';
import { describeGain } from '../../format/privilege';
import { noiseLine } from '../../format/changes';
import { plural } from '../../format/words';
import type { Step } from '../../revision/step';

/** Says so when the revision was not compared with the one just before it. */
export function gapNotes({ comparison, detailsGone }: Step): string[] {
  const { family, from, to } = comparison;
  if (from === null || to === null) return [];
  if (detailsGone) {
    const note = `${family}:${from} was deleted, so the details are gone; judged by its fingerprint.`;
    if (detailsGone.against === undefined) return [note];
    return [`${note} The changes shown are against ${family}:${detailsGone.against}.`];
  }
  if (to === from + 1) return [];
  return [`Compared with ${family}:${from}: the revisions between were deleted or not given.`];
}

export function changeEvidence(step: Step): string[] {
  const { comparison, gains } = step;
  const lines = [...gains.map((gain) => `Now ${describeGain(gain)}.`), ...gapNotes(step), ...noiseLine(comparison)];
  const ignoredCount = ignoredBySetting(comparison).length;
  if (ignoredCount > 0) lines.push(`${plural(ignoredCount, 'change is', 'changes are')} ignored by the settings.`);
  return lines;
}
