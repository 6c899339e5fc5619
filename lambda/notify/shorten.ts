import type { Finding } from '../../core/findings/finding';
import { clip } from '../../core/format/words';
import { byteSize, type Json } from '../../core/util/json';

const LONGEST_VALUE = 300;

const clipValue = (value: Json | undefined): Json | undefined =>
  value === undefined || byteSize(value) <= LONGEST_VALUE
    ? value
    : clip(typeof value === 'string' ? value : JSON.stringify(value), LONGEST_VALUE);

/** Cuts a finding's evidence down to about `bytes`, and counts what it leaves out. */
export function shorten<F extends Finding>(finding: F, bytes: number): F {
  if (byteSize(finding) <= bytes) return finding;
  const changes = (finding.changes ?? []).map((change) => ({
    ...change,
    path: clip(change.path, LONGEST_VALUE),
    before: clipValue(change.before),
    after: clipValue(change.after),
  }));
  const evidence = finding.evidence.map((line) => clip(line, LONGEST_VALUE));
  const affected = finding.affected ?? [];
  const keeping = (most: number): F => ({
    ...finding,
    title: clip(finding.title, 600),
    fix: clip(finding.fix, 800),
    changes: changes.slice(0, most),
    evidence: evidence.slice(0, most),
    affected: affected.slice(0, Math.floor(most / 2)),
    omitted:
      (finding.omitted ?? 0) +
      [changes.length - most, evidence.length - most, affected.length - Math.floor(most / 2)].reduce(
        (total, over) => total + Math.max(0, over),
        0,
      ),
  });
  let most = Math.max(changes.length, evidence.length, affected.length * 2);
  while (most > 0 && byteSize(keeping(most)) > bytes) most = Math.floor(most * 0.8);
  return keeping(most);
}

/** A finding as it is stored while open, and as it is told when resolved. */
export const brief = ({ changes, affected, omitted, ...finding }: Finding): Finding => ({ ...finding, evidence: [] });
