import * as z from 'zod/mini';
import type { Change } from '../definition/diff/diff';
import { LAUNCHER_KINDS, type LauncherKind } from '../launcher/launcher';
import type { Affected } from '../launcher/usage';
import { RESOURCE_TYPES, type ResourceType } from '../references/resource';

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
  /** The folder of the Terraform root, if the file is in a module that it calls. */
  readonly root?: string;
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
  | { readonly type: 'reference'; readonly kind: ResourceType; readonly name: string }
  | { readonly type: 'scope' | 'resource'; readonly name: string };

/** Digests of the data behind a finding's words. They are the same for findings that say the same of different subjects. */
export interface Signature {
  /** Its rule, its kind of subject, its part, and what its title says. */
  readonly title: string;
  /** What its evidence and its fix say. */
  readonly body: string;
  /** Findings on one part of one subject that have the same remedy are read as one. */
  readonly remedy?: string;
  /** A missing reference and the outages that it explains have the same cause, and are read as one. */
  readonly cause?: string;
  /** Only in a file: each thing that is wrong, for --only-new. */
  readonly faults?: readonly string[];
  /** Only in a resolution: the `title` of the signature of the change that ended it. */
  readonly endedBy?: string;
}

/** How to word a finding together with others. */
export interface Phrasing {
  /** Its title says only that its subject changed. */
  readonly isPlainChange?: boolean;
  /** Its title without what is likely to differ from one subject to the next. */
  readonly shortTitle?: string;
  /** The end of its title, to go after "and" in that of a finding with the same remedy. */
  readonly ending?: string;
  /** Lines of its evidence that may hold for only some of a group. */
  readonly asides?: readonly string[];
}

export interface Finding {
  /** A condition's identity: scope, rule, family or launcher, target id and container. */
  readonly key: string;
  /** The same for findings that say the same of different subjects. */
  readonly group: string;
  readonly signature: Signature;
  readonly phrasing?: Phrasing;
  readonly rule: string;
  readonly severity: Severity;
  /** An ARN, or an address in a file. */
  readonly resource: string;
  readonly subject: Subject;
  /** What it is about within its subject: a container, say, or the part of a scan that could not be read. */
  readonly part?: string;
  readonly title: string;
  readonly evidence: readonly string[];
  /** Empty where there is nothing to say beyond the title. */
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
  /** In place of `family`, for a finding about the launchers of several. Absent if they are many, or not all known. */
  readonly families?: readonly string[];
  readonly file?: string;
  /** The field that holds the fault, where that is known. */
  readonly field?: 'containerDefinitions' | 'overrides';
  /** Where its resource is written in the Terraform source. */
  readonly location?: Location;
  /** It was there before the change that is being checked, and does not fail the check. */
  readonly preexisting?: true;
  /** The principal that registered the revision, or changed the launcher. */
  readonly by?: string;
  /** When the revision was registered or the launcher last modified, in ISO 8601. */
  readonly at?: string;
  /** Only with the "production" setting. */
  readonly inProduction?: boolean;
  readonly link?: string;
  readonly muted?: { readonly until?: string; readonly reason?: string };
  /** Only in an alert. */
  readonly status?: 'firing' | 'resolved';
}

const text = z.string();

const subjectSchema: z.ZodMiniType<Subject> = z.lazy(() =>
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('revision'), name: text, revision: z.optional(z.number()) }),
    z.object({
      type: z.literal('launcher'),
      kind: z.enum(LAUNCHER_KINDS),
      name: text,
      targetId: z.optional(text),
      cluster: z.optional(text),
    }),
    z.object({ type: z.literal('reference'), kind: z.enum(RESOURCE_TYPES), name: text }),
    z.object({ type: z.enum(['scope', 'resource']), name: text }),
  ]),
);

const optionalText = z.optional(text);
const optionalTexts = z.optional(z.array(text));

/** The schemas of the keys that every finding has, and of those that it is grouped by. */
export const FINDING_KEYS = {
  key: text,
  group: text,
  signature: z.looseObject({ title: text, body: text }),
  phrasing: z.optional(z.looseObject({ shortTitle: optionalText, ending: optionalText, asides: optionalTexts })),
  rule: text,
  severity: z.enum(SEVERITIES),
  resource: text,
  subject: subjectSchema,
  part: optionalText,
  title: text,
  evidence: z.array(text),
  fix: text,
};

export const isResolved = ({ status }: Finding): boolean => status === 'resolved';

/** Whether a finding alerts, or fails the command. */
export const shouldAlert = ({ muted, preexisting, severity }: Finding, floor: Severity): boolean =>
  !muted && !preexisting && atLeast(severity, floor);

const isSetAside = ({ muted, preexisting }: Finding): boolean => muted !== undefined || preexisting === true;

/** Puts muted findings, and those from before the change, after the others. */
export const setAsideLast = (a: Finding, b: Finding): number => Number(isSetAside(a)) - Number(isSetAside(b));

export const worstOf = (findings: readonly Finding[]): Severity => findings.toSorted(worstFirst)[0]?.severity ?? 'info';
