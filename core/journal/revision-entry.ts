// A revision as an entry of the journal. Rules, mutes and severities do not affect it.
import { type Revision, revisionName } from '../revision/revision';
import type { ComparisonKind, Step } from '../revision/step';
import type { Scope } from '../util/arn';
import type { JournalEntry } from './entry';

export interface ComparedRevision {
  readonly revision: Revision;
  /** Absent when no earlier revision could be read. */
  readonly step?: Step;
}

const VERBS: Record<ComparisonKind, string> = {
  noop: 'changes nothing',
  deploy: 'has a new image',
  change: 'changed',
  revert: 'goes back to earlier settings',
  ignored: 'changed only what the settings ignore',
  unknown: 'may have changed',
};

type Description = Pick<JournalEntry, 'kind' | 'title' | 'changes'>;

function describeFirst(revision: Revision): Description {
  const verb = revision.number === 1 ? 'starts a new family' : 'was registered, and no earlier revision is left';
  return { kind: 'first', title: `${revisionName(revision)} ${verb}`, changes: [] };
}

function describeStep({ revision, comparison, gains, detailsGone }: Step): Description {
  const { family, from, to, changes } = comparison;
  const hasGap = from !== null && to !== from + 1;
  // A revision that was never read may have been a change that this one undoes.
  const kind = hasGap && comparison.kind === 'noop' ? 'unknown' : comparison.kind;
  const verb = gains.length > 0 ? 'gained privilege' : VERBS[kind];
  const title = `${revisionName(revision)} ${verb}`;

  const against = detailsGone?.against ?? from;
  const isAgainstOlder = hasGap || against !== from;
  if (!isAgainstOlder) return { kind, title, changes };
  return { kind, title: `${title} (compared with ${family}:${against})`, changes };
}

/** `now` dates a revision that AWS did not. */
export function revisionEntry({ revision, step }: ComparedRevision, scope: Scope, now: number): JournalEntry {
  return {
    id: `${scope.account}/${scope.region}/${revisionName(revision)}`,
    at: new Date(revision.registeredAt ?? now).toISOString(),
    account: scope.account,
    region: scope.region,
    resource: revision.resource,
    family: revision.family,
    by: revision.registeredBy,
    ...(step ? describeStep(step) : describeFirst(revision)),
  };
}
