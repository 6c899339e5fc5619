import { distance } from 'fastest-levenshtein';
import type { Field, ObjectField } from '../definition/schema/field';
import { CONTAINERS, TASK_DEFINITION } from '../definition/schema/fields';
import { literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import type { Draft } from '../findings/draft';
import { type Revision, revisionName } from '../revision/revision';
import { asList, equal, isObject, type Json, type JsonObject, someLeaf } from '../util/json';
import { holdsUnknown } from '../util/unknown';
import { checkContainers, type Fault, nearestName, partFor, quoted } from './shared/faults';

const MAX_TYPO_DISTANCE = 3;
const MAX_TASK_FINDINGS = 10;
const EVIDENCE = [
  "ECS has no such key there. Terraform's provider drops it without a word, and the AWS CLI refuses it.",
];
/** JSON has no comments, so people write keys such as `_comment`, `//` and `$schema`. `expanded` is no setting, and is in many old files. */
const COMMENT = /^([^a-z]|comments?$|expanded$)/i;

interface StrayKey {
  readonly key: string;
  /** The path of the object that holds it. Empty at the top. */
  readonly path: string;
  readonly holder: ObjectField;
}

const isValid = (field: Field | undefined): field is Field =>
  field !== undefined && !(field.type === 'ignored' && field.cause === 'discarded');

function strayKeys(field: Field, value: Json | undefined, path = ''): StrayKey[] {
  if (field.type === 'list') {
    return asList(value).flatMap((item, index) => strayKeys(field.item, item, `${path}[${index}]`));
  }
  if (field.type !== 'object' || field.others || !isObject(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const known = field.fields.get(key);
    if (isValid(known)) return strayKeys(known, inner, path === '' ? key : `${path}.${key}`);
    const losesNothing = COMMENT.test(key) || !someLeaf(inner, (leaf) => leaf !== '');
    return losesNothing || literalText(key) === undefined ? [] : [{ key, path, holder: field }];
  });
}

function nearestKey({ key, holder }: StrayKey): string {
  const settable = [...holder.fields].filter(([, field]) => field.type !== 'ignored').map(([name]) => name);
  return nearestName(key, settable) ?? '';
}

const isTypo = (stray: StrayKey): boolean => {
  const [written, valid] = [stray.key.toLowerCase(), nearestKey(stray).toLowerCase()];
  return valid === `${written}arn` || distance(written, valid) <= Math.min(MAX_TYPO_DISTANCE, written.length / 4);
};

function fixFor(stray: StrayKey): string {
  const { key, holder } = stray;
  for (const [name, block] of holder.fields) {
    if (block.type !== 'object') continue;
    const isLogOption = name === 'options' && key.includes('-');
    if (isLogOption || block.fields.has(key)) return `move it into ${name}`;
  }
  if (isTypo(stray)) return `rename it to ${nearestKey(stray)}`;
  if (stray.path === '' && TASK_DEFINITION.fields.has(key)) return 'set it on the task, not on a container';
  return `remove it, or use the nearest valid key, ${nearestKey(stray)}`;
}

const says = ({ key, path }: StrayKey): string => `has the unknown key ${quoted(key)}${path && ` in ${path}`}`;
const idOf = ({ key, path }: StrayKey): string => `${path}.${partFor(key)}`;

const faultOf = (stray: StrayKey): Fault => ({
  kind: idOf(stray),
  describe: () => ({ says: says(stray), signature: [], evidence: EVIDENCE, fix: fixFor(stray) }),
});

/** A task's setting that a container only repeats is dropped, and takes effect all the same. */
function repeatsTask({ key, path }: StrayKey, container: JsonObject, { body }: Revision): boolean {
  const ofTask = path === '' && TASK_DEFINITION.fields.has(key) ? body[key] : undefined;
  return ofTask !== undefined && (holdsUnknown(ofTask) || equal(ofTask, container[key]));
}

function inContainers(revision: Revision): Draft[] {
  return checkContainers(revision, (container) => {
    const strays = strayKeys(CONTAINERS.item, container);
    return strays.filter((stray) => !repeatsTask(stray, container, revision)).map(faultOf);
  });
}

function outsideContainers(revision: Revision): Draft[] {
  const strays = strayKeys(TASK_DEFINITION, { ...revision.body, containerDefinitions: null });
  // Deployment tools keep settings of their own beside the task's.
  const reported = strays.filter((stray) => stray.path !== '' || isTypo(stray));
  return reported.slice(0, MAX_TASK_FINDINGS).map((stray) => ({
    part: idOf(stray),
    title: `${revisionName(revision)} ${says(stray)}`,
    signature: [],
    evidence: EVIDENCE,
    fix: fixFor(stray),
  }));
}

export const definitionUnknownField: Rule<'definition-unknown-field'> = {
  id: 'definition-unknown-field',
  kind: 'files only',
  severity: 'warning',
  meaning:
    'The input for RegisterTaskDefinition, or a list of container definitions in a file or in Terraform source, has a key that ECS does not know.',
  why: "Terraform's provider drops it before the plan is made, so the setting never takes effect.",
  howToFix: 'Rename or move the key, as the finding says.',
  check: eachDefinition(({ revision }) => {
    const { writtenContainers, pending, declared } = revision;
    if (writtenContainers) {
      return inContainers({ ...revision, body: { ...revision.body, containerDefinitions: writtenContainers } });
    }
    return pending && !declared ? [...inContainers(revision), ...outsideContainers(revision)] : [];
  }),
};
