import { literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import type { Revision } from '../revision/revision';
import { asObject } from '../util/json';
import { awaitsRegistration, checkContainers, type Fault, REFUSED } from './shared/faults';

const NOT_TRUE: Fault = {
  describe: () => ({
    says: 'sets awslogs-create-group to something other than "true"',
    signature: [],
    evidence: [REFUSED],
    fix: 'remove awslogs-create-group from the log options, or set it to "true"',
  }),
};

function meansTrue(text: string, { file = '' }: Revision): boolean {
  // AWS's own samples write "True". CloudFormation reads YAML 1.1, where a bare yes or on is true.
  const spellings = /\.ya?ml$/i.test(file) ? ['true', 'yes', 'on'] : ['true'];
  return spellings.includes(text.toLowerCase());
}

export const definitionInvalidLogOption: Rule<'definition-invalid-log-option'> = {
  id: 'definition-invalid-log-option',
  kind: 'files only',
  severity: 'critical',
  meaning: 'The awslogs option awslogs-create-group is set to something other than "true".',
  why: REFUSED,
  howToFix: 'Remove the option, which means false, or set it to "true".',
  check: eachDefinition(({ revision }) => {
    if (!awaitsRegistration(revision)) return [];
    return checkContainers(revision, ({ logConfiguration }) => {
      const { logDriver, options } = asObject(logConfiguration);
      const createGroup = literalText(asObject(options)['awslogs-create-group']);
      if (logDriver !== 'awslogs' || createGroup === undefined || meansTrue(createGroup, revision)) return [];
      return [NOT_TRUE];
    });
  }),
};
