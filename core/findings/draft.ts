// What a rule writes, and how that becomes a whole finding.
import type { LauncherSnapshot } from '../launcher/change';
import { type Launcher, launcherId, type LauncherName } from '../launcher/launcher';
import type { Affected } from '../launcher/usage';
import type { Revision } from '../revision/revision';
import { type Scope, scopeName } from '../util/arn';
import { iso } from '../util/time';
import { consoleLink } from './console-link';
import type { Finding, Severity, Subject } from './finding';
import { groupKey } from './group';

/** How long something must last before an alert is sent, because an ordinary deploy passes through it. */
export interface GracePeriod {
  readonly duration: number;
  /** When it began, if AWS says. Otherwise the watch counts from the scan that first saw it. */
  readonly since?: number;
  /** What is waited on. When this changes, the wait starts again. */
  readonly about: string;
}

/** The part of a finding that a rule writes. `observe` adds the rest. */
export interface Draft extends Pick<Finding, 'title' | 'evidence' | 'fix' | 'changes' | 'omitted'> {
  /** Default: the rule's severity. */
  readonly severity?: Severity;
  /** Tells apart several findings of one rule on one subject: a container's name, say. */
  readonly part?: string;
  readonly grace?: GracePeriod;
  /** For a condition that revisions raise again and again: how many have, this one included. */
  readonly count?: number;
}

/** What a finding is about. */
export interface About extends Pick<Finding, 'resource' | 'subject' | 'family' | 'file' | 'by' | 'at' | 'affected'> {
  /** Its part of a finding's key. A scope needs none. */
  readonly id?: string;
  readonly scope?: Scope;
}

/** A finding before the settings and its grace period are applied. */
export interface Observation extends Pick<Draft, 'grace' | 'count'> {
  readonly finding: Finding;
}

interface RuleFacts {
  readonly id: string;
  readonly severity: Severity;
  readonly gathered?: true;
}

export function observe(rule: RuleFacts, about: About, draft: Draft): Observation {
  const { id, scope, resource, ...rest } = about;
  const { part, grace, count, severity = rule.severity, ...wording } = draft;
  const keyParts = [scope?.account, scope?.region, rest.file, rule.id, id, part];
  const finding: Finding = {
    key: keyParts.filter((piece) => piece !== undefined).join('/'),
    rule: rule.id,
    severity,
    resource,
    part,
    ...wording,
    ...scope,
    ...rest,
    link: consoleLink(resource),
  };
  // Findings that share a digest are grouped whatever their evidence, to keep it short.
  const group = groupKey(rule.gathered ? { ...finding, evidence: [] } : finding);
  return { finding: Object.assign(finding, { group }), grace, count };
}

export const revisionSubject = ({ family, number }: Pick<Revision, 'family' | 'number'>): Subject => ({
  type: 'revision',
  name: family,
  revision: number,
});

export function launcherSubject({ kind, name, targetId, cluster }: LauncherName): Subject {
  return { type: 'launcher', kind, name, targetId, cluster };
}

/** `id` is its part of a finding's key. */
export function aboutRevision(revision: Revision, id: string, affected?: readonly Affected[]): About {
  const { family, resource, scope, file, registeredAt, registeredBy } = revision;
  const subject = revisionSubject(revision);
  return { id, scope, resource, subject, family, file, by: registeredBy, at: iso(registeredAt), affected };
}

export function aboutLauncher(launcher: LauncherSnapshot & Pick<Launcher, 'scope' | 'file'>, by?: string): About {
  const { scope, resource, file, reference, modifiedAt } = launcher;
  return {
    id: launcherId(launcher),
    scope,
    resource,
    subject: launcherSubject(launcher),
    file,
    family: reference?.family,
    by,
    at: iso(modifiedAt),
  };
}

export function aboutScope(scope: Scope): About {
  const name = scopeName(scope);
  return { scope, resource: name, subject: { type: 'scope', name } };
}

/** For a finding on the resource as such, whatever it holds: one that a plan replaces, say. */
export const aboutResource = (about: Omit<About, 'subject'>): About => ({
  ...about,
  subject: { type: 'resource', name: about.resource },
});
