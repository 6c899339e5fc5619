// The changes that bear on what a task may do. Wherever a list of changes is cut, these are kept first.
import { isSecretSource } from '../definition/analysis/privilege';
import type { Change } from '../definition/diff/diff';
import { IMAGE_PATH } from '../definition/schema/image';
import { grantsAccess } from '../launcher/fields';

const TASK_PATH = /^(taskRoleArn|executionRoleArn|networkMode|pidMode|ipcMode|volumes)\b/;
const CONTAINER_PATH = /^containerDefinitions\[[^\]]*\]($|\.(privileged|user|linuxParameters|mountPoints)\b)/;

export function affectsAccess(change: Change): boolean {
  const { path, stamp } = change;
  if (IMAGE_PATH.test(path)) return !stamp;
  return TASK_PATH.test(path) || CONTAINER_PATH.test(path) || isSecretSource(path) || grantsAccess(change);
}

export const accessFirst = (changes: readonly Change[]): Change[] =>
  changes.toSorted((a, b) => Number(affectsAccess(b)) - Number(affectsAccess(a)));
