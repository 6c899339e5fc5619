// What the rules on a pair of revisions say alike.
import { describeGain } from '../../definition/analysis/privilege';
import { type Change, ignoredBySetting } from '../../definition/diff/diff';
import { IMAGE_PATH, parseImage } from '../../definition/schema/image';
import type { Step } from '../../revision/step';
import { plural } from '../../util/words';
import { noiseLine } from '../../wording/changes';
import { RUN_STATE_NOTES } from '../../wording/run-state';

/** Goes by the values as they are shown, so that a hidden image stays hidden. */
function movedImageNotes({ path, before, after }: Change): string[] {
  const container = IMAGE_PATH.exec(path)?.[1];
  if (container === undefined || typeof before !== 'string' || typeof after !== 'string') return [];
  const from = parseImage(before);
  const to = parseImage(after);
  const parts = (['registry', 'repository'] as const).filter((part) => from[part] !== to[part]);
  return parts.map(
    (part) => `The image of container ${container} comes from another ${part}: ${to[part]}, not ${from[part]}.`,
  );
}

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
  const { comparison, gains, runState } = step;
  const lines = [
    ...gains.map((gain) => `Now ${describeGain(gain)}.`),
    ...comparison.changes.flatMap(movedImageNotes),
    ...gapNotes(step),
    ...noiseLine(comparison),
  ];
  const ignoredCount = ignoredBySetting(comparison).length;
  if (ignoredCount > 0) lines.push(`${plural(ignoredCount, 'change is', 'changes are')} ignored by the settings.`);
  if (runState) lines.push(...RUN_STATE_NOTES[runState]);
  return lines;
}
