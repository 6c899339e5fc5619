// A check's whole report: the files as they are, what they change, and which findings were there before.
import { findingsIn } from '../../core/engine/evaluate';
import type { Finding } from '../../core/findings/finding';
import { makeReport, type Report } from '../../core/findings/report';
import type { Config } from '../../core/settings/config';
import { UserError } from '../../core/util/errors';
import { plural } from '../../core/util/words';
import { joinContents } from '../../iac/model/contents';
import { readPaths, type ReadResult } from '../../iac/paths';
import type { TerraformSource } from '../../iac/terraform/hcl/source';
import { type Base, type Declared, declaredIn, filesOf, readBase } from './base';
import { compareWithBase } from './base-changes';
import { whyNothingIsChecked } from './coverage';
import { reportOnFiles } from './files';
import { listPlanned } from './planned';
import { markPreexisting } from './preexisting';
import { fileList, onePerFault } from './result';

interface ChangeOptions {
  readonly base?: Base;
  readonly onlyNew?: boolean;
}

interface PriorFindings {
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
}

function allNewNotes(files: readonly string[]): string[] {
  if (files.length === 0) return [];
  return [
    `There is no earlier version of ${fileList(files)}, so every finding there counts as new. Check a plan or a preview, or pass --base.`,
  ];
}

/** What the same rules find before the change. `base` is what --base gives. */
function findingsBeforeChange(
  read: ReadResult,
  base: Declared | undefined,
  config: Config,
  now: number,
): PriorFindings {
  const { definitions, toolFiles } = read.contents;
  const before = joinContents([...toolFiles.flatMap((one) => one.before?.() ?? []), base ?? {}]);
  const known = filesOf(before);

  // A file may have a past with nothing in it: a first plan, or a template that the base lacks.
  const changing = new Set([...known, ...toolFiles.filter((one) => one.before).map(({ file }) => file)]);
  if (base) for (const file of filesOf(declaredIn(read.contents))) changing.add(file);
  const notes = allNewNotes([...filesOf(read.contents)].filter((file) => !changing.has(file)));

  // A plan's launcher may run a definition of another file, which is taken to have been the same unless the base says.
  const context = definitions.filter(({ file = '' }) => !changing.has(file));
  const { findings } = reportOnFiles(
    { ...read, contents: joinContents([before, { definitions: context }]) },
    config,
    now,
  );
  return { findings: findings.filter(({ file = '' }) => known.has(file)), notes };
}

export function reportOnChange(
  read: ReadResult,
  { base, onlyNew }: ChangeOptions,
  config: Config,
  now: number,
): Report {
  const parts: Partial<Report>[] = [];
  const planned = read.contents.toolFiles.flatMap((one) => one.planned);
  const againstBase = base && compareWithBase(read, base, config);
  let current = reportOnFiles(read, config, now);

  if (onlyNew) {
    const foundFiles = new Set([...read.foundFiles, ...(base?.foundFiles ?? [])]);
    const prior = findingsBeforeChange({ ...read, foundFiles }, againstBase?.before, config, now);
    current = { ...current, findings: markPreexisting(current.findings, prior.findings) };
    parts.push({ notes: prior.notes });
  }
  if (againstBase) {
    const { comparisons, snapshots } = againstBase;
    parts.push({ comparisons, findings: onePerFault(findingsIn(snapshots, config, now)) });
  }

  const report = makeReport([current, ...parts]);
  const list = listPlanned([...planned, ...(againstBase?.planned ?? [])], report.findings, config);
  return { ...report, notes: [...report.notes, ...list.notes], planned: list.planned };
}

/** The HCL parser is loaded only when it is needed. */
async function readSource(folder: string): Promise<TerraformSource> {
  const { TerraformSource } = await import('../../iac/terraform/hcl/source.js');
  return TerraformSource.read(folder);
}

export interface CheckFlags {
  /** The folder of Terraform source that the plans were made from. */
  readonly source?: string;
  readonly base?: string;
  readonly onlyNew?: boolean;
}

/** `problems` say what could not be read. There is no report if nothing could. */
export async function checkPaths(
  paths: readonly string[],
  flags: CheckFlags,
  config: Config,
  now: number,
): Promise<{ report?: Report; problems: string[] }> {
  const source = flags.source === undefined ? undefined : await readSource(flags.source);
  const read = await readPaths(paths, source);
  const problems = read.errors.map(({ message }) => message);
  const unread = whyNothingIsChecked(read);
  if (unread.length > 0) {
    return { problems: [...problems, 'nothing was judged, although these files declare ECS.', ...unread] };
  }
  if (read.filesRead === 0 && problems.length > 0) return { problems };
  if (read.filesRead === 0) {
    throw new UserError(
      `${paths.join(', ')}: no task definition, launcher, plan, state or template among ${plural(read.filesSkipped, 'file')}; check the path, or pass one file by name to see why it is not recognised.`,
    );
  }
  const base = flags.base === undefined ? undefined : await readBase(flags.base, paths, read.contents);
  const report = reportOnChange(read, { base, onlyNew: flags.onlyNew }, config, now);
  return { report: source?.locate(report) ?? report, problems };
}
