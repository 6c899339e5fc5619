import type { ContainerSizes, Facts, Size } from '../definition/analysis/facts';
import type { Change } from '../definition/diff/diff';
import type { Placeholder } from '../definition/schema/placeholders';
import type { Reference, Scope } from '../util/arn';
import { remember, unique } from '../util/collections';
import type { Matcher } from '../util/glob';
import type { Json } from '../util/json';
import type { Tags } from '../util/tags';
import type { Rollback } from './rollback';
import type { ServiceState } from './service-state';
import type { SettingValues } from './settings';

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
  /** A state's settings that hold the text of a path, which nothing will resolve. Absent if there is none. */
  readonly literalPaths?: readonly string[];
}

/** `hidden`: it is marked as sensitive, or may hold a secret. */
export type ServiceNeed = { readonly hidden?: boolean } & (
  | { readonly type: 'load balancer'; readonly name: string; readonly partialName?: string; readonly port?: number }
  | { readonly type: 'port name' | 'volume'; readonly name: string }
);

/** What a plan, state, template or input file says of a launcher's settings, beside their values. All by their paths. */
export interface Declaration {
  readonly isSensitive: Matcher;
  /** These are hidden wherever they turn up. */
  readonly sensitive?: ReadonlySet<string>;
  /** It is taken from a place that holds a value which is encrypted, or known only after apply. */
  readonly isOpen: Matcher;
  /** Its provider does not tell a container size of 0 from one that is left out. */
  readonly zeroIsAbsent: boolean;
  /** Whether AWS decides the setting, so that it may come to hold `actual`. */
  readonly leavesToAws: (path: string, actual: Json | undefined) => boolean | 'in part';
}

interface CommonFields {
  readonly name: string;
  /** Its ARN (a rule target's is the rule's, a state's is its machine's), or its address in a file. */
  readonly resource: string;
  /** A rule's target, or a state machine's state. */
  readonly targetId?: string;
  readonly scope?: Scope;
  readonly file?: string;
  readonly reference?: Reference;
  /** False when it was switched off on purpose. */
  readonly enabled: boolean;
  readonly failure?: { readonly state: string; readonly reason?: string };
  /** Between states, so that it is too early to call a failure fixed. */
  readonly changing?: boolean;
  readonly overrides: Overrides;
  /** Its settings, secrets included. They are in a Map, which no JSON shows. */
  readonly values?: SettingValues;
  /** Absent if it is as AWS describes it. */
  readonly declaration?: Declaration;
  /** Its tags, if a route names any and they could be read. */
  readonly tags?: Tags;
  readonly createdAt?: number;
  readonly modifiedAt?: number;
  /** It will soon be gone: AWS is deleting it, or it is a schedule that deletes itself when it has finished. */
  readonly deletion?: 'under way' | 'when finished';
}

interface PipeFields {
  /** Its zeros are not written anywhere yet: the provider will send them for sizes that are left out. */
  readonly zerosImplied?: boolean;
  /** Its zeros are those it holds now: a plan does not show what it will hold. */
  readonly zerosStanding?: boolean;
}

interface RuleFields {
  /** Both are set only if a file is about to send it without a role: EventBridge has already accepted any other. */
  readonly pending?: boolean;
  readonly lacksRole?: boolean;
}

interface ScheduleFields {
  /** When it has launched its last task. */
  readonly endsAt?: number;
}

interface ServiceFields {
  /** Set only to tell apart services from before 2021, whose ARN lacks the cluster and so can be the same. */
  readonly cluster?: string;
  /** Other revisions that it still runs during a deployment, or in other task sets. */
  readonly alsoRuns?: readonly Reference[];
  /** The network settings of its tasks may be kept elsewhere, so that its own say nothing. */
  readonly isNetworkElsewhere?: boolean;
  /** What its settings ask of the definition in `reference`. Absent if nothing. */
  readonly needs?: readonly ServiceNeed[];
  /** A file is about to create or update it. */
  readonly pending?: boolean;
  /** Set only if it is pending: ECS has already accepted any other. */
  readonly hasLaunchTypeAndStrategy?: boolean;
  /** A file gives it the CODE_DEPLOY controller. */
  readonly isCodeDeployed?: true;
  /** Its PRIMARY deployment, and when that was made. */
  readonly deploymentId?: string;
  readonly deployedAt?: number;
  /** The latest rollback that its description shows. */
  readonly rollback?: Rollback;
  /** The ARN of the primary deployment's service revision, which holds the digests of its images. */
  readonly serviceRevision?: string;
  /** Its counts. They change all the time, and are no setting. */
  readonly state?: ServiceState;
}

type KindField = keyof (PipeFields & RuleFields & ScheduleFields & ServiceFields);

/** The fields of the other kinds cannot be set, and read as undefined. */
type OfKind<Kind extends LauncherKind, Own = unknown> = CommonFields &
  Own & { readonly kind: Kind } & Partial<Readonly<Record<Exclude<KindField, keyof Own>, undefined>>>;

export type PipeLauncher = OfKind<'pipe', PipeFields>;
export type RuleLauncher = OfKind<'rule', RuleFields>;
export type ServiceLauncher = OfKind<'service', ServiceFields>;

/** Whatever runs a task definition, in the one shape that the rules see. An absent value is not known. */
export type Launcher =
  | PipeLauncher
  | ServiceLauncher
  | OfKind<'schedule', ScheduleFields>
  | RuleLauncher
  | OfKind<Exclude<LauncherKind, 'pipe' | 'rule' | 'service' | 'schedule'>>;

export interface NewerRevision {
  readonly number: number;
  readonly registeredAt?: number;
  readonly changes: readonly Change[];
  readonly omitted?: number;
}

export interface FoundTarget {
  readonly state: 'found';
  readonly family: string;
  /** `family:revision`, or its family in words if it is not registered yet. */
  readonly name: string;
  readonly facts: Facts;
  /** Only in an account. */
  readonly fingerprint?: string;
  readonly registeredAt?: number;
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
      remember(byFamily, family, () => []).push(launcher);
    }
  }
  return byFamily;
}

/** Tells one launcher from every other: a rule may have several targets. */
export function launcherId({ resource, targetId, cluster }: LauncherName): string {
  const qualifier = targetId ?? cluster;
  return qualifier === undefined ? resource : `${resource}#${qualifier}`;
}
