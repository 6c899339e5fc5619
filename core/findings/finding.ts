import * as z from 'zod/mini';
import type { Change } from '../definition/diff/diff';
import { LAUNCHER_KINDS, type LauncherKind } from '../launcher/launcher';
import type { Affected } from '../launcher/usage';

export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const rank = (severity: Severity): number => SEVERITIES.indexOf(severity);
export const atLeast = (severity: Severity, floor: Severity): boolean => rank(severity) >= rank(floor);
export const worstFirst = (a: { severity: Severity }, b: { severity: Severity }): number =>
  rank(b.severity) - rank(a.severity);

export interface Location {
  readonly file: string;
  /** The first is 1. */
  readonly line: number;
}

/** What a finding is about. A revision's `name` is its family, and any other resource's is its address. */
export type Subject =
  | { readonly type: 'revision'; readonly name: string; readonly revision?: number }
  | {
      readonly type: 'launcher';
      readonly kind: LauncherKind;
      readonly name: string;
      /** The rule's target or the state machine's state, where the resource holds several launchers. */
      readonly targetId?: string;
      /** Only for a service from before 2021, whose ARN lacks the cluster. */
      readonly cluster?: string;
    }
  | { readonly type: 'scope' | 'resource'; readonly name: string };

export interface Finding {
  /** A condition's identity: scope, rule, family or launcher, target id and container. */
  readonly key: string;
  /** The same for findings that say the same of different subjects. Findings of the first release have none. */
  readonly group?: string;
  readonly rule: string;
  readonly severity: Severity;
  /** An ARN, or an address in a file. */
  readonly resource: string;
  readonly subject: Subject;
  /** What it is about within its subject: a container, say, or the part of a scan that could not be read. */
  readonly part?: string;
  readonly title: string;
  readonly evidence: readonly string[];
  readonly fix: string;
  readonly changes?: readonly Change[];
  readonly affected?: readonly Affected[];
  /** How many changes, lines of evidence and affected launchers were left out to fit a size limit. */
  readonly omitted?: number;
  readonly account?: string;
  /** An alert whose findings are all of one scope gives it only once, for them all. */
  readonly accountName?: string;
  readonly region?: string;
  readonly family?: string;
  readonly file?: string;
  /** Where its resource is written in the Terraform source. */
  readonly location?: Location;
  /** It was there before the change that is being checked, and does not fail the check. */
  readonly preexisting?: true;
  /** The principal that registered the revision, or changed the launcher. */
  readonly by?: string;
  /** When the revision was registered or the launcher last modified, in ISO 8601. */
  readonly at?: string;
  readonly link?: string;
  readonly muted?: { readonly until?: string; readonly reason?: string };
}

const text = z.string();

/** Checks the subject of a finding that was stored or sent. */
export const subjectSchema: z.ZodMiniType<Subject> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('revision'), name: text, revision: z.optional(z.number()) }),
  z.object({
    type: z.literal('launcher'),
    kind: z.enum(LAUNCHER_KINDS),
    name: text,
    targetId: z.optional(text),
    cluster: z.optional(text),
  }),
  z.object({ type: z.enum(['scope', 'resource']), name: text }),
]);

/** Whether a finding alerts, or fails the command. */
export const shouldAlert = ({ muted, preexisting, severity }: Finding, floor: Severity): boolean =>
  !muted && !preexisting && atLeast(severity, floor);

const isSetAside = ({ muted, preexisting }: Finding): boolean => muted !== undefined || preexisting === true;

/** Puts muted findings, and those from before the change, after the others. */
export const setAsideLast = (a: Finding, b: Finding): number => Number(isSetAside(a)) - Number(isSetAside(b));

export const worstOf = (findings: readonly Finding[]): Severity => findings.toSorted(worstFirst)[0]?.severity ?? 'info';

/** For a finding that was queued before findings had a subject. */
export function withPlainSubject<F extends { resource: string; subject?: Subject }>(finding: F): F {
  return { subject: { type: 'resource', name: finding.resource }, ...finding };
}
