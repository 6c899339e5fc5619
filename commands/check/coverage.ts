// What a check read, and what it could not judge.
import type { Unjudged } from '../../core/findings/report';
import { hasEnded, type Launch } from '../../core/launcher/launcher';
import { groupBy, unique } from '../../core/util/collections';
import { plural, shortList } from '../../core/util/words';
import { type Contents, hasUnknownContainers, holdsEcs } from '../../iac/model/contents';
import { isOfUnreadKind } from '../../iac/model/resource';
import type { ReadResult } from '../../iac/paths';
import { notReadNote } from '../../iac/text/file-error';
import type { CheckResult } from './result';

const MAX_UNREAD_FILES_NAMED = 20;

/** A replaced definition is left out, since its comparison says the same. */
function unknownContainers({ definitions, replacements }: Contents): Unjudged[] {
  const replaced = new Set(replacements.map(({ after }) => after));
  const unknown = definitions.filter((one) => hasUnknownContainers(one) && !replaced.has(one));
  const reason = 'its container definitions are encrypted, or known only after apply';
  return unknown.map(({ resource, file = '' }) => ({ resource, file, reason }));
}

function whyUnresolved({ launcher, target }: Launch): string | undefined {
  const consequence = 'so the rules that need its task definition were not applied';
  if (target.state === 'found') return undefined;
  if (launcher.reference) return `it runs a definition that is not among the files, ${consequence}`;
  return `the file does not show which definition it runs, ${consequence}`;
}

function unresolvedLaunchers(launches: readonly Launch[]): Unjudged[] {
  return launches.flatMap((launch) => {
    const { resource, file = '' } = launch.launcher;
    const reason = whyUnresolved(launch);
    return reason === undefined ? [] : [{ resource, file, reason }];
  });
}

/** Each resource once, with the first reason that was found. */
export function onePerResource(unjudged: readonly Unjudged[]): Unjudged[] {
  const byResource = new Map<string, Unjudged>();
  for (const one of unjudged) {
    const id = `${one.file} ${one.resource}`;
    if (!byResource.has(id)) byResource.set(id, one);
  }
  return [...byResource.values()];
}

/** If the files declare ECS and none of it can be judged, a sentence for each reason. Otherwise nothing. */
export function whyNothingIsChecked({ contents, unreadFiles }: ReadResult): string[] {
  if (holdsEcs(contents)) return [];
  const unread = [...unreadFiles, ...contents.unread.filter(isOfUnreadKind)];
  return [...groupBy(unread, ({ reason }) => reason)].map(([reason, alike]) => {
    const files = unique(alike.map(({ file }) => file));
    return `${shortList(files, MAX_UNREAD_FILES_NAMED)}: ${reason}.`;
  });
}

export function coverageOf(
  read: ReadResult,
  contents: Contents,
  launches: readonly Launch[],
  now: number,
): Partial<CheckResult> {
  // What a root and its plan both hold counts once.
  const countOf = (all: readonly { file?: string }[]): number =>
    all.filter(({ file }) => !read.plansOf.has(file)).length;
  const launcherCount = countOf(launches.map(({ launcher }) => launcher));
  const found = `${plural(countOf(contents.definitions), 'task definition')} and ${plural(launcherCount, 'launcher')}`;
  const notes = [`Read ${plural(read.filesRead, 'file')}, with ${found}.`];
  if (read.filesSkipped > 0) notes.push(`Skipped ${plural(read.filesSkipped, 'unrelated file')}.`);
  const current = launches.filter(({ launcher }) => !hasEnded(launcher, now));
  const ended = launches.length - current.length;
  if (ended > 0) notes.push(`Skipped ${plural(ended, 'finished schedule')}.`);
  return {
    notes: [...notes, ...read.errors.map(notReadNote)],
    unjudged: [
      ...contents.unread,
      ...unknownContainers(contents),
      ...unresolvedLaunchers(current),
      ...read.unreadFiles,
    ],
  };
}
