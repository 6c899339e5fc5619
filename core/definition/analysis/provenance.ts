// Finds the changes that alert even for a trusted deployer: to roles, to where images and secrets come from, and removals
// of what a container is given.
import { asObject } from '../../util/json';
import { comparableText } from '../../util/unknown';
import type { Difference } from '../diff/compare';
import type { Analysis } from '../diff/diff';
import { imagesOf, keepsSource } from '../diff/plain-deploy';
import { haveSameSource, IMAGE_PATH, parseImage } from '../schema/image';

const ROLE_PATHS = ['taskRoleArn', 'executionRoleArn'];
const CONTAINER_PATH = /^containerDefinitions\[[^\]]*\]$/;

const SECRET_SOURCE_PATH =
  /^containerDefinitions\[[^\]]*\]\.(secrets|logConfiguration\.secretOptions|repositoryCredentials)\b/;
const VARIABLES_PATH = /^containerDefinitions\[[^\]]*\]($|\.(environment|environmentFiles)\b)/;

export const isSecretSource = (path: string): boolean => SECRET_SOURCE_PATH.test(path);

function addsContainerFromNewSource({ path, after }: Difference, analysis: Analysis): boolean {
  if (!CONTAINER_PATH.test(path) || after.meaning === undefined) return false;
  const added = parseImage(comparableText(asObject(after.meaning).image) ?? '');
  return !imagesOf(analysis.before()).some(([, image]) => haveSameSource(parseImage(image), added));
}

export function isBeyondTrust(analysis: Analysis): boolean {
  return analysis.differences.some((difference) => {
    if (ROLE_PATHS.includes(difference.path)) return true;
    if (IMAGE_PATH.test(difference.path)) return !keepsSource(difference);
    if (isSecretSource(difference.path)) return difference.before.meaning !== undefined;
    if (VARIABLES_PATH.test(difference.path) && difference.after.meaning === undefined) return true;
    return addsContainerFromNewSource(difference, analysis);
  });
}
