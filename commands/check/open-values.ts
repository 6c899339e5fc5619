// A secret may become a variable whose value a file leaves open. Nothing then shows that the value is that secret.
import type { PrivilegeGain } from '../../core/definition/analysis/privilege';
import { literalText } from '../../core/definition/schema/placeholders';
import { isSensitive } from '../../core/definition/schema/redact';
import { dig } from '../../core/launcher/loose';
import type { Revision } from '../../core/revision/revision';
import type { Step } from '../../core/revision/step';
import { asObject, asObjects, asText, type Json, type JsonObject, leaves, own } from '../../core/util/json';
import { awaitsApply, fillGaps, shownText } from '../../core/util/unknown';

/** `${x}`, `#{x}`, `$(x)` and `{{ x }}`, which may stand inside a longer text. */
const INNER_PLACEHOLDER = /[$#]\{[^{}]+\}|\$\([\w.]+\)|\{\{[^{}]+\}\}/g;
/** `$X`, `<x>`, `%X%`, `@X@` and `__X__`. A password may hold such a thing, so it counts only as the whole value. */
const WHOLE_PLACEHOLDER = /^(\$[A-Z_][A-Z\d_]*|<[\w .-]+>|%\w+%|@\w+@|__\w+__)$/;
/** CloudFormation, GitHub Actions and the Serverless Framework put the secret itself in place of these. */
const SECRET_LOOKUP = /resolve:(secretsmanager|ssm-secure):|\{\s*secrets\.|\{ssm:\/aws\/reference\/secretsmanager\//;
const GAP = '\u0000';
/** A password that is written out beside the gaps, in a URL or a connection string. */
const WRITTEN_PASSWORD = /:\/\/[^/@:]*:[\w%!$&*+.~-]+@|(password|pwd|secret|token|key)=\w/i;

function isPlaceholder(value: Json | undefined, revision: Revision): boolean {
  // What only an apply would show is often a password that the apply makes, or a sensitive variable.
  if (typeof value !== 'string' || awaitsApply(value) || isSensitive(value, revision)) return false;
  if (SECRET_LOOKUP.test(shownText(value))) return false;
  if (WHOLE_PLACEHOLDER.test(value)) return true;
  const withGaps = fillGaps(value, () => GAP).replace(INNER_PLACEHOLDER, GAP);
  return withGaps.includes(GAP) && !WRITTEN_PASSWORD.test(withGaps);
}

/** What a container has under a name, as a variable or a log option. */
function plainValues({ body }: Revision, containerName: string, name: string): (Json | undefined)[] {
  const withName = (list: Json | undefined, wanted: string): JsonObject[] =>
    asObjects(list).filter((entry) => shownText(asText(entry.name) ?? '') === wanted);
  return withName(body.containerDefinitions, containerName).flatMap(({ environment, logConfiguration }) => {
    const variables = withName(environment, name).map(({ value }) => value);
    const option = own(asObject(asObject(logConfiguration).options), name);
    return option === undefined ? variables : [...variables, option];
  });
}

/** What a container drops may be left open, and then it may still drop what it did. */
function dropsOpenCapabilities({ body }: Revision, containerName: string): boolean {
  const container = asObjects(body.containerDefinitions).find(
    ({ name }) => shownText(asText(name) ?? '') === containerName,
  );
  const dropped = leaves(dig(container, 'linuxParameters', 'capabilities', 'drop'));
  return dropped.some((capability) => literalText(capability) === undefined);
}

function isOnlyPlaceholder(gain: PrivilegeGain, revision: Revision): boolean {
  if (gain.kind === 'capability-kept') return dropsOpenCapabilities(revision, gain.container);
  if (gain.kind !== 'plain-text-secret') return false;
  const values = plainValues(revision, gain.container, gain.name);
  return values.length > 0 && values.every((value) => isPlaceholder(value, revision));
}

/** The step without the secrets "in plain text" that are placeholders. In a registered revision, all text is literal. */
export function withoutPlaceholderGains(step: Step): Step {
  const { revision, gains } = step;
  if (revision.number !== undefined) return step;
  return { ...step, gains: gains.filter((gain) => !isOnlyPlaceholder(gain, revision)) };
}
