// What `check` does with a file, up to the printing.
import { reportOnFiles } from '../commands/check/files';
import { makeConfig } from '../core/settings/config';
import { readPaths } from '../iac/paths';

export async function countFindings(file: string): Promise<number> {
  return reportOnFiles(await readPaths([file]), makeConfig({}), 0).findings.length;
}
