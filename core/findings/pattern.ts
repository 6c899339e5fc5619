// A finding's wording with placeholders for what is its own: its subject's name, revision numbers and image tags.
import type { Change } from '../definition/diff/diff';
import { unique } from '../util/collections';
import { isObject, type Json, mapValues, someLeaf } from '../util/json';
import type { Finding } from './finding';
import { subjectLabel } from './subject';

export const SUBJECT = '<subject>';
const NAME = '<name>';

const isAlphanumeric = (character = ''): boolean => /[a-z\d]/i.test(character);

/** Replaces `name` where it is a whole word, so that `shop-5` is not found in `shop-53`. */
function replaceWord(text: string, name: string, placeholder: string): string {
  if (name === '') return text;
  return text.replaceAll(name, (match, index: number) => {
    const isPartOfWord = isAlphanumeric(text[index - 1]) || isAlphanumeric(text[index + name.length]);
    const isInPlaceholder = text[index - 1] === '<';
    return isPartOfWord || isInPlaceholder ? match : placeholder;
  });
}

function withoutNames(text: string, names: readonly (string | undefined)[]): string {
  const longestFirst = unique(names.filter((name) => name !== undefined)).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((result, name) => replaceWord(result, name, NAME), text);
}

const withoutRevisions = (text: string): string =>
  text.replace(/(<name>:|[ (]:|\brevision |\becs-svc\/)\d+\b/g, '$1<n>');

const withoutTask = (text: string): string => text.replace(/--cluster \S+ --tasks \S+/, '--tasks <task>');

/** A colon before the last slash belongs to the registry's port. */
const withoutTag = (image: string): string => image.replace(/(:[\w.-]+)?(@sha256:\w+)?$/, ':<tag>');

/** For a title, a line of evidence or a fix. */
export function textPattern(text: string, finding: Finding): string {
  const launchers = (finding.affected ?? []).map((launcher) => launcher.name);
  return withoutRevisions(withoutNames(withoutTask(text), [finding.subject.name, finding.family, ...launchers]));
}

/** It leaves out the count that a recurring condition adds to its title. */
export function titleWithoutSubject({ title, subject }: Finding): string {
  return title.replace(/ \(\d+ such \w+\)$/, '').replace(subjectLabel(subject), SUBJECT);
}

export function titlePattern(finding: Finding): string {
  return textPattern(titleWithoutSubject(finding), finding);
}

function mapStrings(value: Json, key: string, change: (text: string, key: string) => string): Json {
  if (typeof value === 'string') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, key, change));
  if (isObject(value)) return mapValues(value, (inner, innerKey) => mapStrings(inner, innerKey, change));
  return value;
}

/** A launcher's family is its own only if both sides name it. Otherwise it is what changed. */
function namesInValues({ before, after }: Change, finding: Finding): string[] {
  const { name } = finding.subject;
  const { family } = finding;
  if (family === undefined) return [name];
  const isOnBothSides = [before, after].every((side) => someLeaf(side, (leaf) => String(leaf).includes(family)));
  return isOnBothSides ? [name, family] : [name];
}

export function changePattern(change: Change, finding: Finding): Change {
  const names = namesInValues(change, finding);
  function valuePattern(text: string, key: string): string {
    if (key === 'image') return withoutNames(withoutTag(text), names);
    const masked = withoutNames(text, names);
    // Anywhere else, the number in `web:8080` is no revision.
    return key === 'taskDefinition' ? masked.replace(/:\d+$/, ':<n>') : masked;
  }

  const field = change.path.split('.').at(-1) ?? '';
  const ownNames = [finding.subject.name, finding.family];
  return {
    ...change,
    path: change.path.replace(/\[[^\]]*\]/g, (key) => withoutNames(key, ownNames)),
    before: change.before && mapStrings(change.before, field, valuePattern),
    after: change.after && mapStrings(change.after, field, valuePattern),
  };
}

/** A tool numbers its sessions, so a run's number makes no other author. A person's session name does. */
export function authorPattern({ by }: Pick<Finding, 'by'>): string | undefined {
  if (!by?.includes(':assumed-role/') || /AWSReservedSSO_|@/.test(by)) return by;
  return by.replace(/[^/]*$/, (session) => session.replace(/[\da-f]{7,}|\d{3,}|\b\d+\b/g, '<n>'));
}
