// What the watch takes from an event. A hint proves nothing: it only says what to read, and the watch reads that itself.
import type { LauncherKind } from '../launcher/launcher';
import type { RefusalReason, RefusedCall } from '../task/refusal';
import type { Starter } from '../task/starter';
import { parseReference, type Reference, type Scope } from '../util/arn';

export interface FamilySubject {
  readonly type: 'family';
  readonly family: string;
  /** The revision that was registered, if the event says. */
  readonly revision?: number;
  /** A revision was deregistered or deleted. */
  readonly isRemoval?: true;
}

export interface LauncherSubject {
  readonly type: 'launcher';
  readonly kind: LauncherKind;
  /** Its ARN in the hint's scope. A service's always holds its cluster. */
  readonly address: string;
  /** The call can make a resource launch tasks. Other calls matter only for a launcher that is known. */
  readonly mayBeNew?: true;
}

export interface TaskSubject {
  readonly type: 'task';
  /** ARNs. */
  readonly task: string;
  readonly cluster: string;
  readonly definition: string;
  /** The kind of launcher that started it, if the event shows that. */
  readonly kind?: LauncherKind;
  readonly failedToStart?: true;
}

/** A RunTask call that started nothing. No read can confirm it, so this one hint is believed. */
export interface RefusalSubject {
  readonly type: 'refusal';
  /** The caller's ARN. */
  readonly role: string;
  readonly reason: RefusalReason;
  /** What the call shows of its launcher. A denied call usually shows none of this. */
  readonly family?: string;
  readonly cluster?: string;
  readonly starter?: Starter;
}

/** The event names nothing that can be read by itself. */
export interface ScopeSubject {
  readonly type: 'scope';
}

export type HintSubject = FamilySubject | LauncherSubject | TaskSubject | RefusalSubject | ScopeSubject;

export interface Hint {
  /** The same when an event is delivered again. One event may give several hints. */
  readonly eventId: string;
  readonly scope: Scope;
  readonly subject: HintSubject;
  /** When it happened by AWS's clock, in milliseconds since the epoch. */
  readonly at: number;
  /** The caller's ARN. ECS's own events have none. */
  readonly by?: string;
  /** Only for a refusal: the like one before it, whose hint this one has replaced. */
  readonly earlier?: RefusedCall;
}

export function revisionNamedBy(subject: HintSubject): Pick<Reference, 'family' | 'revision'> | undefined {
  if (subject.type === 'task') return parseReference(subject.definition);
  return subject.type === 'family' ? subject : undefined;
}

export const familyNamedBy = (subject: HintSubject): string | undefined => revisionNamedBy(subject)?.family;
