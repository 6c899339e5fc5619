// Separates the findings that existed before a change from those that it introduces or makes worse.
import { type Finding, rank } from '../../core/findings/finding';

/** The start of a key is the scope, which a planned resource does not have yet. */
function findingId({ file, resource, rule, key }: Finding): string {
  const subject = key.slice(key.lastIndexOf(`/${rule}/`));
  return JSON.stringify([file, resource, subject]);
}

/** The same definition is `web:7` before the change, and `task definition web` or `web` after it. */
function withoutRevisions(line: string, { family }: Finding): string {
  const plain = line.replaceAll('task definition ', '');
  if (family === undefined) return plain;
  const [start = '', ...rest] = plain.split(family);
  return [start, ...rest.map((text) => text.replace(/^:\d+/, ''))].join(family);
}

/** The sentences that state the fault. The evidence on a launcher describes its definition, which may change freely. */
function faultsIn(finding: Finding): string[] {
  // A zero is a zero, whether it is stored or about to be sent again.
  if (finding.rule.startsWith('override-zero-')) return [];
  return finding.rule.startsWith('definition-') ? [finding.title, ...finding.evidence] : [finding.title];
}

function isNoWorse(finding: Finding, earlier: Finding): boolean {
  if (rank(finding.severity) > rank(earlier.severity)) return false;
  const known = new Set(faultsIn(earlier).map((line) => withoutRevisions(line, earlier)));
  return faultsIn(finding).every((line) => known.has(withoutRevisions(line, earlier)));
}

/** `before` are the findings of the same rules before the change. */
export function markPreexisting(findings: readonly Finding[], before: readonly Finding[]): Finding[] {
  const byId = new Map(before.map((finding) => [findingId(finding), finding]));
  return findings.map((finding) => {
    const earlier = byId.get(findingId(finding));
    return earlier && isNoWorse(finding, earlier) ? { ...finding, preexisting: true } : finding;
  });
}
