import { literalText } from '../definition/schema/placeholders';
import { allOf, eachDefinition, eachNewFamily, eachStep } from '../engine/checks';
import type { Rule } from '../engine/rule';
import type { Draft } from '../findings/draft';
import type { Revision } from '../revision/revision';
import { asList, asObject, type JsonObject } from '../util/json';
import { isUnknown } from '../util/unknown';
import { checkContainers, type Fault } from './shared/faults';

const NO_SHELL: Fault = {
  describe: () => ({
    says: 'has a health check that starts with a whole command line, and not with CMD or CMD-SHELL',
    signature: [],
    evidence: ['The first element says how the rest is run, so this command is not run as it is written.'],
    fix: 'make "CMD-SHELL" the first element of the health check\'s command, and the command line the second',
  }),
};

/** Published templates leave CMD out before a single word, so only a text with a space in it counts. */
function startsWithCommandLine({ healthCheck }: JsonObject): boolean {
  const [first] = asList(asObject(healthCheck).command);
  if (typeof first !== 'string' || isUnknown(first)) return false;
  const [word, ...rest] = first.trim().split(/\s+/);
  // A placeholder at the start may be filled in with anything.
  return rest.length > 0 && literalText(word) !== undefined;
}

const faultsIn = (revision: Revision): Draft[] =>
  checkContainers(revision, (container) => (startsWithCommandLine(container) ? [NO_SHELL] : []));

const CHECK_OR_CONTAINER = /^containerDefinitions\[[^\]]*\](\.healthCheck(\.command.*)?)?$/;

export const definitionInvalidHealthCheck: Rule<'definition-invalid-health-check'> = {
  id: 'definition-invalid-health-check',
  kind: 'event',
  severity: 'warning',
  meaning:
    "The first element of a container's health check is a whole command line, where CMD or CMD-SHELL belongs. `check` reports it in any file. In an account, it is reported for a new family, and for a revision that changes a health check's command or the set of containers.",
  why: 'The check does not run as it is written, so it says nothing about the health of the container.',
  howToFix: 'Write the command as ["CMD-SHELL", "the command line"].',
  check: allOf(
    eachDefinition(({ revision }) => (revision.file === undefined ? [] : faultsIn(revision))),
    eachNewFamily(({ revision }) => faultsIn(revision)),
    eachStep(({ step: { revision, comparison } }) => {
      const isTouched = comparison.changes.some(({ path }) => CHECK_OR_CONTAINER.test(path));
      return isTouched && revision.file === undefined ? faultsIn(revision) : [];
    }),
  ),
};
