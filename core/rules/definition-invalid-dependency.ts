import { allEntries, allNames, isAbsent, isWhole, literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { tagged } from '../findings/draft';
import { isPresent } from '../launcher/loose';
import type { Revision } from '../revision/revision';
import { asList, asObjects, type JsonObject } from '../util/json';
import { awaitsRegistration, checkContainers, type Fault, listed, quoted, REFUSED } from './shared/faults';

const isEssential = ({ essential }: JsonObject): boolean => isAbsent(essential) || literalText(essential) === 'true';

function missingFault(missing: readonly string[], names: readonly string[], revision: Revision): Fault {
  return {
    kind: 'missing',
    describe() {
      const shownMissing = listed(missing.map((name) => quoted(name, revision)));
      const shownNames = listed(names.map((name) => quoted(name)));
      return {
        says: `depends on ${shownMissing}, which the definition does not have`,
        signature: [shownMissing],
        evidence: [tagged(`Its containers are ${shownNames}. ${REFUSED}`, shownNames)],
        fix: 'in dependsOn, name one of those containers, or remove the entry',
      };
    },
  };
}

function essentialFault(names: string): Fault {
  return {
    kind: 'essential',
    describe: () => ({
      says: `waits for ${names} to exit, which an essential container must not`,
      signature: [names],
      evidence: [
        `SUCCESS and COMPLETE need a container that is not essential, and the default is that it is. ${REFUSED}`,
      ],
      fix: `set essential to false on ${names}, or wait for START`,
    }),
  };
}

function uncheckedFault(names: string): Fault {
  return {
    kind: 'healthy',
    describe: () => ({
      says: `waits for ${names} to be HEALTHY, without a health check there`,
      signature: [names],
      evidence: [`A HEALTHCHECK in the image does not count. ${REFUSED}`],
      fix: `add a healthCheck to ${names}, or wait for START`,
    }),
  };
}

export const definitionInvalidDependency: Rule<'definition-invalid-dependency'> = {
  id: 'definition-invalid-dependency',
  kind: 'files only',
  severity: 'critical',
  meaning:
    "A container's dependsOn names a container that does not exist, waits for an essential container to exit, or waits for a container with no health check to be healthy.",
  why: REFUSED,
  howToFix: 'Correct the name, set essential to false, or add a health check.',
  check: eachDefinition(({ revision }) => {
    if (!awaitsRegistration(revision)) return [];
    const containers = revision.body.containerDefinitions;
    const known = asList(containers).filter(isWhole);
    const byName = new Map(known.map((container) => [literalText(container.name), container]));
    const names = revision.loneContainer ? undefined : allNames(allEntries(containers));

    return checkContainers(revision, (container) => {
      const missing: string[] = [];
      const essential: string[] = [];
      const unchecked: string[] = [];
      for (const { containerName, condition } of asObjects(container.dependsOn)) {
        const name = literalText(containerName);
        if (name === undefined) continue;
        const other = byName.get(name);
        const awaitsExit = condition === 'SUCCESS' || condition === 'COMPLETE';
        if (!other) missing.push(name);
        else if (awaitsExit && isEssential(other)) essential.push(quoted(name));
        else if (condition === 'HEALTHY' && !isPresent(other.healthCheck)) unchecked.push(quoted(name));
      }

      const faults: Fault[] = [];
      if (names && missing.length > 0) faults.push(missingFault(missing, names, revision));
      if (essential.length > 0) faults.push(essentialFault(listed(essential)));
      if (unchecked.length > 0) faults.push(uncheckedFault(listed(unchecked)));
      return faults;
    });
  }),
};
