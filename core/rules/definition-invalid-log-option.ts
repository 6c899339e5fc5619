import { allEntries, isAbsent, isWhole, literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import type { Revision } from '../revision/revision';
import { asObject, type JsonObject } from '../util/json';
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

function createGroupFaults({ logConfiguration }: JsonObject, revision: Revision): Fault[] {
  const { logDriver, options } = asObject(logConfiguration);
  const createGroup = literalText(asObject(options)['awslogs-create-group']);
  if (logDriver !== 'awslogs' || createGroup === undefined || meansTrue(createGroup, revision)) return [];
  return [NOT_TRUE];
}

const UNUSED_ROUTER: Fault = {
  kind: 'firelens',
  describe: () => ({
    says: 'is a FireLens log router, but no container uses the awsfirelens log driver',
    signature: [],
    evidence: [REFUSED],
    fix: "set another container's logDriver to awsfirelens, or remove the router",
  }),
};

const isRouter = ({ firelensConfiguration }: JsonObject): boolean =>
  Boolean(literalText(asObject(firelensConfiguration).type));

function mayUseRouter({ logConfiguration = null }: JsonObject): boolean {
  if (isAbsent(logConfiguration)) return false;
  if (!isWhole(logConfiguration)) return true;
  const { logDriver } = logConfiguration;
  return !isAbsent(logDriver) && (literalText(logDriver) ?? 'awsfirelens') === 'awsfirelens';
}

function isRouterUnused({ body, containersOnly }: Revision): boolean {
  const containers = allEntries(body.containerDefinitions);
  if (!containers || containers.some(mayUseRouter)) return false;
  // A file with nothing but the router is a sidecar, which is joined to other containers.
  return !containersOnly || !containers.every(isRouter);
}

export const definitionInvalidLogOption: Rule<'definition-invalid-log-option'> = {
  id: 'definition-invalid-log-option',
  kind: 'files only',
  severity: 'critical',
  meaning:
    'The awslogs option awslogs-create-group is set to something other than "true", or a container is a FireLens log router and no container uses the awsfirelens log driver.',
  why: REFUSED,
  howToFix: 'Remove the option, which means false, or set it to "true". Use the router, or remove it.',
  check: eachDefinition(({ revision }) => {
    if (!awaitsRegistration(revision)) return [];
    const isUnused = isRouterUnused(revision);
    return checkContainers(revision, (container) => {
      const unused = isUnused && isRouter(container) ? [UNUSED_ROUTER] : [];
      return [...createGroupFaults(container, revision), ...unused];
    });
  }),
};
