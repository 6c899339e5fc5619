// What the rules on a pair of revisions say alike.
import { describeGain } from '../../definition/analysis/privilege';
import { type Change, ignoredBySetting } from '../../definition/diff/diff';
import { IMAGE_PATH, parseImage } from '../../definition/schema/image';
import { type Line, tagged } from '../../findings/draft';
import type { RunState, Step } from '../../revision/step';
import { plural } from '../../util/words';
import { noiseLine } from '../../wording/changes';

/** The finding's `affected` names the launchers. These sentences name none, so that like findings read alike. */
const RUN_STATE_NOTES: Readonly<Record<Exclude<RunState, 'running'>, string>> = {
  superseded: 'A later revision is in use.',
  'not running': 'Nothing runs it yet.',
  unknown: 'Some launchers were not read, so it may be in use.',
};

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
export function gapNotes({ comparison, detailsGone }: Step): Line[] {
  const { family, from, to } = comparison;
  if (from === null || to === null) return [];
  if (detailsGone) {
    const note = `${family}:${from} was deleted, so the details are gone; judged by its fingerprint.`;
    if (detailsGone.against === undefined) return [tagged(note, 'gone')];
    return [tagged(`${note} The changes shown are against ${family}:${detailsGone.against}.`, 'gone', 'older')];
  }
  if (to === from + 1) return [];
  return [tagged(`Compared with ${family}:${from}: the revisions between were deleted or not given.`, 'gap')];
}

export function changeEvidence(step: Step): Line[] {
  const { comparison, gains, runState } = step;
  const lines = [
    ...gains.map((gain) => tagged(`Now ${describeGain(gain)}.`, gain)),
    ...comparison.changes.flatMap(movedImageNotes),
    ...gapNotes(step),
    ...noiseLine(comparison),
  ];
  const ignoredCount = ignoredBySetting(comparison).length;
  if (ignoredCount > 0) {
    lines.push(
      tagged(`${plural(ignoredCount, 'change is', 'changes are')} ignored by the settings.`, { ignoredCount }),
    );
  }
  // How far a rollout has got does not set a change apart.
  if (runState && runState !== 'running') lines.push({ ...tagged(RUN_STATE_NOTES[runState]), isAside: true });
  return lines;
}
