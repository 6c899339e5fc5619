// Reads the files that `--base` names, and pairs each with the file that it has become.
import { basename, join, normalize, relative, sep } from 'node:path';
import { UserError } from '../../core/util/errors';
import { plural } from '../../core/util/words';
import type { Contents, FileDefinition, FileLauncher } from '../../iac/model/contents';
import { readPaths, type ReadResult } from '../../iac/paths';
import { isFolder, nameOf, STDIN } from '../../iac/text/text';
import { fileList } from './result';

/** The definitions and launchers of templates and saved files. Plans and states are not among them. */
export type Declared = Pick<Contents, 'definitions' | 'launchers'>;

export function declaredIn({ definitions, launchers, toolFiles }: Contents): Declared {
  const ofTools = new Set<string | undefined>(toolFiles.map(({ file }) => file));
  return {
    definitions: definitions.filter(({ file }) => !ofTools.has(file)),
    launchers: launchers.filter(({ launcher }) => !ofTools.has(launcher.file)),
  };
}

export function filesOf({ definitions, launchers }: Declared): Set<string> {
  const files = [...definitions, ...launchers.map(({ launcher }) => launcher)].map(({ file }) => file);
  return new Set(files.filter((file) => file !== undefined));
}

/** A resource with no name of its own is named after its file. */
function renameIn(text: string, from: string, to: string): string {
  return text === from || text.startsWith(`${from}#`) ? to + text.slice(from.length) : text;
}

/** `names` maps each file's old name to its new one. */
function renameFiles({ definitions, launchers }: Declared, names: ReadonlyMap<string, string>): Declared {
  const moved = new Map<FileDefinition | undefined, FileDefinition>();
  for (const definition of definitions) {
    const { file: from = '', resource, family } = definition;
    const file = names.get(from) ?? from;
    moved.set(definition, {
      ...definition,
      file,
      resource: renameIn(resource, from, file),
      family: renameIn(family, from, file),
    });
  }

  const move = ({ launcher, definition }: FileLauncher): FileLauncher => {
    const from = launcher.file ?? '';
    const file = names.get(from) ?? from;
    const name = launcher.name === `in ${from}` ? `in ${file}` : launcher.name;
    const resource = renameIn(launcher.resource, from, file);
    return { launcher: { ...launcher, file, name, resource }, definition: moved.get(definition) ?? definition };
  };
  const movedLaunchers = launchers.map((launcher) => ({
    ...launcher,
    ...move(launcher),
    branches: launcher.branches?.map((branch) => ({ ...branch, ...move(branch) })),
  }));
  return { definitions: [...moved.values()], launchers: movedLaunchers };
}

export interface Base extends Declared {
  /** The files that the check would have read, had they still been there. What they have lost is deleted. */
  readonly covered: ReadonlySet<string>;
  readonly foundFiles: ReadonlySet<string>;
  readonly notes: readonly string[];
}

/** Gives the checked file that a file of the base stands for, or undefined if the check does not reach there. */
function counterparts(
  basePath: string,
  paths: readonly string[],
  checked: ReadonlySet<string>,
): (baseFile: string) => string | undefined {
  const folders = paths.filter(isFolder);
  const namedFiles = paths.filter((path) => !folders.includes(path)).map(nameOf);
  const isBaseFolder = isFolder(basePath);

  return (baseFile) => {
    if (!isBaseFolder && paths.length === 1 && namedFiles.length === 1) return namedFiles[0];
    const place = isBaseFolder ? relative(basePath, baseFile) : basename(baseFile);
    // A Terraform root is a folder, and the dot takes a last slash off its name.
    const inFolders = folders.map((folder) => join(folder, place, '.'));
    const named = namedFiles.find((file) => (sep + normalize(file)).endsWith(sep + place));
    const present = inFolders.find((file) => checked.has(file)) ?? named;
    return present ?? (isBaseFolder ? inFolders[0] : undefined);
  };
}

/** With a part of the base missing, what was there before would look new. */
function requireUsable(basePath: string, { errors, filesRead, filesSkipped, contents }: ReadResult): void {
  const [error, ...others] = errors;
  if (error) {
    const more = others.length > 0 ? ` ${plural(others.length, 'more file')} in the base could not be read.` : '';
    throw new UserError(`--base cannot be read: ${error.message}${more}`);
  }
  if (filesRead === 0) {
    throw new UserError(
      `--base ${basePath}: no template, task definition or launcher among ${plural(filesSkipped, 'file')}; check the path, or leave --base out if there was nothing before.`,
    );
  }
  if (filesRead === contents.toolFiles.length) {
    throw new UserError(
      `--base ${basePath}: it takes templates and definition files, not plans or states; a plan already includes the earlier values, so leave --base out.`,
    );
  }
}

/** `paths` are those that are checked, and `checked` is what they hold. */
export async function readBase(basePath: string, paths: readonly string[], checked: Contents): Promise<Base> {
  if (basePath === STDIN && paths.includes(STDIN)) {
    throw new UserError('standard input cannot be both the base and what is checked: save one of them to a file.');
  }
  const counterpartOf = counterparts(basePath, paths, filesOf(checked));
  // A template that is checked without its parent is compared with one that is read without it too.
  const read = await readPaths([basePath], { isLinked: (file) => counterpartOf(file) !== undefined });
  requireUsable(basePath, read);

  const declared = declaredIn(read.contents);

  const names = new Map<string, string>();
  for (const file of filesOf(declared)) {
    const counterpart = counterpartOf(file);
    if (counterpart !== undefined) names.set(file, counterpart);
  }
  const modules = read.unreadFiles.filter(({ file, resource }) => resource !== file).map(({ resource }) => resource);
  const notes =
    modules.length > 0
      ? [
          `The base lacks the source of ${fileList(modules)}, so all that is in there counts as new; run  terraform get  in the base.`,
        ]
      : [];
  const foundFiles = new Set([...read.foundFiles].map((file) => names.get(file) ?? file));
  return { ...renameFiles(declared, names), covered: new Set(names.values()), foundFiles, notes };
}
