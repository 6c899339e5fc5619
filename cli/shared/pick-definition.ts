// Reads the one task definition that `FILE` or `FILE#NAME` names.
import { existsSync } from 'node:fs';
import { revisionName } from '../../core/revision/revision';
import { UserError } from '../../core/util/errors';
import { readNamedFile } from '../../iac/file';
import type { FileDefinition } from '../../iac/model/contents';
import { nameOf } from '../../iac/text/text';

const MAX_LISTED = 20;

/** What `FILE#NAME` may call a definition: `family:revision`, its address, its family or its position. */
function namesOf(definition: FileDefinition, index: number): string[] {
  return [revisionName(definition), definition.resource, definition.family, String(index + 1)];
}

function definitionsNamed(definitions: readonly FileDefinition[], name: string): FileDefinition[] {
  return definitions.filter((definition, index) => namesOf(definition, index).includes(name));
}

/** Tells the user which names pick one of a file's definitions. */
function howToPick(definitions: readonly FileDefinition[], path: string): string {
  const isUnique = (name: string): boolean => definitionsNamed(definitions, name).length === 1;
  const listed = definitions.slice(0, MAX_LISTED);
  const names = listed.map((definition, index) => namesOf(definition, index).find(isUnique) ?? '');
  const unlisted = definitions.length - listed.length;
  const more = unlisted > 0 ? ` and ${unlisted} more` : '';
  return `Pick one of ${names.join(', ')}${more}, as in '${path}#${names[0] ?? ''}'.`;
}

/** Splits `FILE#NAME`, unless a file has that whole name. */
function splitArgument(argument: string): { path: string; name?: string } {
  if (existsSync(argument)) return { path: argument };
  const [, path = argument, name] = /^(.+?)#(.+)$/s.exec(argument) ?? [];
  return { path, name };
}

/** The file's one definition, or the one that `FILE#NAME` picks. */
export async function pickDefinition(argument: string): Promise<FileDefinition> {
  const { path, name } = splitArgument(argument);
  const { definitions } = await readNamedFile(path);
  if (definitions.length === 0) {
    throw new UserError(
      `${nameOf(path)}: holds no task definition; to check the launchers in it, use drift-watch check.`,
    );
  }
  const [picked, ...others] = name === undefined ? definitions : definitionsNamed(definitions, name);
  if (picked && others.length === 0) return picked;
  const problem =
    name === undefined ? 'holds several task definitions' : `"${name}" does not match exactly one task definition`;
  throw new UserError(`${nameOf(path)}: ${problem}. ${howToPick(definitions, path)}`);
}
