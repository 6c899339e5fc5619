// Runs a check on each container of a definition, and turns what it finds into findings.
import { isWhole, literalText } from '../../definition/schema/placeholders';
import { isSecretName } from '../../definition/schema/redact';
import { type Draft, tagged } from '../../findings/draft';
import { type Revision, revisionName } from '../../revision/revision';
import { leadingWithin } from '../../util/collections';
import { asList, type JsonObject } from '../../util/json';
import { plural } from '../../util/words';
import { partFor, quoted } from './names';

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
