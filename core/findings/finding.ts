import type { Change } from '../definition/diff/diff';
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

export interface Finding {
  /** A condition's identity: scope, rule, family or launcher, target id and container. */
  readonly key: string;
  /** The same for findings that say the same of different subjects. Findings of the first release have none. */
  readonly group?: string;
  readonly rule: string;
  readonly severity: Severity;
  /** An ARN, or an address in a file. */
  readonly resource: string;
  /** The rule's target or the state machine's state, where the resource holds several launchers. */
  readonly targetId?: string;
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

/** Whether a finding alerts, or fails the command. */
export const shouldAlert = ({ muted, preexisting, severity }: Finding, floor: Severity): boolean =>
  !muted && !preexisting && atLeast(severity, floor);

const isSetAside = ({ muted, preexisting }: Finding): boolean => muted !== undefined || preexisting === true;

/** Puts muted findings, and those from before the change, after the others. */
export const setAsideLast = (a: Finding, b: Finding): number => Number(isSetAside(a)) - Number(isSetAside(b));

export const worstOf = (findings: readonly Finding[]): Severity => findings.toSorted(worstFirst)[0]?.severity ?? 'info';
