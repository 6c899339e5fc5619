import type { ContainerSizes, Facts, Size } from '../definition/analysis/facts';
import type { Change } from '../definition/diff/diff';
import type { Placeholder } from '../definition/schema/placeholders';
import type { Reference, Scope } from '../util/arn';
import { unique } from '../util/collections';
import type { Tags } from '../util/tags';
import type { Rollback } from './rollback';
import type { ServiceNeed } from './service-needs';
import type { LauncherSettings } from './settings';

export const LAUNCHER_KINDS = ['pipe', 'rule', 'schedule', 'service', 'state-machine'] as const;
export type LauncherKind = (typeof LAUNCHER_KINDS)[number];

/** The sizes that a launcher overrides. Its variables and commands are dropped as it is read. */
export interface Overrides {
  readonly cpu?: Size;
  readonly memory?: Size;
  readonly containers: readonly ContainerSizes[];
  readonly placeholders: readonly Placeholder[];
  /** The positions, from 1, of the container overrides that set something and have no name. Absent if there is none. */
  readonly unnamed?: readonly number[];
}

/** Whatever runs a task definition, in the one shape that the rules see. An absent value is not known. */
export interface Launcher {
  readonly kind: LauncherKind;
  readonly name: string;
  /** Its ARN (a rule target's is the rule's, a state's is its machine's), or its address in a file. */
  readonly resource: string;
  /** A rule's target, or a state machine's state. */
  readonly targetId?: string;
  /** Set only to tell apart services from before 2021, whose ARN lacks the cluster and so can be the same. */
  readonly cluster?: string;
  readonly scope?: Scope;
  readonly file?: string;
  readonly reference?: Reference;
  /** Other revisions that a service still runs during a deployment, or in other task sets. */
  readonly alsoRuns?: readonly Reference[];
  /** False when it was switched off on purpose. */
  readonly enabled: boolean;
  /** The desired count that a plan or template gives a service. Text is an unknown value's mark. */
  readonly desiredCount?: number | string;
  /** When a schedule has launched its last task. */
  readonly endsAt?: number;
  readonly failure?: { readonly state: string; readonly reason?: string };
  /** Between states, so that it is too early to call a failure fixed. */
  readonly changing?: boolean;
  readonly fargate?: boolean;
  readonly platformVersion?: string;
  readonly hasNetwork?: boolean;
  /** What a service's settings ask of the definition in `reference`. Absent if nothing. */
  readonly needs?: readonly ServiceNeed[];
  /** It is a service that a file is about to create or update. */
  readonly pending?: boolean;
  /** Set only for a pending service: ECS has already accepted any other. */
  readonly hasLaunchTypeAndStrategy?: boolean;
  readonly overrides: Overrides;
  /** Its zeros are not written anywhere yet: the provider will send them for sizes that are left out. */
  readonly zerosImplied?: boolean;
  /** Its zeros are those it holds now: a plan does not show what it will hold. */
  readonly zerosStanding?: boolean;
  /** What is compared between scans, in addition to `reference` and `enabled`. */
  readonly settings?: LauncherSettings;
  /** A service's tags, if a Slack route names any and they could be read. */
  readonly tags?: Tags;
  readonly createdAt?: number;
  readonly modifiedAt?: number;
  /** A service's PRIMARY deployment, and when that was made. */
  readonly deploymentId?: string;
  readonly deployedAt?: number;
  /** The latest rollback that a service's description shows. */
  readonly rollback?: Rollback;
  /** It will soon be gone: AWS is deleting it, or it is a schedule that deletes itself when it has finished. */
  readonly deletion?: 'under way' | 'when finished';
}

export interface NewerRevision {
  readonly number: number;
  readonly registeredAt?: number;
  readonly changes: readonly Change[];
  readonly omitted?: number;
}

export interface FoundTarget {
  readonly state: 'found';
  /** `family:revision`, or its family in words if it is not registered yet. */
  readonly name: string;
  readonly facts: Facts;
  readonly active: boolean;
  readonly deregisteredAt?: number;
  /** The newest ACTIVE revision, if it is a later one that means something else. */
  readonly newer?: NewerRevision;
}

/**
 * The definition that a launcher names. `unread` is one that exists as far as anyone knows, but could not be read
 * this time; `unresolvable` is out of sight for good: chosen per event, in another account, or not in the files.
 */
export type Target = FoundTarget | { readonly state: 'missing' | 'unread' | 'unresolvable' };

export interface Launch {
  readonly launcher: Launcher;
  readonly target: Target;
  /** The family's newest ACTIVE revision, where known. */
  readonly newest?: number;
  /** The family's revisions that a service was rolled back from. */
  readonly abandoned?: readonly number[];
  /** Whoever has just changed the launcher, if that is known. */
  readonly by?: string;
}

/** The kind as it reads inside a sentence. */
export const kindInWords = (kind: LauncherKind): string => kind.replace('-', ' ');

/** What tells a launcher from the others. */
export type LauncherName = Pick<Launcher, 'kind' | 'name' | 'resource' | 'targetId' | 'cluster'>;

export const hasEnded = ({ endsAt }: Pick<Launcher, 'endsAt'>, now: number): boolean =>
  endsAt !== undefined && endsAt <= now;

/** The launchers that run each family. A service that is moving between families is listed under both. */
export function launchersByFamily(launchers: readonly Launcher[]): Map<string, Launcher[]> {
  const byFamily = new Map<string, Launcher[]>();
  for (const launcher of launchers) {
    const references = [launcher.reference, ...(launcher.alsoRuns ?? [])];
    for (const family of unique(references.flatMap((reference) => reference?.family ?? []))) {
      const group = byFamily.get(family) ?? [];
      group.push(launcher);
      byFamily.set(family, group);
    }
  }
  return byFamily;
}

/** Tells one launcher from every other: a rule may have several targets. */
export function launcherId({ resource, targetId, cluster }: LauncherName): string {
  const qualifier = targetId ?? cluster;
  return qualifier === undefined ? resource : `${resource}#${qualifier}`;
}
