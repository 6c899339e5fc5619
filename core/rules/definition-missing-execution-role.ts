import { isAbsent } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { revisionName } from '../revision/revision';
import { asObjects } from '../util/json';
import { awaitsRegistration, REFUSED } from './shared/faults';

export const definitionMissingExecutionRole: Rule<'definition-missing-execution-role'> = {
  id: 'definition-missing-execution-role',
  kind: 'files only',
  severity: 'critical',
  meaning: 'A container has secrets, and the definition has no execution role.',
  why: REFUSED,
  howToFix: 'Set executionRoleArn to a role that may read the secrets.',
  check: eachDefinition(({ revision }) => {
    const { body, containersOnly } = revision;
    if (!awaitsRegistration(revision) || containersOnly || !isAbsent(body.executionRoleArn)) return [];
    const hasSecrets = asObjects(body.containerDefinitions).some(({ secrets }) => asObjects(secrets).length > 0);
    if (!hasSecrets) return [];
    return [
      {
        title: `${revisionName(revision)} has secrets, but no execution role`,
        signature: [],
        evidence: ['Secrets are fetched with the execution role, never with the task role.', REFUSED],
        fix: "set the task's executionRoleArn to a role that may read the secrets",
      },
    ];
  }),
};
