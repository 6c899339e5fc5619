// Gives a base's definitions and launchers the names of the files that they are compared with.
import type { FileDefinition, FileLauncher } from '../../iac/model/contents';
import type { Declared } from './declared';

/** A resource with no name of its own is named after its file. */
function renameIn(text: string, from: string, to: string): string {
  return text === from || text.startsWith(`${from}#`) ? to + text.slice(from.length) : text;
}

/** `names` maps each file's old name to its new one. */
export function renameFiles({ definitions, launchers }: Declared, names: ReadonlyMap<string, string>): Declared {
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
    ...move(launcher),
    branches: launcher.branches?.map((branch) => ({ ...branch, ...move(branch) })),
  }));
  return { definitions: [...moved.values()], launchers: movedLaunchers };
}
