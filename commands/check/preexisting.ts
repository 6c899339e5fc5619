// Separates the findings that existed before a change from those that it introduces or makes worse.
import { type Finding, rank } from '../../core/findings/finding';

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

/** `before` are the findings of the same rules before the change. */
export function markPreexisting(findings: readonly Finding[], before: readonly Finding[]): Finding[] {
  const byId = new Map(before.map((finding) => [findingId(finding), finding]));
  return findings.map((finding) => {
    const earlier = byId.get(findingId(finding));
    return earlier && isNoWorse(finding, earlier) ? { ...finding, preexisting: true } : finding;
  });
}
