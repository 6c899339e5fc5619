import { existsSync } from 'node:fs';
import { parseSettings, type Settings, SETTINGS_FILE } from '../core/settings/settings';
import { UserError } from '../core/util/errors';
import { parseJson } from '../iac/text/json';
import { readText } from '../iac/text/text';

/** The named settings file, or else the usual one if the current folder has it. */
export async function loadSettings(path?: string): Promise<Settings> {
  if (path === undefined && !existsSync(SETTINGS_FILE)) return {};
  const file = path ?? SETTINGS_FILE;
  const documents = parseJson(await readText(file), file);
  if (documents.length !== 1) throw new UserError(`${file}: must hold one JSON object; {} gives the defaults.`);
  return parseSettings(documents[0], file);
}
