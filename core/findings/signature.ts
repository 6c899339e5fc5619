// What makes findings on different subjects the same: their data, less their own names, revision numbers and image tags.
import type { Change } from '../definition/diff/diff';
import { unique } from '../util/collections';
import { digest, isObject, type Json, mapTexts, mapValues, someLeaf } from '../util/json';
import { type Finding, isResolved, type Signature } from './finding';

const SIGNATURE_LENGTH = 11;
const GROUP_LENGTH = 16;
const NAME = '<name>';

const isAlphanumeric = (character = ''): boolean => /[a-z\d]/i.test(character);

/** Replaces `name` where it is a whole word, so that `shop-5` is not found in `shop-53`. */
function replaceWord(text: string, name: string, placeholder: string): string {
  if (name === '' || !text.includes(name)) return text;
  return text.replaceAll(name, (match, index: number) => {
    const isPartOfWord = isAlphanumeric(text[index - 1]) || isAlphanumeric(text[index + name.length]);
    const isInPlaceholder = text[index - 1] === '<';
    return isPartOfWord || isInPlaceholder ? match : placeholder;
  });
}

/** In the order in which to replace them: one may be part of another. */
function longestFirst(names: readonly (string | undefined)[]): string[] {
  return unique(names.filter((name) => name !== undefined)).sort((a, b) => b.length - a.length);
}

/** `names` has the longest first. */
function withoutNames(text: string, names: readonly string[]): string {
  return names.reduce((result, name) => replaceWord(result, name, NAME), text);
}

/** A colon before the last slash belongs to the registry's port. */
const TAG_AND_DIGEST = /(:[\w.-]+)?(@sha256:\w+)?$/;
const withoutTag = (image: string): string => image.replace(TAG_AND_DIGEST, ':<tag>');

type Named = Pick<Finding, 'subject' | 'family' | 'affected'>;

/** `<name>:<n>` for `web:42`. ECS's own reasons also give the number of a deployment. */
function withPlaceholders(text: string, names: readonly string[]): string {
  return withoutNames(text, names).replace(/(<name>:|[ (]:|\brevision |\becs-svc\/)\d+\b/g, '$1<n>');
}

/** The values behind a finding's words. */
export type Values = readonly unknown[];

const withoutOwn = (facts: Values, names: readonly string[]): Json =>
  mapTexts(facts as Json, (text) => withPlaceholders(text, names));

export function signatureOf(finding: Named & Pick<Finding, 'rule' | 'part'>, title: Values, body: Values): Signature {
  const { rule, subject, family, affected = [], part = '' } = finding;
  const names = longestFirst([subject.name, family, ...affected.map(({ name }) => name)]);
  const kind = 'kind' in subject ? subject.kind : subject.type;
  return {
    title: digest([rule, kind, withoutNames(part, names), withoutOwn(title, names)], SIGNATURE_LENGTH),
    body: digest(withoutOwn(body, names), SIGNATURE_LENGTH),
  };
}

export const faultDigests = (faults: Values): string[] => faults.map((fault) => digest(fault, SIGNATURE_LENGTH));

function mapStrings(value: Json, key: string, change: (text: string, key: string) => string): Json {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, key, change));
  if (isObject(value)) return mapValues(value, (inner, innerKey) => mapStrings(inner, innerKey, change));
  return value;
}

/** The change as a group shows it. It keeps its tags if nothing else in it differs. */
export function withoutImageTags(change: Change): Change {
  const field = change.path.split('.').at(-1) ?? '';
  const untagged = (text: string, key: string): string => (key === 'image' ? text.replace(TAG_AND_DIGEST, '') : text);
  const before = change.before && mapStrings(change.before, field, untagged);
  const after = change.after && mapStrings(change.after, field, untagged);
  return before === after ? change : { ...change, before, after };
}

/** A launcher's family is its own only if both sides name it. Otherwise it is what changed. */
function namesInValues({ before, after }: Change, finding: Named): string[] {
  const { name } = finding.subject;
  const { family } = finding;
  if (family === undefined) return [name];
  const isOnBothSides = [before, after].every((side) => someLeaf(side, (leaf) => String(leaf).includes(family)));
  return isOnBothSides ? longestFirst([name, family]) : [name];
}

export function changePattern(change: Change, finding: Named): Change {
  const names = namesInValues(change, finding);
  function valuePattern(text: string, key: string): string {
    if (key === 'image') return withoutNames(withoutTag(text), names);
    const masked = withoutNames(text, names);
    // Anywhere else, the number in `web:8080` is no revision.
    return key === 'taskDefinition' ? masked.replace(/:\d+$/, ':<n>') : masked;
  }

  const field = change.path.split('.').at(-1) ?? '';

  return {
    ...change,
    path: change.path.replace(/\[[^\]]*\]/g, (key) =>
      withoutNames(key, longestFirst([finding.subject.name, finding.family])),
    ),
    before: change.before && mapStrings(change.before, field, valuePattern),
    after: change.after && mapStrings(change.after, field, valuePattern),
  };
}

/** A tool numbers its sessions, so a run's number makes no other author. A person's session name does. */
export function authorPattern({ by }: Pick<Finding, 'by'>): string | undefined {
  if (!by?.includes(':assumed-role/') || /AWSReservedSSO_|@/.test(by)) return by;
  return by.replace(/[^/]*$/, (session) => session.replace(/[\da-f]{7,}|\d{3,}|\b\d+\b/g, '<n>'));
}

/** The changes that are more than a deploy. */
export const realChanges = ({ changes = [] }: Pick<Finding, 'changes'>): Change[] =>
  changes.filter(({ stamp }) => !stamp);

/** What is wrong with a scope as a whole reads the same in every scope. */
const scopeOf = ({ subject, account, region }: Omit<Finding, 'group'>): unknown =>
  subject.type === 'scope' ? [] : [account, region];

/** The same for findings that say the same. It must be taken before a finding is shortened. */
export function groupKey(finding: Omit<Finding, 'group'>): string {
  const { signature, severity, omitted, key } = finding;
  const changes = realChanges(finding).map((change) => changePattern(change, finding));
  // What was left out may be what sets it apart.
  const identity = omitted ? key : '';
  const parts = [
    signature.title,
    signature.body,
    severity,
    scopeOf(finding),
    authorPattern(finding),
    changes,
    identity,
  ];
  return digest(parts, GROUP_LENGTH);
}

/** A resolution says only what has ended, and why. */
export function groupKeyOf(finding: Finding): string {
  if (!isResolved(finding)) return finding.group;
  const { signature, severity } = finding;
  return digest([signature.title, signature.endedBy, severity, scopeOf(finding)], GROUP_LENGTH);
}

/** A resolution that names the change that ended its condition. */
export function resolvedBy<F extends Finding>(resolution: F, change: Finding): F {
  const signature = { ...resolution.signature, endedBy: change.signature.title };
  return { ...resolution, signature, evidence: [`${change.title}.`] };
}
