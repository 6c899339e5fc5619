// Compares two task definitions, or two services.
import { existsSync } from 'node:fs';
import type { Diff } from '../core/definition/diff/diff';
import { diffLauncher } from '../core/launcher/diff';
import type { Launcher } from '../core/launcher/launcher';
import { revisionName } from '../core/revision/revision';
import { diffRevisions } from '../core/revision/step';
import type { Config } from '../core/settings/config';
import { UserError } from '../core/util/errors';
import { readServiceFile } from '../iac/aws-cli';
import { readNamedFile } from '../iac/file';
import { type FileDefinition, withTaskSettingsOf } from '../iac/model/contents';
import { withSensitivePlaces } from '../iac/resources/definition';
import { nameOf } from '../iac/text/text';

/** One side of a diff. */
export type Compared = { readonly definition: FileDefinition } | { readonly service: Launcher };

const MAX_LISTED = 20;

const nounOf = (side: Compared): string => ('service' in side ? 'service' : 'task definition');

/** What `FILE#NAME` may call it: its name, its address, its family or its position. */
function namesOf(side: Compared, index: number): string[] {
  const position = String(index + 1);
  if ('service' in side) return [side.service.name, side.service.resource, position];
  const { definition } = side;
  return [revisionName(definition), definition.resource, definition.family, position];
}

const named = (sides: readonly Compared[], name: string): Compared[] =>
  sides.filter((side, index) => namesOf(side, index).includes(name));

/** Tells the user which names pick one of them. */
function howToPick(sides: readonly Compared[], path: string): string {
  const isUnique = (name: string): boolean => named(sides, name).length === 1;
  const listed = sides.slice(0, MAX_LISTED);
  const names = listed.map((side, index) => namesOf(side, index).find(isUnique) ?? '');
  const unlisted = sides.length - listed.length;
  const more = unlisted > 0 ? ` and ${unlisted} more` : '';
  return `Pick one of ${names.join(', ')}${more}, as in '${path}#${names[0] ?? ''}'.`;
}

/** Splits `FILE#NAME`, unless a file has that whole name. */
function splitArgument(argument: string): { path: string; name?: string } {
  if (existsSync(argument)) return { path: argument };
  const [, path = argument, name] = /^(.+?)#(.+)$/s.exec(argument) ?? [];
  return { path, name };
}

/** The one definition or service that `FILE` or `FILE#NAME` names. Where a file has both, definitions come first. */
export async function pickFromFile(argument: string): Promise<Compared> {
  const { path, name } = splitArgument(argument);
  const contents = await readNamedFile(path, undefined, readServiceFile);
  const definitions = contents.definitions.map((definition) => ({ definition }));
  const launchers = contents.launchers.map(({ launcher }) => launcher);
  const services = launchers.filter(({ kind }) => kind === 'service').map((service) => ({ service }));
  const namesService = name !== undefined && named(definitions, name).length === 0 && named(services, name).length > 0;
  const sides: Compared[] = definitions.length === 0 || namesService ? services : definitions;
  if (!sides[0]) {
    throw new UserError(
      `${nameOf(path)}: holds no task definition or service; to check the launchers in it, use drift-watch check.`,
    );
  }

  const [picked, ...others] = name === undefined ? sides : named(sides, name);
  if (picked && others.length === 0) return picked;
  const noun = nounOf(sides[0]);
  const problem = name === undefined ? `holds several ${noun}s` : `"${name}" does not match exactly one ${noun}`;
  throw new UserError(`${nameOf(path)}: ${problem}. ${howToPick(sides, path)}`);
}

export function diffSides(before: Compared, after: Compared, config: Config): Diff {
  if ('service' in before && 'service' in after) return diffLauncher(before.service, after.service, config);
  if ('service' in before || 'service' in after) {
    throw new UserError(
      `the first is a ${nounOf(before)} and the second a ${nounOf(after)}; give two of a kind. FILE#ADDRESS picks a service in a file that has both.`,
    );
  }
  const [from, to] = [before.definition, after.definition];
  const earlier = withSensitivePlaces(withTaskSettingsOf(from, to), [to]);
  const later = withSensitivePlaces(withTaskSettingsOf(to, from), [from]);
  return diffRevisions(earlier, later, config).diff;
}
