import { literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { asText, type Json } from '../util/json';
import { partsOf } from '../util/unknown';
import { checkContainers, type Fault } from './shared/faults';

const EMPTY_TAG: Fault = {
  describe: () => ({
    says: 'has an image that ends in a colon',
    signature: [],
    evidence: ['Its tag or digest is empty, so it cannot be pulled.'],
    fix: 'put the tag after the colon, and check that the variable that gives it is set',
  }),
};

/** The registry's address before it may be unknown. */
const endOf = (image: Json | undefined): string | undefined => literalText(partsOf(asText(image) ?? '').at(-1));

export const definitionInvalidImage: Rule<'definition-invalid-image'> = {
  id: 'definition-invalid-image',
  kind: 'condition',
  severity: 'critical',
  meaning: "A container's image ends in a colon.",
  why: 'No task starts. The usual cause is an empty variable for the tag.',
  howToFix: 'Give the image its tag.',
  check: eachDefinition(({ revision }) =>
    checkContainers(revision, ({ image }) => (endOf(image)?.endsWith(':') ? [EMPTY_TAG] : [])),
  ),
};
