import { judgeFiles } from '../../cli/check/judge-files';
import { readPaths } from '../../cli/files/read-paths';
import { makePolicy } from '../../core/policy';
import type { Report } from '../../core/report';
import type { Settings } from '../../core/settings';
import { Scratch } from './run';

/** A scratch folder that lasts for one test file. */
export function useScratch(): Scratch {
  const scratch = new Scratch();
  afterAll(() => scratch.remove());
  return scratch;
}

/** `drift-watch check`, in this process. */
export const check = (paths: string[], settings: Settings = {}): Report =>
  judgeFiles(readPaths(paths), makePolicy(settings), Date.parse('2026-12-25'));
