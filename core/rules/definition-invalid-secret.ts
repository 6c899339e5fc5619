import { literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { asObject, asObjects, type JsonObject } from '../util/json';
import { awaitsRegistration, checkContainers, type Fault, listed, quoted, REFUSED } from './shared/faults';

/** After the account come `secret:NAME`, and then either nothing or all of `:JSON-KEY:VERSION-STAGE:VERSION-ID`. */
function hasMalformedArn({ valueFrom }: JsonObject): boolean {
  const [prefix, , service, , , ...fields] = literalText(valueFrom)?.split(':') ?? [];
  if (prefix !== 'arn' || service !== 'secretsmanager') return false;
  if (fields.length < 2 || fields.length > 5) return true;
  // Too few fields are reported to work while all that follow the name are empty.
  return fields.length < 5 && fields.slice(2).some((field) => field !== '');
}

function malformedArns({ secrets, logConfiguration }: JsonObject): Fault[] {
  const all = [...asObjects(secrets), ...asObjects(asObject(logConfiguration).secretOptions)];
  const names = all.filter(hasMalformedArn).map(({ name }) => quoted(literalText(name) ?? '?'));
  if (names.length === 0) return [];
  const describe: Fault['describe'] = () => ({
    says: `takes ${listed(names)} from a malformed Secrets Manager ARN`,
    signature: [listed(names)],
    evidence: ['The ARN has too few or too many fields. ECS registers that, and then no task starts.'],
    fix: 'end valueFrom in secret:NAME, in secret:NAME:JSON-KEY:: with both colons, or in secret:NAME:JSON-KEY:STAGE:VERSION-ID',
  });
  return [{ kind: 'arn', describe }];
}

function nameClashes({ secrets, environment }: JsonObject): Fault[] {
  if (asObjects(secrets).length === 0) return [];
  // ECS drops a variable that has no value.
  const variables = asObjects(environment).filter(({ value }) => value !== undefined && value !== null);
  const variableNames = new Set(variables.map(({ name }) => name));
  const clashing = asObjects(secrets).filter(({ name }) => variableNames.has(name));
  const names = clashing.flatMap(({ name }) => literalText(name) ?? []).map((name) => quoted(name));
  if (names.length === 0) return [];
  const describe: Fault['describe'] = () => ({
    says: `has ${listed(names)} both as a variable and as a secret`,
    signature: [listed(names)],
    evidence: [REFUSED],
    fix: `remove ${listed(names)} from its environment, or from its secrets`,
  });
  return [{ kind: 'name', describe }];
}

export const definitionInvalidSecret: Rule<'definition-invalid-secret'> = {
  id: 'definition-invalid-secret',
  kind: 'condition',
  severity: 'critical',
  meaning:
    'A Secrets Manager ARN has the wrong number of fields. In files, the rule also reports a name that is both an environment variable and a secret.',
  why: 'With a malformed ARN, no task starts. With a name that is used twice, ECS refuses to register the definition.',
  howToFix: 'Put :: after the JSON key in the ARN. Use each name for either a variable or a secret.',
  check: eachDefinition(({ revision }) => {
    const mayBeRefused = awaitsRegistration(revision);
    return checkContainers(revision, (container) => {
      const clashes = mayBeRefused ? nameClashes(container) : [];
      return [...malformedArns(container), ...clashes];
    });
  }),
};
