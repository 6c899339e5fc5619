import { describeGain, startingPrivileges } from '../definition/analysis/privilege';
import { canonicalize } from '../definition/schema/canonical';
import { eachNewFamily } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { type Revision, revisionName } from '../revision/revision';

export const familyCreated: Rule<'family-created'> = {
  id: 'family-created',
  kind: 'event',
  severity: 'info',
  exceptions: 'critical if the first revision has a privilege',
  meaning:
    "Revision 1 of a watched family was registered. Only the deployed watch reports this. These count as privileges: privileged mode; the host's network, PID or IPC namespace; a device; a capability that Docker does not grant by default; and a mounted host path. Reading the host's time zone or CA certificates does not count.",
  why: 'A first revision has nothing to be compared with, so no other rule shows what it is allowed to do. A new privileged family is a way to get access to the host.',
  howToFix:
    'Nothing, if it was intended. Otherwise stop its tasks, deregister it and find out who registered it. Add short-lived CI families to "families.exclude".',
  check: eachNewFamily(({ revision }) => [createdDraft(revision)]),
};

function createdDraft(revision: Revision): Draft {
  const name = revisionName(revision);
  const privileges = startingPrivileges(canonicalize(revision.body));
  if (privileges.length === 0) return { title: `${name} starts a new family`, signature: [], evidence: [], fix: '' };
  return {
    severity: 'critical',
    title: `${name} starts a new family with privilege`,
    signature: ['privileged'],
    evidence: privileges.map((privilege) => tagged(`From the start, ${describeGain(privilege)}.`, privilege)),
    fix: 'if this was not meant, stop its tasks and deregister it; put the short-lived families of CI into "families.exclude"',
  };
}
