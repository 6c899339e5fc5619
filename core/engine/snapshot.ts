// What the rules are run on: a family, its launchers, and what could not be read. The watch compares what is stored with
// what is live, `scan` looks at what is live, `check` compares prior with planned, and `drift` declared with live.
import type { Change, Diff, DiffConfig, Ignored } from '../definition/diff/diff';
import type { About, Line, Tagged } from '../findings/draft';
import type { Values } from '../findings/signature';
import type { ReadAction } from '../kinds/read-actions';
import { type LauncherChange, sizedRevision, successionOf } from '../launcher/change';
import { hasEnded, type Launch, type Launcher } from '../launcher/launcher';
import { overridesSize } from '../launcher/merge';
import { abandonedNumber, findAbandoned } from '../launcher/rollback';
import type { Affected } from '../launcher/usage';
import type { Failure } from '../reads/failure';
import type { ResourceInUse } from '../references';
import { factsOfRevision, type Revision, revisionName } from '../revision/revision';
import type { Step } from '../revision/step';
import type { RefusedLaunch } from '../task/refusal';
import type { Health } from '../task/runs';
import type { Reference, Scope } from '../util/arn';
import { remember } from '../util/collections';

/** Something that a rule needs read. */
export interface Need {
  /** In the plural, as in "Could not read stopped tasks". */
  readonly noun: string;
  readonly actions: readonly ReadAction[];
}

/** How a tool's configuration spells the field at a path. */
export type Speller = (path: string, name: string) => string;

export interface NoopPlan {
  readonly address: string;
  readonly verb: 'replaced' | 'updated';
  readonly diff: Diff;
  readonly spell: Speller;
  /** The configuration is Terraform's. */
  readonly isHcl?: boolean;
  /** Whether the tool blames the attribute at this path. */
  readonly blames: (path: string) => boolean;
  /** Whether current releases of the provider see past this difference, so that it is rarely the cause. */
  readonly overlooks?: (difference: Ignored) => boolean;
  /** Attributes that force the change only because the configuration leaves them to the provider. */
  readonly unset: readonly string[];
  /** Another cause, such as a tainted resource. */
  readonly cause?: { readonly says: string; readonly fix: string; readonly values: Values };
}

/** A definition that a plan takes back to the image of `recorded`, Terraform's own last revision. */
export interface PlannedRevert {
  readonly step: Step;
  readonly recorded: Revision;
  /** The revision that came from elsewhere. */
  readonly deployed: Revision;
}

/** A service that a plan moves back from `running`, which was deployed outside Terraform or Pulumi. */
export interface PlannedRollback {
  readonly isHcl?: boolean;
  readonly launcher: Launcher;
  readonly running: Reference;
  readonly planned: Reference;
}

/** Where in which state something is declared. */
export interface Place {
  readonly address: string;
  readonly file: string;
  readonly tool: 'terraform' | 'pulumi';
}

/** One way in which the account differs from what a state declares. `evidence` is what the comparison adds. */
export type Drift =
  | {
      readonly type: 'definition';
      readonly declared: Revision;
      readonly step: Step;
      readonly evidence: readonly Tagged[];
    }
  | { readonly type: 'deregistered'; readonly declared: Revision }
  // Without a number, the whole family has no ACTIVE revision.
  | { readonly type: 'missing revision'; readonly family: string; readonly number?: number }
  | {
      readonly type: 'launcher';
      readonly live: Launcher;
      readonly changes: readonly Change[];
      readonly evidence: readonly Line[];
    }
  | { readonly type: 'gone'; readonly declared: Launcher }
  | { readonly type: 'undeclared'; readonly live: Launcher };

/** Whoever builds one fills in what they have at hand. */
export interface Snapshot {
  readonly scope?: Scope;
  /** Only in an account, and with the "production" setting. */
  readonly inProduction?: boolean;
  /** The launchers that run the family. */
  readonly affected?: readonly Affected[];
  /** Sentences that hold for every finding on it, such as the branch of a template that it is of. */
  readonly remarks?: readonly Tagged[];

  /** The family's newest definition. Its body holds every secret, so a finding must quote no value from it. */
  readonly definition?: Revision;
  /** The newest definition could not be read, or may be another one. */
  readonly isDefinitionInDoubt?: boolean;

  /** The first revision of a family that was created while it was watched. */
  readonly firstRevision?: Revision;
  /** Revisions, each compared with the one before it, oldest first. */
  readonly steps?: readonly Step[];
  /** By rule: how many earlier revisions have raised its condition. */
  readonly earlierCounts?: ReadonlyMap<string, number>;

  /** Launchers that have not ended, each with the definition that it runs. */
  readonly launches?: readonly Launch[];
  readonly launcherChanges?: readonly LauncherChange[];
  /** How those launchers' tasks are doing. Only an account, or saved output of one, shows that. */
  readonly health?: readonly Health[];
  /** Something that launchers need in order to start a task. */
  readonly resource?: ResourceInUse;
  /** The RunTask calls of one role that started nothing. Only events show them. */
  readonly refusals?: readonly RefusedLaunch[];

  /** A resource that a plan replaces or updates with no change of meaning. */
  readonly noopPlan?: { readonly about: Omit<About, 'subject'>; readonly plan: NoopPlan };
  readonly plannedRevert?: PlannedRevert;
  readonly plannedRollback?: PlannedRollback;
  /** A CODE_DEPLOY service that a change would move to another revision by UpdateService. */
  readonly codeDeployMove?: Launcher;
  readonly drifts?: readonly (Drift & { readonly place: Place; readonly about: Omit<About, 'subject'> })[];

  readonly failures?: readonly Failure[];
  /** The actions of the needs that were denied. */
  readonly deniedActions?: readonly string[];
}

/** A launch, with the revisions of its family that are at hand. */
export interface LaunchInFamily extends Launch {
  /** Those before the one that it runs, oldest first. */
  readonly earlier?: readonly Revision[];
  /** Those that a rollback may have been between. */
  readonly aroundRollback?: readonly Revision[];
  readonly health?: Health;
}

/** What can be inferred about a launcher's past without any stored state. */
function evidentChange(launch: LaunchInFamily, config: DiffConfig): LauncherChange {
  const { launcher, earlier = [], aroundRollback = [] } = launch;
  const rollback = launcher.rollback?.superseded ? undefined : launcher.rollback;
  const abandoned = launcher.rollback && findAbandoned(launcher.rollback, launcher.reference, aroundRollback, config);
  const sized = overridesSize(launcher)
    ? earlier.map((one) => sizedRevision(revisionName(one), factsOfRevision(one)))
    : [];
  return { launcher, at: rollback?.at, rollback, abandoned, succession: successionOf(launch, sized) };
}

/** A snapshot of each launcher, for a scan or check that keeps no state. */
export function snapshotsOfLaunchers(all: readonly LaunchInFamily[], config: DiffConfig, now: number): Snapshot[] {
  const current = all.filter(({ launcher }) => !hasEnded(launcher, now));
  const launcherChanges = current.map((launch) => evidentChange(launch, config));

  const abandoned = new Map<string | undefined, number[]>();
  for (const change of launcherChanges) {
    const { reference } = change.launcher;
    const number = abandonedNumber(change.abandoned?.reference, reference);
    if (number !== undefined) remember(abandoned, reference?.family, () => []).push(number);
  }
  return current.map((launch, index) => {
    const numbers = abandoned.get(launch.launcher.reference?.family);
    return {
      launches: [numbers ? { ...launch, abandoned: numbers } : launch],
      launcherChanges: launcherChanges.slice(index, index + 1),
      health: launch.health && [launch.health],
    };
  });
}
