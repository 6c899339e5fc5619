import { readBase } from '../../commands/check/base';
import { reportOnChange } from '../../commands/check/check';
import type { Report } from '../../core/findings/report';
import { makeConfig } from '../../core/settings/config';
import type { Settings } from '../../core/settings/settings';
import { readPaths } from '../../iac/paths';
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
  return reportOnChange(read, { base, onlyNew: flags.onlyNew }, makeConfig(settings), Date.parse('2026-12-25'));
}
