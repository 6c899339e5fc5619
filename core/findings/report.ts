import type { Change } from '../definition/diff/diff';
import type { LauncherKind } from '../launcher/launcher';
import type { Comparison } from '../revision/step';
import { type Finding, type Location, setAsideLast, type Severity, shouldAlert, worstFirst } from './finding';

/** What a plan, a preview or a change against a base does to a launcher, or a definition that it adds or removes. */
export interface PlannedChange {
  readonly action: 'create' | 'update' | 'replace' | 'delete';
  readonly kind: LauncherKind | 'definition';
  /** The launcher's name, or the definition's family. */
  readonly name: string;
  /** Its address in the file. */
  readonly resource: string;
  readonly file: string;
  /** A rule's target, or a state machine's state. */
  readonly targetId?: string;
  /** The family that it runs, where the file shows that. */
  readonly family?: string;
  readonly changes: readonly Change[];
  /** The paths of the settings that are known only after apply. */
  readonly unknown?: readonly string[];
}

/** A resource in a file that the rules could not be applied to, wholly or in part. */
export interface Unjudged {
  /** Its address in the file, or its ARN. */
  readonly resource: string;
  readonly file: string;
  /** Why, and what would help. It follows a colon, so it has no capital and no full stop. */
  readonly reason: string;
  readonly location?: Location;
}

/** How many of a family's newest revisions are no-ops, counted further back than a report's comparisons go. */
export interface Churn extends Pick<Comparison, 'account' | 'region' | 'family'> {
  readonly noops: number;
  readonly compared: number;
  /** The count was stopped while it still found no-ops. */
  readonly isCapped: boolean;
}

export interface Report {
  readonly schemaVersion: 1;
  /** False when something could not be read: an absent finding then proves nothing. */
  readonly complete: boolean;
  readonly comparisons: readonly Comparison[];
  readonly findings: readonly Finding[];
  readonly unjudged: readonly Unjudged[];
  /** Only `check` has it. It fails nothing. */
  readonly planned?: readonly PlannedChange[];
  /** Only a scan for the HTML page has it. */
  readonly churn?: readonly Churn[];
  /** What was read, and what was left out, for people. */
  readonly notes: readonly string[];
  /** Those of the notes that name a file which could not be read. Absent if there is none. */
  readonly unread?: readonly string[];
}

export function makeReport(parts: readonly Partial<Omit<Report, 'schemaVersion'>>[]): Report {
  const unread = parts.flatMap((part) => part.unread ?? []);
  const churn = parts.flatMap((part) => part.churn ?? []);
  return {
    schemaVersion: 1,
    complete: parts.every(({ complete = true }) => complete),
    comparisons: parts.flatMap(({ comparisons = [] }) => comparisons),
    findings: parts.flatMap(({ findings = [] }) => findings).sort((a, b) => setAsideLast(a, b) || worstFirst(a, b)),
    unjudged: parts.flatMap(({ unjudged = [] }) => unjudged),
    notes: parts.flatMap(({ notes = [] }) => notes),
    unread: unread.length > 0 ? unread : undefined,
    churn: churn.length > 0 ? churn : undefined,
  };
}

export const failsAt = (report: Report, floor: Severity): boolean =>
  report.findings.some((finding) => shouldAlert(finding, floor));

/** How many resources are unjudged, or change in a way that depends on a value known only after apply. */
export function countUndecided({ unjudged, comparisons, planned = [] }: Report): number {
  const inFiles = [...unjudged, ...planned.filter(({ unknown }) => unknown !== undefined)];
  const ids = new Set(inFiles.map(({ file, resource }) => `${file} ${resource}`));
  const named = new Set(unjudged.map(({ resource }) => resource));
  const undecided = comparisons.filter(({ kind, unknown }) => kind === 'unknown' || unknown !== undefined);
  return ids.size + undecided.filter(({ resource }) => !named.has(resource)).length;
}
