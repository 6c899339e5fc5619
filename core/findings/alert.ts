import type { NamedScope } from '../util/arn';
import { isObject } from '../util/json';
import type { Tags } from '../util/tags';
import type { Finding, Severity } from './finding';

export interface AlertFinding extends Finding {
  /** The same on a redelivery, and different for anything else: a repeat, a resolution or a new opening. */
  readonly id: string;
  readonly status: 'firing' | 'resolved';
  /** Its owner's tags, of the keys that routes name. Absent if no route names any, or they could not be read. */
  readonly tags?: Tags;
}

/** The body of a message on the alert topic. */
export interface Alert extends NamedScope {
  readonly schemaVersion: 1;
  /** The sending watch's name, added when the alert is published. */
  readonly watch?: string;
  readonly kind: 'findings' | 'baseline' | 'test';
  /** A baseline that is sent again, because an address has been confirmed since. Its findings keep their ids. */
  readonly repeat?: true;
  /** With the "allowMuting" setting: the ARN of the function that takes the `mute` payload. */
  readonly muteFunction?: string;
  /** That of the worst finding. */
  readonly severity: Severity;
  /** When it was sent, in ISO 8601. */
  readonly at: string;
  readonly findings: readonly AlertFinding[];
}

/** A finding that was queued before findings had a subject gets a plain one, and is grouped with no other. */
export function withPlainSubject(finding: unknown): unknown {
  if (!isObject(finding) || finding.subject !== undefined) return finding;
  const { id, resource } = finding;
  return { ...finding, subject: { type: 'resource', name: resource }, group: id, signature: { title: id, body: id } };
}
