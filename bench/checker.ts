// What `check` does with a file, up to the printing.
import { makeConfig } from '../core/settings/policy';
import { judgeFiles } from '../files/check/judge-files';
import { readPaths } from '../files/read/paths';

export async function countFindings(file: string): Promise<number> {
  return judgeFiles(await readPaths([file]), makeConfig({}), 0).findings.length;
}
