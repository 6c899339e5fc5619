// Which findings a mute covers.
import { atLeast, type Finding } from '../findings/finding';
import { parseReference } from '../util/arn';
import { optionalGlob } from '../util/glob';
import { DAY } from '../util/time';
import type { WatchSettings } from './settings';

export type Mute = NonNullable<WatchSettings['mute']>[number];

/** A date means the end of that day. */
export function muteEnd(until: string | undefined): number {
  if (until === undefined) return Infinity;
  return until.includes('T') ? Date.parse(until) : Date.parse(until) + DAY;
}

/** What a mute's resource is held against. */
export interface Muteable {
  /** An ARN, an address in a file, or a scope. */
  readonly resource: string;
  /** A launcher's own name, or a family. Muting a family does not mute the launchers that run it. */
  readonly name?: string;
  /** What tells apart launchers with one ARN: a rule's target, a machine's state, or an old service's cluster. */
  readonly qualifier?: string;
}

function muteableOf({ resource, subject, family }: Finding): Muteable {
  if (subject.type !== 'launcher') return { resource, name: family };
  return { resource, name: subject.name, qualifier: subject.targetId ?? subject.cluster };
}

/** A state's name may hold anything: what a glob acts on, what cannot be printed, or a last space, which would be trimmed. */
const NOT_LITERAL = /[*?{},%\p{Cc}\p{Cf}\u2028\u2029]|\s$/gu;

/** `ARN#qualifier`, with each such character written as in a URL. */
export function qualifiedName({ resource, qualifier }: Muteable): string {
  // The first of the old services that share an ARN has no qualifier, and the ARN alone would cover them all.
  if (qualifier === undefined) return /:service\/[\w-]+$/.test(resource) ? `${resource}#` : resource;
  const encode = (mark: string): string => (mark === '*' ? '%2A' : encodeURIComponent(mark));
  return `${resource}#${qualifier.replace(NOT_LITERAL, encode)}`;
}

/** The resource of a mute that covers a finding's launcher, scope or family, in every revision, and no other. */
export function exactResourceOf(finding: Finding): string {
  const isRevision = parseReference(finding.resource)?.scope !== undefined;
  return isRevision ? finding.resource.replace(/:\d+$/, ':*') : qualifiedName(muteableOf(finding));
}

export function resourceMatcher(glob: string | undefined): (subject: Muteable) => boolean {
  const matches = optionalGlob(glob);
  // Otherwise `*-test` would cover every rule that has a target of such a name.
  const namesQualifier = glob?.includes('#') === true;
  return (subject) => {
    if (matches(subject.resource) || matches(subject.name ?? subject.resource)) return true;
    return namesQualifier && matches(qualifiedName(subject));
  };
}

export function muteMatcher(mute: Mute): (finding: Finding, now: number) => boolean {
  const { rule, resource, account, part, maxSeverity = 'critical', until } = mute;
  const end = muteEnd(until);
  const matchesResource = resourceMatcher(resource);
  return (finding, now) => {
    if (now >= end || !atLeast(maxSeverity, finding.severity)) return false;
    if (rule !== undefined && rule !== finding.rule) return false;
    if (part !== undefined && part !== finding.part) return false;
    if (account !== undefined && account !== finding.account) return false;
    return matchesResource(muteableOf(finding));
  };
}

/** `rule override-zero-cpu and resource "jobs" (part "app", up to warning)` */
export function muteTarget({ rule, resource, account, part, maxSeverity }: Mute): string {
  const what = [rule && `rule ${rule}`, resource && `resource "${resource}"`].filter(Boolean).join(' and ');
  const where = account === undefined ? '' : ` in ${account}`;
  const limits = [part && `part "${part}"`, maxSeverity && `up to ${maxSeverity}`].filter(Boolean).join(', ');
  return limits === '' ? what + where : `${what}${where} (${limits})`;
}

export const isInForce = ({ until }: Mute, now: number): boolean => now < muteEnd(until);

export function countMatches(mute: Mute, findings: readonly Finding[], now: number): number {
  const matches = muteMatcher(mute);
  return findings.filter((finding) => matches(finding, now)).length;
}

/** A mute with a typo silences nothing, and nobody would know. One that has ended is left out. */
export function unusedMuteNotes(mutes: readonly Mute[], findings: readonly Finding[], now: number): string[] {
  const unused = mutes.filter((mute) => isInForce(mute, now) && countMatches(mute, findings, now) === 0);
  return unused.map((mute) => `The mute of ${muteTarget(mute)} matches no finding.`);
}
