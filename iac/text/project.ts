// Which files a file may name. A pull request must not make a report show any other file of the machine.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';

const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

/** The checkout that a folder is in. */
function checkoutAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : checkoutAround(dirname(folder));
}

function isInside(folder: string, file: string): boolean {
  const steps = relative(folder, file).split(sep);
  return !steps.includes('..') && !steps.includes('.git');
}

/** Tells whether a path leads into the checkout around `folder`, or else into that folder, or into one of `others`. */
export function projectTest(folder: string, others: readonly string[] = []): (path: string) => boolean {
  const own = realPath(folder);
  const folders = [checkoutAround(own) ?? own, ...others.map(realPath)];
  return (path) => folders.some((one) => isInside(one, realPath(path)));
}
