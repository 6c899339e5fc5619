// What the rules on a definition share: checking each container, and quoting names without showing a secret.
import { isWhole, literalText } from '../../definition/schema/placeholders';
import { isSecretName, isSensitive, MASK, maskName, type SensitiveValues } from '../../definition/schema/redact';
import { type Draft, tagged } from '../../findings/draft';
import { type Revision, revisionName } from '../../revision/revision';
import { leadingWithin, unique } from '../../util/collections';
import { asList, digest, type JsonObject } from '../../util/json';
import { clip, nearest, plural, shortList } from '../../util/words';

/** These bound what is stored and sent of one rule on one definition. */
const MAX_FINDINGS = 20;
const MAX_BYTES = 8000;

/** One thing that is wrong with a container. Its text is built only if it is reported. */
export interface Fault {
  /** Tells apart the faults that one rule finds in one container. */
  readonly kind?: string;
  /** `says` is the rest of the title, after the container's name. */
  describe(): { readonly says: string } & Pick<Draft, 'signature' | 'evidence' | 'fix'>;
}

/** A finding for each fault of each container that is known, as far as they fit. */
export function checkContainers(revision: Revision, faultsOf: (container: JsonObject) => Fault[]): Draft[] {
  const found: { fault: Fault; name?: string; position: number }[] = [];
  for (const [index, container] of asList(revision.body.containerDefinitions).entries()) {
    if (!isWhole(container)) continue;
    for (const fault of faultsOf(container)) {
      found.push({ fault, name: literalText(container.name), position: index + 1 });
    }
  }
  if (found.length === 0) return [];

  const drafts = found.slice(0, MAX_FINDINGS).map(({ fault, name, position }): Draft => {
    const { says, ...draft } = fault.describe();
    const isNamed = name !== undefined && !isSecretName(name);
    const label = isNamed ? quoted(name) : position;
    const id = isNamed ? partFor(name) : `#${position}`;
    const part = fault.kind === undefined ? id : `${id}/${fault.kind}`;
    return {
      part,
      title: `Container ${label} of ${revisionName(revision)} ${says}`,
      field: 'containerDefinitions',
      ...draft,
    };
  });

  const kept = drafts.slice(0, Math.max(1, leadingWithin(drafts, MAX_BYTES).length));
  const [first, ...rest] = kept;
  if (!first || kept.length === found.length) return kept;
  const more = found.length - kept.length;
  const note = tagged(`${plural(more, 'more finding')} of this rule did not fit.`, { more });
  return [{ ...first, evidence: [...first.evidence, note] }, ...rest];
}

const MAX_NAME_LENGTH = 60;
const MAX_NAMES = 5;

/** A name in quotes. Those of containers and variables are shown even if sensitive, as in the path of a change. */
export function quoted(name: string, secrets: SensitiveValues = {}): string {
  if (isSecretName(name) || isSensitive(name, secrets)) return MASK;
  return `"${clip(name, MAX_NAME_LENGTH)}"`;
}

export const listed = (items: readonly string[]): string => shortList(unique(items), MAX_NAMES);

/** The candidate that a misspelt name most likely means. */
export const nearestName = (name: string, candidates: readonly string[]): string | undefined =>
  nearest(name.slice(0, MAX_NAME_LENGTH), candidates);

/** A finding's part, which is stored with it: a name if that is short and harmless, or else its hash. */
export const partFor = (name: string): string => (/^[\w-]{1,60}$/.test(name) ? name : digest(maskName(name), 8));

export const REFUSED = 'ECS refuses to register the definition.';

/** Whether ECS may have yet to accept the definition, and all of it is in sight. */
export function awaitsRegistration({ pending, editable, body }: Revision): boolean {
  return (pending === true || editable === true) && isWhole(body);
}
