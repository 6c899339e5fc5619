import { judgeFiles } from '../../files/check/judge-files';
import { readPaths } from '../../files/read/paths';
import { makePolicy } from '../../core/settings/policy';
import type { Report } from '../../core/findings/report';
import type { Settings } from '../../core/settings/settings';
import { Scratch } from './run';

/** A scratch folder that lasts for one test file. */
export function useScratch(): Scratch {
  const scratch = new Scratch();
  afterAll(() => scratch.remove());
  return scratch;
}

/** `drift-watch check`, in this process. */
export const check = async (paths: string[], settings: Settings = {}): Promise<Report> =>
  judgeFiles(await readPaths(paths), makePolicy(settings), Date.parse('2026-12-25'));
