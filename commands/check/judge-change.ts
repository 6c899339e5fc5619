// A check's whole report: the files as they are, what they change, and which findings were there before.
import { findingsIn } from '../../core/engine/evaluate';
import type { Finding } from '../../core/findings/finding';
import { makeReport, type Report } from '../../core/findings/report';
import type { Config } from '../../core/settings/config';
import { joinContents } from '../../iac/model/contents';
import type { ReadResult } from '../../iac/paths';
import type { Base } from './base';
import { onePerFault } from './branches';
import { type Declared, declaredIn, filesOf } from './declared';
import { fileList } from './file-list';
import { judgeBase } from './judge-base';
import { judgeFiles } from './judge-files';
import { listPlanned } from './planned';
import { markPreexisting } from './preexisting';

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
function judgeBeforeChange(read: ReadResult, base: Declared | undefined, config: Config, now: number): PriorFindings {
  const { definitions, toolFiles } = read.contents;
  const before = joinContents([...toolFiles.flatMap((one) => one.before?.() ?? []), base ?? {}]);
  const known = filesOf(before);

  // A file may have a past with nothing in it: a first plan, or a template that the base lacks.
  const changing = new Set([...known, ...toolFiles.filter((one) => one.before).map(({ file }) => file)]);
  if (base) for (const file of filesOf(declaredIn(read.contents))) changing.add(file);
  const notes = allNewNotes([...filesOf(read.contents)].filter((file) => !changing.has(file)));

  // A plan's launcher may run a definition of another file, which is taken to have been the same unless the base says.
  const context = definitions.filter(({ file = '' }) => !changing.has(file));
  const { findings } = judgeFiles({ ...read, contents: joinContents([before, { definitions: context }]) }, config, now);
  return { findings: findings.filter(({ file = '' }) => known.has(file)), notes };
}

export function judgeChange(read: ReadResult, { base, onlyNew }: ChangeOptions, config: Config, now: number): Report {
  const parts: Partial<Report>[] = [];
  const planned = read.contents.toolFiles.flatMap((one) => one.planned);
  const againstBase = base && judgeBase(read, base, config);
  let current = judgeFiles(read, config, now);

  if (onlyNew) {
    const foundFiles = new Set([...read.foundFiles, ...(base?.foundFiles ?? [])]);
    const prior = judgeBeforeChange({ ...read, foundFiles }, againstBase?.before, config, now);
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
