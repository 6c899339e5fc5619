import type { Report } from '../../core/findings/report';
import { largestFit } from '../../core/util/collections';
import { byteSize } from '../../core/util/json';

/** Lambda's limit is 6 MB. */
const MAX_ANSWER_BYTES = 5_800_000;
const CUT_NOTE = "The report was cut to fit Lambda's answer. Run drift-watch scan for all of it.";

/** Keeps `count` entries: the findings, which come worst first, and then the comparisons. */
function keepFirst(report: Report, count: number): Report {
  const findings = report.findings.slice(0, count);
  const comparisons = report.comparisons.slice(0, count - findings.length);
  return { ...report, complete: false, comparisons, findings, notes: [...report.notes, CUT_NOTE] };
}

/** Gives up comparisons first, and then the mildest findings. */
export function withinLimit(report: Report, maxBytes = MAX_ANSWER_BYTES): Report {
  const entryCount = report.findings.length + report.comparisons.length;
  if (entryCount === 0 || byteSize(report) <= maxBytes) return report;
  const fits = (count: number): boolean => byteSize(keepFirst(report, count)) <= maxBytes;
  return keepFirst(report, largestFit(entryCount, fits));
}
