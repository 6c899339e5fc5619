// What `check` does with a file, up to the printing.
import { judgeFiles } from '../commands/check/judge-files';
import { makeConfig } from '../core/settings/config';
import { readPaths } from '../iac/paths';

export async function countFindings(file: string): Promise<number> {
  return judgeFiles(await readPaths([file]), makeConfig({}), 0).findings.length;
}
