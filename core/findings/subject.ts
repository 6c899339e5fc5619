// How a finding's subject is worded.
import { KINDS, launcherLabel } from '../kinds';
import type { LauncherKind } from '../launcher/launcher';
import { referenceName } from '../util/arn';
import type { Finding, Subject } from './finding';

/** How a list refers to it: `web:42`, or `purge (target task)`. */
export function listName({ subject, accountName }: Pick<Finding, 'subject' | 'accountName'>): string {
  const { name } = subject;
  if (subject.type === 'revision') return referenceName({ family: name, revision: subject.revision });
  if (subject.type === 'launcher') return subjectLabel(subject).slice(nounOf(subject.kind).length + 1);
  return subject.type === 'scope' && accountName !== undefined ? `${accountName} (${name})` : name;
}

const nounOf = (kind: LauncherKind): string => KINDS[kind].descriptor.noun;

/** How a title refers to it: `web:42`, or `Rule purge (target task)`. */
export function subjectLabel(subject: Subject): string {
  return subject.type === 'launcher' ? launcherLabel({ ...subject, resource: subject.name }) : listName({ subject });
}

/** What several of its kind are called. */
export function pluralOf(subject: Subject): string {
  if (subject.type === 'launcher') return `${nounOf(subject.kind).toLowerCase()}s`;
  return subject.type === 'revision' ? 'families' : `${subject.type}s`;
}
