// What a finding is about, read from the finding itself, so that it works for any rule and for stored findings.
import { LAUNCHER_DESCRIPTORS } from '../kinds';
import { parseReference, referenceName } from '../util/arn';
import type { Finding } from './finding';

export interface FindingSubject {
  readonly kind: 'revision' | 'launcher' | 'scope' | 'other';
  /** How the title refers to it: `web:42`, or `Rule purge (target task)`. */
  readonly label: string;
  /** How a list refers to it: `web:42`, or `purge (target task)`. */
  readonly listName: string;
  /** `web`, or `purge`. */
  readonly name: string;
  /** What several of its kind are called. */
  readonly plural: string;
}

const NOUNS = Object.values(LAUNCHER_DESCRIPTORS).map(({ noun }) => noun);
/** Matches what `launcherLabel` writes. */
const LAUNCHER_LABEL = new RegExp(`\\b(${NOUNS.join('|')}) (([^\\s,:]+)(?: \\((?:target|cluster|state) [^)]*\\))?)`);

function revisionSubject(family: string, { title, resource }: Finding): FindingSubject {
  const listName = referenceName({ family, revision: parseReference(resource)?.revision });
  const wordings = [`Family ${listName}`, `Family ${family}`, listName];
  const label = wordings.find((wording) => title.includes(wording)) ?? family;
  return { kind: 'revision', label, listName, name: family, plural: 'families' };
}

export function subjectOf(finding: Finding): FindingSubject {
  const { title, resource, family } = finding;
  if (finding.rule === 'scan-incomplete') {
    const listName = finding.accountName === undefined ? resource : `${finding.accountName} (${resource})`;
    return { kind: 'scope', label: resource, listName, name: resource, plural: 'scopes' };
  }
  if (family && resource.includes(':task-definition/')) return revisionSubject(family, finding);

  const [label, noun, listName, name] = LAUNCHER_LABEL.exec(title) ?? [];
  if (label && noun && listName && name) {
    return { kind: 'launcher', label, listName, name, plural: `${noun.toLowerCase()}s` };
  }
  const [firstWord = ''] = title.split(' ');
  if (family && parseReference(firstWord)?.family === family) {
    return { kind: 'revision', label: firstWord, listName: firstWord, name: family, plural: 'families' };
  }
  return { kind: 'other', label: resource, listName: resource, name: resource, plural: 'resources' };
}
