import type { Diff } from '../definition/diff';
import { type Finding, shouldAlert, type Severity, worstFirst } from './finding';

/** `ignored` is a real change that the settings set aside; `unknown` depends on a value known only after apply. */
export type ComparisonKind = 'noop' | 'deploy' | 'change' | 'revert' | 'ignored' | 'unknown';

export interface Comparison extends Diff {
  readonly account?: string;
  readonly region?: string;
  readonly family: string;
  /** Revision numbers. Null for a definition that is not registered yet. */
  readonly from: number | null;
  readonly to: number | null;
  readonly kind: ComparisonKind;
  /** The later definition's ARN, or its address in a file. */
  readonly resource: string;
  readonly by?: string;
  readonly at?: string;
}

export interface Report {
  readonly schemaVersion: 1;
  /** False when something could not be read: an absent finding then proves nothing. */
  readonly complete: boolean;
  readonly comparisons: readonly Comparison[];
  readonly findings: readonly Finding[];
  /** What was read, and what was left out, for people. */
  readonly notes: readonly string[];
}

export function makeReport(parts: readonly Partial<Omit<Report, 'schemaVersion'>>[]): Report {
  return {
    schemaVersion: 1,
    complete: parts.every(({ complete = true }) => complete),
    comparisons: parts.flatMap(({ comparisons = [] }) => comparisons),
    findings: parts
      .flatMap(({ findings = [] }) => findings)
      .sort((a, b) => Number(Boolean(a.muted)) - Number(Boolean(b.muted)) || worstFirst(a, b)),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}

export const failsAt = (report: Report, floor: Severity): boolean =>
  report.findings.some((finding) => shouldAlert(finding, floor));
