import { readBase } from '../../files/change/base';
import { judgeChange } from '../../files/check/judge-change';
import { readPaths } from '../../files/read/paths';
import { makeConfig } from '../../core/settings/policy';
import type { Report } from '../../core/findings/report';
import type { Settings } from '../../core/settings/settings';
import { Scratch } from './run';

/** A scratch folder that lasts for one test file. */
export function useScratch(): Scratch {
  const scratch = new Scratch();
  afterAll(() => scratch.remove());
  return scratch;
}

interface CheckFlags {
  readonly base?: string;
  readonly onlyNew?: boolean;
}

/** `drift-watch check`, in this process. */
export async function check(paths: string[], settings: Settings = {}, flags: CheckFlags = {}): Promise<Report> {
  const read = await readPaths(paths);
  const base = flags.base === undefined ? undefined : await readBase(flags.base, paths, read.contents);
  return judgeChange(read, { base, onlyNew: flags.onlyNew }, makeConfig(settings), Date.parse('2026-12-25'));
}
