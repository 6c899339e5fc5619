// Recognises a person's change that a deploy or a rollback has undone: a field that is back at its earlier value.
import { isPerson } from '../util/arn';
import { groupBy } from '../util/collections';
import { type Revision, revisionName } from './revision';

/** A change by a person that is no longer in force. */
export interface UndoneFix {
  /** The ARN of the person. */
  readonly by: string;
  /** Where they made it: a revision's name, or nothing for a launcher's own setting. */
  readonly revision?: string;
  readonly paths: readonly string[];
}

/** A revision that a person registered, and the one before it. */
export interface PersonsEdit {
  readonly before: Revision;
  readonly after: Revision;
}

/** The paths at which two revisions differ, less what every deploy changes. */
export type PathFinder = (before: Revision, after: Revision) => ReadonlySet<string>;

/** Those of a series, newest first. */
export function personsEdits(oldestFirst: readonly Revision[]): PersonsEdit[] {
  const edits = oldestFirst.flatMap((after, index) => {
    const before = oldestFirst[index - 1];
    return before && isPerson(after.registeredBy) ? [{ before, after }] : [];
  });
  return edits.reverse();
}

/** Follows one field back from `ran` for as long as only people have changed it. Gives the last who did, if `runs` has it as it was. */
function editUndoneAt(
  path: string,
  ran: Revision,
  runs: Revision,
  edits: readonly PersonsEdit[],
  differing: PathFinder,
): PersonsEdit | undefined {
  const touching = edits.filter(({ before, after }) => differing(before, after).has(path));
  let later = ran;
  for (const { before, after } of touching) {
    if (differing(after, later).has(path)) return undefined;
    if (!differing(before, runs).has(path)) return touching[0];
    later = before;
  }
  return undefined;
}

/** What going from `ran` to `runs` undoes of the edits, which are newest first. */
export function undoneFixes(
  ran: Revision,
  runs: Revision,
  edits: readonly PersonsEdit[],
  differing: PathFinder,
): UndoneFix[] {
  if (edits.length === 0) return [];
  const byEdit = groupBy(differing(ran, runs), (path) => editUndoneAt(path, ran, runs, edits, differing));
  return [...byEdit].flatMap(([edit, paths]) => {
    if (edit?.after.registeredBy === undefined) return [];
    return [{ by: edit.after.registeredBy, revision: revisionName(edit.after), paths }];
  });
}
