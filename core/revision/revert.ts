// Recognises a revision that undoes another role's work, from the traces of the revisions before it.
import { sameMeaning } from '../definition/schema/canonical';
import { type Revision, type Trace, traceOf } from './revision';

/** How many revisions back a revert is recognised. */
export const REVERT_WINDOW = 100;

export interface Revert {
  readonly what: 'definition' | 'image';
  readonly backTo: number;
  readonly undone: Trace;
  /** `undone` had itself gone back to an earlier image, so this may be the repair. */
  readonly undoesRevert?: boolean;
}

/** The first of the unbroken run of newest revisions that pass the test. Later ones only kept its change. */
function firstOfLatestRun(earlier: readonly Trace[], test: (trace: Trace) => boolean): Trace | undefined {
  const lastWithout = earlier.findLastIndex((trace) => !test(trace));
  return earlier[lastWithout + 1];
}

const imagesOnlyIn = (trace: Trace, other: Trace): string[] =>
  trace.images.filter((image) => !other.images.includes(image));

const hasImages = (trace: Trace, images: readonly string[]): boolean =>
  images.every((image) => trace.images.includes(image));

function findImageRevert(current: Trace, previous: Trace, earlier: readonly Trace[]): Revert | undefined {
  const added = imagesOnlyIn(current, previous);
  const removed = imagesOnlyIn(previous, current);
  if (removed.length === 0) return undefined;
  const backTo = earlier.findLast((trace) => added.some((image) => trace.images.includes(image)));
  const undone = firstOfLatestRun(earlier, (trace) => hasImages(trace, removed));
  if (!backTo || !undone) return undefined;
  const firstWith = (images: readonly string[]): number => earlier.findIndex((trace) => hasImages(trace, images));
  return { what: 'image', backTo: backTo.number, undone, undoesRevert: firstWith(removed) < firstWith(added) };
}

function findAnyRevert(current: Trace, previous: Trace, earlier: readonly Trace[]): Revert | undefined {
  const imageRevert = findImageRevert(current, previous, earlier);
  const sameDefinition = earlier.findLast((trace) => sameMeaning(trace.fingerprint, current.fingerprint));
  if (!sameDefinition) return imageRevert;
  const undone =
    imageRevert?.undone ?? firstOfLatestRun(earlier, (trace) => trace.fingerprint === previous.fingerprint);
  if (!undone) return undefined;
  return { ...imageRevert, what: 'definition', backTo: sameDefinition.number, undone };
}

/** `earlier` is oldest first. A role that goes back on its own change is rolling back, which is no revert. */
export function findRevert(revision: Revision, earlier: readonly Trace[]): Revert | undefined {
  const previous = earlier.at(-1);
  if (!previous) return undefined;
  const current = traceOf(revision);
  const revert = findAnyRevert(current, previous, earlier);
  if (!revert?.undone.role || !current.role) return undefined;
  return revert.undone.role === current.role ? undefined : revert;
}

/** Whether what `current` replaces may be the work of another role, as far as the traces show. */
function mayUndoAnotherRole(current: Trace, previous: Trace, earlier: readonly Trace[]): boolean {
  const removed = imagesOnlyIn(previous, current);
  const replacesImage = removed.length > 0 && !hasImages(previous, current.images);
  const first = replacesImage
    ? firstOfLatestRun(earlier, (trace) => hasImages(trace, removed))
    : firstOfLatestRun(earlier, (trace) => trace.fingerprint === previous.fingerprint);
  if (!first) return false;

  const isByAnotherRole = ({ role }: Trace): boolean => role !== undefined && role !== current.role;
  const mayStartEarlier = first === earlier[0];
  return mayStartEarlier ? earlier.some(isByAnotherRole) : isByAnotherRole(first);
}

/** Whether a revision older than all of `earlier` could change what `findRevert` answers. */
export function mayRevertFurtherBack(current: Trace, earlier: readonly Trace[]): boolean {
  const oldest = earlier[0];
  const previous = earlier.at(-1);
  if (!oldest || !previous || !current.role) return false;
  if (!mayUndoAnotherRole(current, previous, earlier)) return false;

  const revert = findAnyRevert(current, previous, earlier);
  if (revert?.what === 'definition') return false;
  // Only a copy of the whole definition is left to find, among the revisions that have its images.
  if (revert) return hasImages(oldest, current.images);
  if (hasImages(previous, current.images)) return earlier.every((trace) => hasImages(trace, current.images));
  return true;
}
