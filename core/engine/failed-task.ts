// Runs the rules that judge a task that failed.
import type { Affected } from '../findings/finding';
import { revisionName } from '../revision/revision';
import type { Config } from '../settings/config';
import type { FailedTask } from '../task/failed-task';
import { recentChanges, type RevisionPast, type Suspect } from '../task/recent-change';
import { iso } from '../util/time';
import { revisionSubject } from './definition';
import { type EventObservation, observeEvent } from './observation';

function asAffected({ launcher: { kind, name, resource, reference } }: Suspect): Affected {
  return { kind, name, resource, revision: reference?.revision ?? 'newest' };
}

export function judgeFailedTask(
  task: FailedTask,
  past: RevisionPast,
  suspects: readonly Suspect[],
  config: Config,
  now: number,
): EventObservation[] {
  const recent = recentChanges(task, past, suspects, config, now);
  const affected = suspects.filter(({ launcher }) => launcher.reference?.family === task.family).map(asAffected);
  const subject = { ...revisionSubject(past.revision, revisionName(past.revision)), affected };
  return config.rules.flatMap((rule) => {
    const drafts = rule.checkFailedTask?.({ task, past, suspects, recent }) ?? [];
    return drafts.map(({ by, at, ...draft }) => observeEvent(rule, { ...subject, by, at: iso(at) }, draft));
  });
}
