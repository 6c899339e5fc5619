// Which findings are not new: those from before the change, and those that a root's plan already reports.
import { type Finding, rank } from '../../core/findings/finding';
import type { Report } from '../../core/findings/report';
import type { Config } from '../../core/settings/config';
import { groupBy } from '../../core/util/collections';
import { SHOWN_UNKNOWN } from '../../core/util/unknown';
import { joinContents } from '../../iac/model/contents';
import type { ReadResult } from '../../iac/paths';
import { isInPlans, withoutKeys } from '../../iac/terraform/shared/configuration';
import { type Declared, declaredIn, filesOf } from './base';
import { reportOnFiles } from './files';
import { covers, fileList, type Occurrence, onePerFault } from './result';

/** It leaves out the scope and the revision's number, which a planned resource does not have yet. */
function findingId({ file, resource, rule, subject, part }: Finding): string {
  const qualifier = subject.type === 'launcher' ? (subject.targetId ?? subject.cluster) : undefined;
  return JSON.stringify([file, resource, rule, subject.type, qualifier, part]);
}

function isNoWorse(finding: Finding, earlier: Finding): boolean {
  if (rank(finding.severity) > rank(earlier.severity)) return false;
  const { faults = [] } = finding.signature;
  return faults.every((fault) => earlier.signature.faults?.includes(fault));
}

/** `before` are the findings of the same rules before the change. A fault that is new in one branch is new. */
export function markPreexisting(occurrences: readonly Occurrence[], before: readonly Occurrence[]): Finding[] {
  const byId = groupBy(before, ({ finding }) => findingId(finding));
  const marked = occurrences.map((one): Occurrence => {
    const earlier = byId.get(findingId(one.finding)) ?? [];
    const isOld = earlier.some((other) => covers(other, one) && isNoWorse(one.finding, other.finding));
    return isOld ? { ...one, finding: { ...one.finding, preexisting: true } } : one;
  });
  return onePerFault(marked);
}

interface PriorFindings {
  readonly occurrences: readonly Occurrence[];
  readonly notes: readonly string[];
}

function allNewNotes(files: readonly string[]): string[] {
  if (files.length === 0) return [];
  return [
    `There is no earlier version of ${fileList(files)}, so every finding there counts as new. Check a plan or a preview, or pass --base.`,
  ];
}

/** What the same rules find before the change. `base` is what --base gives. */
export function findingsBeforeChange(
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
  const hasNoPast = (file: string): boolean => !changing.has(file) && !read.plansOf.has(file);
  const notes = allNewNotes([...filesOf(read.contents)].filter(hasNoPast));

  // A plan's launcher may run a definition of another file, which is taken to have been the same unless the base says.
  const context = definitions.filter(({ file = '' }) => !changing.has(file));
  const { occurrences } = reportOnFiles(
    { ...read, contents: joinContents([before, { definitions: context }]) },
    config,
    now,
  );
  return { occurrences: occurrences.filter(({ finding }) => known.has(finding.file ?? '')), notes };
}

/** A plan may have other instances than the source's own values give, and know the names that those leave unknown. */
function isSameFault(inSource: Finding, inPlan: Finding): boolean {
  const isSamePart = inSource.part === inPlan.part || inSource.part?.includes(SHOWN_UNKNOWN) === true;
  return isSamePart && isNoWorse(inSource, inPlan);
}

/** Of a root that has a plan, only what the plan lacks is reported, such as a fault in a later edit. */
export function withoutRepeatsOfPlans(report: Report, { plansOf }: ReadResult): Report {
  const placeOf = (file: string | undefined, { resource, rule }: Finding): string =>
    JSON.stringify([file, withoutKeys(resource), rule]);
  const byPlace = groupBy(report.findings, (finding) => placeOf(finding.file, finding));
  function isRepeat(finding: Finding): boolean {
    const plans = plansOf.get(finding.file) ?? [];
    const inPlans = plans.flatMap(({ file }) => byPlace.get(placeOf(file, finding)) ?? []);
    return inPlans.some((other) => isSameFault(finding, other));
  }
  return {
    ...report,
    findings: report.findings.filter((finding) => !isRepeat(finding)),
    unjudged: report.unjudged.filter((entry) => !isInPlans(entry, plansOf.get(entry.file))),
  };
}
